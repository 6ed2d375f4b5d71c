import { expect, test } from 'vitest';
import { Batch } from '../../src/data/batch.ts';
import type { Type } from '../../src/data/types.ts';
import type { Value } from '../../src/data/value.ts';
import { PAGE_BYTES } from '../../src/storage/pool.ts';
import { RowStore } from '../../src/storage/row-store.ts';
import { Dice } from '../rig/dice.ts';
import { keyOf, randomValue, TYPES, usedMemory } from './support.ts';

/** After each batch, reads every row back in a random order. From the third on, every other batch has weights. */
function checkAgainstArray(type: Type, batches: readonly Value[][], dice: Dice): void {
  const { pool, memory } = usedMemory();
  const store = RowStore.empty([type], memory);
  const model: string[] = [];
  for (const [index, values] of batches.entries()) {
    const weights = index > 1 && index % 2 === 0 ? Float64Array.from(values, () => dice.int(-2, 2)) : null;
    store.append(
      Batch.fromRows(
        [type],
        values.map((value) => [value]),
      ).withWeights(weights),
    );
    for (const [i, value] of values.entries()) model.push(keyOf([value, weights?.[i] ?? 1]));
    const ids = dice.shuffled([...model.keys()]);
    const read = store.read(Int32Array.from(ids));
    const rows = read.toRows([type]).map(([value], i) => keyOf([value, read.weights?.[i] ?? 1]));
    expect(ids.filter((id, i) => rows[i] !== model[id])).toEqual([]);
  }
  memory.release();
  expect(pool.used).toBe(0);
}

test.each(TYPES)('%s values survive growing scales, late NULLs and changes of layout', (type) => {
  const dice = new Dice(1);
  const batches = [0, 1, 0, 2, 3, 0].map((reach) => dice.list(1500, 3000, () => randomValue(type, reach, dice)));
  checkAgainstArray(type, batches, dice);
});

test.each<[string, Value[][]]>([
  ['the stored values', [[Number.MAX_SAFE_INTEGER], [{ digits: 5n, scale: 1 }]]],
  ['the new values', [[{ digits: 5n, scale: 1 }], [Number.MAX_SAFE_INTEGER]]],
])('a common scale that %s do not fit rounds nothing', (_, batches) => {
  checkAgainstArray('numeric', batches, new Dice(2));
});

test('text may be empty, fill a page exactly, or be larger than one', () => {
  const dice = new Dice(3);
  const lengths = [
    0,
    1,
    PAGE_BYTES / 8,
    PAGE_BYTES / 4 - 1,
    PAGE_BYTES / 4,
    PAGE_BYTES - 1,
    PAGE_BYTES,
    3 * PAGE_BYTES,
  ];
  const text = (length: number): string => String(dice.int(0, 1e9)).repeat(length).slice(0, length);
  const filling = [...dice.list(8, 8, () => text(PAGE_BYTES / 8)), ''];
  checkAgainstArray(
    'text',
    [filling, ...dice.list(4, 4, () => dice.list(10, 10, () => text(dice.pick(lengths))))],
    dice,
  );
});

test('wide rows are read a few at a time, but for those that repeat their neighbour', () => {
  const store = RowStore.empty(['text'], usedMemory().memory);
  store.append(Batch.fromRows(['text'], [['a'.repeat(1 << 20)], ['b'.repeat(1 << 20)], ['c'], ['d']]));
  const lengths = (row: (i: number) => number): number[] =>
    Array.from(store.batches(Int32Array.from({ length: 1000 }, (_, i) => row(i))), ({ length }) => length);
  expect(lengths((i) => i % 2)).toEqual(Array.from({ length: 500 }, () => 2));
  expect(lengths((i) => Math.floor(i / 500))).toEqual([1000]);
  expect(lengths((i) => (i === 7 ? 0 : 2 + (i % 2)))).toEqual([1000]);
});
