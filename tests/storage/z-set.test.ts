import { expect, test } from 'vitest';
import { Batch } from '../../src/data/batch.ts';
import type { Type } from '../../src/data/types.ts';
import { Bag } from '../../src/storage/bag.ts';
import { ZSet } from '../../src/storage/z-set.ts';
import { Dice } from '../rig/dice.ts';
import { keyOf, randomValue, TYPES, usedMemory } from './support.ts';

function summed(batches: Iterable<Batch>, types: readonly Type[]): Map<string, number> {
  const sums = new Map<string, number>();
  for (const batch of batches) {
    for (const [i, key] of batch.toRows(types).map(keyOf).entries())
      sums.set(key, (sums.get(key) ?? 0) + (batch.weights?.[i] ?? 1));
  }
  return new Map([...sums].filter(([, weight]) => weight !== 0));
}

function randomBatches(types: readonly Type[], dice: Dice): Batch[] {
  return dice.list(6, 6, () => {
    const reach = dice.int(0, 3);
    const rows = dice.list(1, 200, () => types.map((type) => randomValue(type, reach, dice)));
    return Batch.fromRows(types, rows).withWeights(
      dice.chance(0.5) ? null : Float64Array.from(rows, () => dice.int(1, 3)),
    );
  });
}

/** Every batch and its retraction, in any order: a retraction may come first. */
function comingAndGoing(batches: readonly Batch[], dice: Dice): Batch[] {
  return dice.shuffled(batches.flatMap((batch) => [batch, batch.negated()]));
}

test('a Z-set sums weights, tells which rows are present, and holds no memory once all have cancelled', () => {
  const dice = new Dice(1);
  for (let run = 0; run < 20; run++) {
    const types = dice.list(0, 3, () => dice.pick(TYPES));
    const { pool, memory } = usedMemory();
    const set = new ZSet(types, memory);
    const [added, crossings]: Batch[][] = [[], []];
    for (const batch of comingAndGoing(randomBatches(types, dice), dice)) {
      added.push(batch);
      crossings.push(set.addDistinct(batch));
      set.compact();
      const expected = summed(added, types);
      expect(summed(set.batches(), types)).toEqual(expected);
      expect(summed(crossings, types)).toEqual(
        new Map([...expected].filter(([, weight]) => weight > 0).map(([key]) => [key, 1])),
      );
    }
    expect(pool.used).toBe(0);
  }
});

test('a bag gives each row as often as its weights add up to', () => {
  const dice = new Dice(2);
  const types = ['numeric', 'text'] as const;
  const bag = new Bag(types, 'any', usedMemory().memory);
  const lasting = randomBatches(types, dice);
  for (const batch of dice.shuffled([...lasting, ...comingAndGoing(randomBatches(types, dice), dice)])) bag.add(batch);
  expect([...bag.batches()].every((batch) => batch.weights === null)).toBe(true);
  expect(summed(bag.batches(), types)).toEqual(summed(lasting, types));
});

test('a bag of replacements keeps only the last, in order', () => {
  const bag = new Bag(['bigint'], 'replace', usedMemory().memory);
  const [first, second] = [
    [[1], [2], [3]],
    [[3], [0], [3]],
  ].map((rows) => Batch.fromRows(['bigint'], rows));
  for (const batch of [first, ...first.negated().chunks(2), ...second.chunks(2)]) bag.add(batch);
  expect([...bag.batches()].flatMap((batch) => batch.toRows(['bigint']))).toEqual([[3], [0], [3]]);
});
