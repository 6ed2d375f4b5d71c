import { expect, test } from 'vitest';
import { Batch } from '../../src/data/batch.ts';
import { KeyTable } from '../../src/storage/key-table.ts';
import { Dice } from '../rig/dice.ts';
import { keyOf, usedMemory } from './support.ts';

test('each key has one id, whether the keys come in order, or stop doing so at any point', () => {
  const dice = new Dice(1);
  for (let run = 0; run < 200; run++) {
    const types = dice.list(1, 2, () => 'double precision' as const);
    const table = new KeyTable(types, usedMemory().memory);
    const distinct = new Set<string>();
    const sorted = dice
      .list(0, 80, () => types.map(() => dice.int(-3, 9)))
      .toSorted((a, b) => a[0] - b[0] || a[1] - b[1]);
    const rows = sorted.map((row) => row.map((value) => (dice.chance(0.01) ? dice.pick([null, NaN, 0, 20]) : value)));
    while (rows.length > 0) {
      const some = rows.splice(0, dice.int(0, 12));
      const batch = Batch.fromRows(types, some);
      for (const row of some) distinct.add(keyOf(row));
      const ids = table.add(batch);
      expect(table.rows.read(ids).toRows(types)).toEqual(some);
      expect(table.size).toBe(distinct.size);
      if (dice.chance(0.05)) expect(table.find(batch)).toEqual(ids);
    }
  }
});
