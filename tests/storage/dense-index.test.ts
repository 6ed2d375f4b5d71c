import { expect, test } from 'vitest';
import { Batch } from '../../src/data/batch.ts';
import { denseIndexFor, findDense, insertDense } from '../../src/storage/dense-index.ts';
import { NO_ROW } from '../../src/storage/hash-index.ts';
import { RowStore } from '../../src/storage/row-store.ts';
import { Dice } from '../rig/dice.ts';
import { randomValue, usedMemory } from './support.ts';

function indexOf(type, keys) {
  const { memory } = usedMemory();
  const store = RowStore.empty([type], memory);
  store.append(
    Batch.fromRows(
      [type],
      keys.map((key) => [key]),
    ),
  );
  return denseIndexFor(store.data.columns[0], store.size, memory);
}

test('a key finds its first row, whatever the scale and layout in which it comes', () => {
  const dice = new Dice(1);
  for (let run = 0; run < 60; run++) {
    const type = dice.pick(['bigint', 'numeric', 'double precision']);
    const [base, spread] = [dice.pick([0, -30, 2 ** 32, 2 ** 53 - 2e6]), dice.pick([1, 40, 100_000])];
    const keys = dice.list(1, dice.pick([5, 20_000]), () => base + dice.int(0, spread));
    const index = indexOf(type, keys);
    const firsts = new Map([...keys.entries()].reverse().map(([row, key]) => [key, row]));
    expect([...insertDense(index, Float64Array.from(keys), 0)]).toEqual(keys.map((key) => firsts.get(key)));

    const reach = dice.int(0, 3);
    const probes = dice.list(200, 200, () =>
      dice.pick([
        dice.pick(keys),
        base + dice.int(-40, spread + 40),
        dice.pick(keys) - 2 ** 32,
        randomValue(type, reach, dice),
      ]),
    );
    const found = findDense(
      index,
      Batch.fromRows(
        [type],
        probes.map((key) => [key]),
      ).column(0),
    );
    expect([...found]).toEqual(probes.map((key) => firsts.get(key) ?? NO_ROW));
  }
});

test.each([
  ['bigint', [1, 2 ** 28]],
  ['bigint', [1, null]],
  ['numeric', [1, { digits: 15n, scale: 1 }]],
  ['double precision', [1, 1.5, 0]],
  ['double precision', [Number.NaN, 1]],
  ['text', ['1']],
])('%s keys such as %o do not suit it', (type, keys) => {
  expect(indexOf(type, keys)).toBeUndefined();
});
