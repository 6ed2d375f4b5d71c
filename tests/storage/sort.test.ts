import { describe, expect, test } from 'vitest';
import { Batch } from '../../src/data/batch.ts';
import { exact } from '../../src/data/exact.ts';
import type { Type } from '../../src/data/types.ts';
import { comparatorOf, type Value } from '../../src/data/value.ts';
import { lengthOf, numberVector, vectorOf, type Vector } from '../../src/data/vector.ts';
import { sortRows } from '../../src/storage/sort.ts';
import { ASCENDING, encodeKeys } from '../../src/storage/sort/keys.ts';
import { LoserTree } from '../../src/storage/sort/merge.ts';
import { KEY, recordsIn } from '../../src/storage/sort/records.ts';
import type { RunGenerator } from '../../src/storage/sort/runs.ts';
import { ascending, Sorter, type KeyColumn } from '../../src/storage/sort/sorter.ts';
import { Dice } from '../rig/dice.ts';
import { keyOf, randomValue, spillingMemory, TYPES, usedMemory } from './support.ts';

type Row = readonly Value[];

function comparing(keys: readonly KeyColumn[]): (a: Row, b: Row) => number {
  const compare = ({ position, type, descending, nullsFirst }: KeyColumn, x: Row, y: Row): number => {
    const [a, b] = [x[position], y[position]];
    if (a === null || b === null) return (Number(a === null) - Number(b === null)) * (nullsFirst ? -1 : 1);
    return comparatorOf(type)(a, b) * (descending ? -1 : 1);
  };
  return (x, y) => keys.reduce((order, key) => order || compare(key, x, y), 0);
}

function randomKeys(types: readonly Type[], dice: Dice): KeyColumn[] {
  return dice
    .shuffled(ascending(types))
    .slice(0, dice.int(0, 3))
    .map((key) => ({ ...key, descending: dice.chance(0.5), nullsFirst: dice.chance(0.5) }));
}

function rowsOf(batches: Iterable<Batch>, types: readonly Type[]): Row[] {
  return Array.from(batches, (batch) => batch.toRows(types)).flat();
}

function numbers(values: readonly number[]): Batch {
  return Batch.of(values.length, [numberVector(Float64Array.from(values))]);
}

describe('keys', () => {
  const bytesOf = (type: Type, vector: Vector): string => {
    const { view, starts, ends } = encodeKeys([{ ...ASCENDING, type, vector }], lengthOf(vector));
    return Buffer.from(view.buffer, view.byteOffset + starts[0], ends[0] - starts[0]).toString('hex');
  };

  test('exact numbers keep their order at any scale and size, in either layout', () => {
    const dice = new Dice(1);
    const values = dice.list(3000, 3000, () => {
      const digits =
        BigInt(dice.pick([2, 10])) ** BigInt(dice.int(0, dice.pick([16, 54, 1000]))) + BigInt(dice.int(-2, 2));
      return exact(dice.chance(0.5) ? digits : -digits, dice.int(0, dice.pick([0, 3, 25])));
    });
    const keys = values.toSorted(comparatorOf('numeric')).map((value) => {
      const key = bytesOf('numeric', vectorOf('numeric', [value]));
      for (const neighbour of [exact(1n, dice.int(0, 22)), exact(10n ** 30n)])
        expect(bytesOf('numeric', vectorOf('numeric', [value, neighbour]))).toBe(key);
      return key;
    });
    expect(keys).toEqual(keys.toSorted());
    expect(new Set(keys).size).toBe(new Set(values.map((value) => keyOf([value]))).size);
  });

  test.each<[Type, Value, Value]>([
    ['double precision', 0, -0],
    ['interval', { months: 1, days: 0, micros: 0 }, { months: 0, days: 29, micros: 86_400_000_000 }],
    ['double precision[]', [0, null, Number.NaN], [-0, null, -Number.NaN]],
  ])('equal values of type %s have one key', (type, a, b) => {
    expect(bytesOf(type, vectorOf(type, [a]))).toBe(bytesOf(type, vectorOf(type, [b])));
  });
});

test('vectors come in the order of a stable comparison sort', () => {
  const dice = new Dice(1);
  for (let run = 0; run < 200; run++) {
    const [reach, keys] = [dice.int(0, 3), randomKeys(TYPES, dice)];
    const rows = dice.list(0, dice.pick([3, 40, 400]), () => TYPES.map((type) => randomValue(type, reach, dice)));
    const batch = Batch.fromRows(TYPES, rows);
    const columns = keys.map((key) => ({ ...key, vector: batch.column(key.position) }));
    const expected = [...rows.keys()].toSorted((i, j) => comparing(keys)(rows[i], rows[j]));
    expect([...sortRows(columns, rows.length).order]).toEqual(expected);
  }
});

