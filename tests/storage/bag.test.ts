import { expect, test } from 'vitest';
import { Batch } from '../../src/data/batch.ts';
import type { Value } from '../../src/data/value.ts';
import { Bag } from '../../src/storage/bag.ts';
import { Dice } from '../rig/dice.ts';
import { keyOf, randomValue, spillingMemory } from './support.ts';

test('a bag that has spilled still adds up its changes, and keeps equal intervals apart', () => {
  const dice = new Dice(6);
  const types = ['numeric', 'interval'] as const;
  const { memory, pool } = spillingMemory(500);
  const bag = new Bag(types, 'any', memory);
  const month = (): Value =>
    dice.pick([
      { months: 1, days: 0, micros: 0 },
      { months: 0, days: 30, micros: 0 },
    ]);
  let rows: Value[][] = [];
  for (let round = 0; round < 30; round++) {
    const [gone, more] = [
      dice.int(0, rows.length),
      dice.list(1, 200, () => [randomValue('numeric', 3, dice), month()]),
    ];
    bag.add(Batch.fromRows(types, more));
    rows = dice.shuffled([...rows, ...more]);
    while (memory.relieve());
    bag.add(Batch.fromRows(types, rows.splice(0, gone)).negated());
    expect(
      Array.from(bag.batches(), (batch) => batch.toRows(types))
        .flat()
        .map(keyOf)
        .toSorted(),
    ).toEqual(rows.map(keyOf).toSorted());
    expect(bag.size).toBe(rows.length);
  }
  bag.release();
  expect(pool.used).toBe(0);
});
