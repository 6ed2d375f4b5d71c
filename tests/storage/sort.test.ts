import { expect, test } from 'vitest';
import { comparatorOf, type Value } from '../../src/data/value.ts';
import { vectorOf } from '../../src/data/vector.ts';
import { sortRows } from '../../src/storage/sort.ts';
import { Dice } from '../rig/dice.ts';
import { randomValue, TYPES } from './support.ts';

test('rows come in the order of a stable comparison sort, with their ties counted', () => {
  const dice = new Dice(1);
  for (let run = 0; run < 400; run++) {
    const [length, reach] = [dice.int(0, dice.pick([3, 40, 400])), dice.int(0, 3)];
    const keys = dice.list(0, 3, () => {
      const type = dice.pick(TYPES);
      const values = dice.list(length, length, () => randomValue(type, reach, dice));
      return {
        type,
        values,
        vector: vectorOf(type, values),
        descending: dice.chance(0.5),
        nullsFirst: dice.chance(0.5),
      };
    });
    const comparisons = (i: number, j: number): number[] =>
      keys.map(({ type, values, descending, nullsFirst }) => {
        const [a, b]: Value[] = [values[i], values[j]];
        if (a === null || b === null) return (Number(a === null) - Number(b === null)) * (nullsFirst ? -1 : 1);
        return comparatorOf(type)(a, b) * (descending ? -1 : 1);
      });
    const order = dice
      .list(length, length, (i) => i)
      .toSorted((i, j) => comparisons(i, j).find((sign) => sign !== 0) ?? 0);
    const ties = order.map((row, i) =>
      i === 0 ? 0 : [...comparisons(order[i - 1], row), 1].findIndex((sign) => sign !== 0),
    );

    const sorted = sortRows(keys, length);
    expect([...sorted.order]).toEqual(order);
    expect([...sorted.ties]).toEqual(ties);
    const wanted = dice.int(0, length);
    expect([...sortRows(keys, length, wanted).order.subarray(0, wanted)]).toEqual(order.slice(0, wanted));
  }
});