describe('the external sort', () => {
  test('gives the rows of a stable comparison sort, whenever and however it spills', () => {
    const dice = new Dice(2);
    for (let run = 0; run < 120; run++) {
      const types = dice.list(1, 4, () => dice.pick(TYPES));
      const keys = randomKeys(types, dice);
      const compare = comparing(keys);
      const duplicates = dice.pick(['keep', 'keep', 'remove'] as const);
      const most = duplicates === 'keep' && dice.chance(0.4) ? dice.int(0, dice.pick([20, 300])) : Infinity;
      const { pool, memory } = spillingMemory(dice.pick([500, 2 ** 30]));
      const sorter = new Sorter({ types, keys, duplicates, most }, memory);
      const mayBeAsked = (chance: number): void => {
        if (dice.chance(chance)) sorter.spill(dice.pick(['quicksort', 'replacement', undefined] as const));
      };
      const value = (type: Type, reach: number): Value =>
        type === 'text' && dice.chance(0.005) ? 'x'.repeat(dice.pick([254, 70_000])) : randomValue(type, reach, dice);
      const [rows, pressure]: [Row[], number] = [[], dice.pick([0, 0.1, 0.9])];
      for (let reading = 0; reading < 2; reading++) {
        for (let batches = dice.int(0, 20); batches > 0; batches--) {
          const reach = dice.int(0, 3);
          const more = dice.list(1, 120, () => types.map((type) => value(type, reach)));
          sorter.add(Batch.fromRows(types, more));
          rows.push(...more);
          mayBeAsked(pressure);
        }
        const skip = dice.pick([0, 0, 7, 200]);
        const given: Row[] = [];
        for (const batch of sorter.batches(skip, 100)) {
          mayBeAsked(0.1);
          given.push(...batch.toRows(types));
        }
        const expected = rows
          .toSorted(compare)
          .filter((row, i, all) => duplicates === 'keep' || i === 0 || compare(all[i - 1], row) !== 0);
        expect(given.map(keyOf).join('\n'), `run ${run}`).toBe(expected.slice(skip, most).map(keyOf).join('\n'));
      }
      sorter.release();
      expect(pool.used).toBe(0);
    }
  });

  /** Sorts 200,000 numbers with room for 10,000. */
  function runsOf(valueAt: (i: number) => number, generator?: RunGenerator): number {
    const sorter = new Sorter({ types: ['bigint'], keys: ascending(['bigint']) }, spillingMemory(2 ** 30).memory);
    for (let start = 0; start < 200_000; start += 500) {
      sorter.add(numbers(Array.from({ length: 500 }, (_, i) => valueAt(start + i))));
      if (sorter.spillable >= 10_000 * 40) sorter.spill(generator);
    }
    const values = rowsOf(sorter.batches(), ['bigint']).flat() as number[];
    expect(values.length === 200_000 && values.every((value, i) => i === 0 || values[i - 1] <= value)).toBe(true);
    return sorter.runs;
  }

  test('makes one run of nearly sorted input, by choosing replacement selection', () => {
    const dice = new Dice(3);
    const nearly = (i: number): number => 100_000 + i + dice.int(0, 3000);
    expect(runsOf(nearly)).toBe(1);
    expect(runsOf(nearly, 'quicksort')).toBe(20);
  });

  test('does not hold records back on random input, though that would make fewer runs', () => {
    const dice = new Dice(4);
    const random = (): number => dice.int(100_000, 1_000_000);
    expect(runsOf(random)).toBe(20);
    expect(runsOf(random, 'replacement')).toBeLessThan(18);
  });

  test('merges only the smallest runs first, and only as many as it must', () => {
    const sorter = new Sorter({ types: ['bigint'], keys: ascending(['bigint']) }, spillingMemory(500).memory);
    for (const size of [9000, 9000, 9000, 9000, 10, 10, 10, 9000, 9000, 9000]) {
      sorter.add(numbers(Array.from({ length: size }, (_, i) => -i)));
      sorter.spill('quicksort');
    }
    const blocksMergedEarly = [...sorter.batches()].filter(({ length }) => length === 0).length;
    expect([sorter.runs, blocksMergedEarly]).toEqual([8, 1]);
  });

  test('E25: merging keys with long shared prefixes reads each word of a key about twice, however many runs', () => {
    const dice = new Dice(5);
    const [runs, rows, columns] = [100, 200_000, 8];
    const types = Array.from({ length: columns }, (): Type => 'bigint');
    const { memory } = usedMemory();
    let reads = 0;
    const counted = (block: Int32Array): Int32Array => {
      const isKey = new Uint8Array(block.length);
      for (const at of recordsIn(block)) isKey.fill(1, at + KEY, at + KEY + columns);
      const get = (words: Int32Array, name: string | symbol): unknown => {
        if (name === 'slice') return words.slice.bind(words);
        reads += isKey[Number(name)] ?? 0;
        return Reflect.get(words, name);
      };
      return new Proxy(block, { get });
    };
    const inputs = Array.from({ length: runs }, () => {
      // Each of these values is one word of the key, and only the last two columns tell rows apart.
      const column = (index: number): Vector =>
        numberVector(Float64Array.from({ length: rows / runs }, () => 100_000 + (index < 6 ? 0 : dice.int(0, 999))));
      const sorter = new Sorter({ types: [], keys: ascending(types) }, memory);
      sorter.add(Batch.of(rows / runs, [...types.keys()].map(column)));
      return Array.from(sorter.blocks(), (block) => counted(block.slice()));
    });
    const tree = new LoserTree(inputs);
    let merged = 0;
    while (tree.next()) merged++;
    expect(merged).toBe(rows);
    // A comparison is two reads. Without the codes there would be about 7 columns in each of 7 matches for each row.
    expect(reads / 2).toBeLessThan(1.25 * rows * columns);
  });
});
