import { expect, test } from 'vitest';
import { Batch } from '../../src/data/batch.ts';
import type { Type } from '../../src/data/types.ts';
import type { Value } from '../../src/data/value.ts';
import { HashIndex, NO_ROW } from '../../src/storage/hash-index.ts';
import { hashKeys } from '../../src/storage/hash.ts';
import { RowStore } from '../../src/storage/row-store.ts';
import { Dice } from '../rig/dice.ts';
import { keyOf, randomValue, TYPES, usedMemory } from './support.ts';

/** Looks each batch up and then inserts it, in an index and in a Map. Returns how many keys there were. */
function checkAgainstMap(types: readonly Type[], batches: readonly Value[][][]): number {
  const { memory } = usedMemory();
  const store = RowStore.empty(types, memory);
  const index = new HashIndex(store.data.columns, memory);
  const firstRows = new Map<string, number>();
  for (const rows of batches) {
    const [batch, keys, first] = [Batch.fromRows(types, rows), rows.map(keyOf), store.size];
    const modelled = (): number[] => keys.map((key) => firstRows.get(key) ?? NO_ROW);
    expect([...index.find(batch.columns(), batch.length)]).toEqual(modelled());
    store.append(batch);
    for (const [i, key] of keys.entries()) if (!firstRows.has(key)) firstRows.set(key, first + i);
    expect([...index.insert(batch.columns(), batch.length, { first })]).toEqual(modelled());
  }
  return firstRows.size;
}

test('a key finds its first row, whatever the scale and layout in which either came', () => {
  const dice = new Dice(1);
  for (let run = 0; run < 150; run++) {
    const types = dice.list(1, 3, () => dice.pick(TYPES));
    const batches = dice.list(8, 8, (i) => {
      const reach = dice.int(0, i >> 1);
      return dice.list(1, 60, () => types.map((type) => randomValue(type, reach, dice)));
    });
    expect(checkAgainstMap(types, batches)).toBeGreaterThan(1);
  }
});

test('the table grows over many pages', () => {
  const dice = new Dice(2);
  const batches = dice.list(20, 20, () => dice.list(2000, 2000, () => [dice.int(0, 60_000) * 1024]));
  expect(checkAgainstMap(['bigint'], batches)).toBeGreaterThan(20_000);
});

test.each<[Type, (dice: Dice) => Value]>([
  ['bigint', (dice) => dice.int(0, 2 ** 24) * 2 ** 24 + dice.int(0, 2 ** 24)],
  ['text', (dice) => `${dice.int(0, 2 ** 30)} and ${dice.int(0, 2 ** 30)}`],
])('%s keys with one hash stay apart', (type, make) => {
  const dice = new Dice(3);
  // Among so many keys, some twenty pairs share their 32 bits.
  const rows = dice.list(400_000, 400_000, () => [make(dice)]);
  const { hashes } = hashKeys(Batch.fromRows([type], rows).columns(), rows.length);
  const shared = new Set(hashes.toSorted().filter((hash, i, sorted) => hash === sorted[i - 1]));
  const colliding = rows.filter((_, i) => shared.has(hashes[i]));
  expect(checkAgainstMap([type], [colliding, colliding])).toBeGreaterThan(shared.size + 5);
  checkAgainstMap([type], [...colliding.map((row) => [row]), colliding]);
});

test('a small key is not taken for a large one, or a NULL, that has its hash', () => {
  const hashOf = (value: Value): number => hashKeys(Batch.fromRows(['bigint'], [[value]]).columns(), 1).hashes[0];
  // A small key's hash is a multiple of the hash of 1, and Newton's method inverts that.
  let inverse = hashOf(1);
  for (let step = 0; step < 4; step++) inverse = Math.imul(inverse, 2 - Math.imul(hashOf(1), inverse));
  for (const other of [2 ** 40, null]) {
    const twin = Math.imul(hashOf(other), inverse);
    expect(hashOf(twin)).toBe(hashOf(other));
    checkAgainstMap(['bigint'], [[[twin]], [[other]], [[twin]]]);
    checkAgainstMap(['bigint'], [[[other]], [[twin]], [[other]]]);
  }
});
