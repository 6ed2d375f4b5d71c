import { expect, test } from 'vitest';
import { Batch } from '../../src/data/batch.ts';
import type { Value } from '../../src/data/value.ts';
import { PAGE_BYTES } from '../../src/storage/page.ts';
import { Memory, Pool, type Holder } from '../../src/storage/pool.ts';
import { SpillFile } from '../../src/storage/spill-file.ts';
import { Dice } from '../rig/dice.ts';
import { keyOf, randomValue, spillingMemory, TYPES } from './support.ts';

test.each([100, 500_000, 2 ** 30])('a spill file gives back its weighted rows in order, in %d bytes', (limit) => {
  const { pool, memory, host } = spillingMemory(limit);
  for (let seed = 0; seed < 20; seed++) {
    const dice = new Dice(seed);
    const types = dice.list(0, 4, () => dice.pick(TYPES));
    const file = new SpillFile(types, memory);
    const expected: string[] = [];
    for (let batches = dice.int(0, 12); batches > 0; batches--) {
      const [reach, most] = [dice.int(0, 3), dice.pick([1, 40, 40, 3000])];
      const rows = dice.list(0, most, (): Value[] => types.map((type) => randomValue(type, reach, dice)));
      const weights = dice.chance(0.3) ? Float64Array.from(rows, () => dice.int(-2, 2)) : null;
      const chosen = Int32Array.from(rows.keys()).filter(() => dice.chance(0.9));
      file.append(Batch.fromRows(types, rows).withWeights(weights), chosen);
      for (const row of chosen) expected.push(keyOf([...rows[row], weights?.[row] ?? 1]));
    }
    const read = [...file.batches()].flatMap((batch) =>
      batch.toRows(types).map((row, i) => keyOf([...row, batch.weights?.[i] ?? 1])),
    );
    expect(read, `seed ${seed}`).toEqual(expected);
  }
  expect(host.openFiles.size > 0).toBe(limit < 2 ** 30);
  memory.release();
  expect([pool.used, host.openFiles.size]).toEqual([0, 0]);
});

test('a scan reads ahead, and does not evict the pages that are in demand', () => {
  const pool = new Pool(32 * PAGE_BYTES, false);
  const reads = { index: 0, scan: 0 };
  const [index, scan] = (['index', 'scan'] as const).map((name) => {
    const read = (into: Uint8Array): number => (reads[name]++, into.length);
    return pool.buffer(() => ({ read, write() {}, close() {} }), { size: 1000 * PAGE_BYTES });
  });
  const lookUp = (): void => [10, 30, 50, 70].forEach((page) => index.read(new Uint8Array(1), page * PAGE_BYTES));
  lookUp();
  lookUp();
  for (let page = 0; page < 1000; page++) scan.read(new Uint8Array(PAGE_BYTES), page * PAGE_BYTES);
  lookUp();
  expect(reads.index).toBe(4);
  expect(reads.scan).toBeLessThan(300);
  expect(pool.peak).toBe(pool.limit);
});

test('a fixed page stays, and an evicted one comes back as it was written', () => {
  const file = spillingMemory(4 * PAGE_BYTES).memory.tempFile();
  const fixed = file.fix(0);
  fixed.ints.fill(-1);
  for (let page = 1; page < 20; page++) {
    file.fix(page).ints.fill(page);
    file.unfix(page, 'written');
  }
  for (let page = 19; page > 0; page--) {
    expect(new Set(file.fix(page).ints)).toEqual(new Set([page]));
    file.unfix(page);
  }
  expect(new Set(fixed.ints)).toEqual(new Set([-1]));
});

test('the largest holder spills first, and only as many as must', () => {
  const { memory } = spillingMemory(100 * PAGE_BYTES);
  const spilt: number[] = [];
  for (const pages of [20, 40, 30]) {
    const holder: Holder = { spillable: pages * PAGE_BYTES, spill: () => (spilt.push(pages), held.release()) };
    const held: Memory = memory.child(holder);
    held.reserve(holder.spillable);
  }
  while (memory.relieve());
  expect(spilt).toEqual([40]);
});
