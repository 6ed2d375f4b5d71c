/** Niagara's experiment: partial results through blocking operators, by re-evaluation and by deltas. */
import { expect, test } from 'vitest';
import { Database, type Snapshot } from '../../src/api/database.ts';
import { Session } from '../../src/api/session.ts';
import { Dice } from '../rig/dice.ts';
import { testHost, type Arrival } from '../rig/host.ts';

const [CARS, MODELS, ACCIDENTS, PARTS] = [100_000, 1000, 5000, 100];

const BARGAINS = `
  SELECT count(*) AS cars, coalesce(sum(id), 0) AS ids FROM 'http://cars.test/cars.csv' c
  WHERE price < (SELECT avg(price) FROM 'http://cars.test/cars.csv' WHERE model = c.model)
    AND NOT EXISTS (SELECT FROM 'http://police.test/accidents.csv' WHERE car = c.id)`;

interface Car {
  readonly id: number;
  readonly model: number;
  readonly price: number;
}

const dice = new Dice(14);
const clustered = Array.from({ length: CARS }, (_, id): Car => ({
  id,
  model: Math.floor((id * MODELS) / CARS),
  price: dice.int(1000, 50_000),
}));
const shuffled = dice.shuffled(clustered);
const accidents = dice.list(ACCIDENTS, ACCIDENTS, () => dice.int(0, CARS));

function inParts(header: string, lines: readonly string[], delay: number): Arrival[] {
  const size = lines.length / PARTS;
  const part = (i: number): string => `${lines.slice(i * size, (i + 1) * size).join('\n')}\n`;
  return Array.from({ length: PARTS }, (_, i) => ({ bytes: i === 0 ? `${header}\n${part(i)}` : part(i), delay }));
}

async function refine(
  sql: string,
  cars: readonly Car[],
  refinement: string,
): Promise<{ snapshots: Snapshot[]; plan: string }> {
  const routes = {
    'http://cars.test/cars.csv': {
      body: inParts(
        'id,model,price',
        cars.map((car) => Object.values(car).join()),
        1000,
      ),
    },
    'http://police.test/accidents.csv': { body: inParts('car', accidents.map(String), 1100) },
  };
  const answers = new Database(new Session(testHost({ routes }), { settings: { refinement } })).refine(sql, [], {
    every: 1000,
  });
  const snapshots: Snapshot[] = [];
  for await (const snapshot of answers) snapshots.push(snapshot);
  return { snapshots, plan: answers.explain() };
}

function bargainsAmong(cars: readonly Car[], crashed: ReadonlySet<number>): object {
  const [counts, sums] = [new Float64Array(MODELS), new Float64Array(MODELS)];
  for (const { model, price } of cars) {
    counts[model]++;
    sums[model] += price;
  }
  const bargains = cars.filter(({ id, model, price }) => price * counts[model] < sums[model] && !crashed.has(id));
  return { cars: bargains.length, ids: bargains.reduce((sum, { id }) => sum + id, 0) };
}

test.each([
  ['differential', 'clustered', clustered],
  ['differential', 'shuffled', shuffled],
  ['reevaluate', 'shuffled', shuffled],
])('%s snapshots of %s cars are each the answer over their prefixes', async (refinement, _, cars) => {
  const { snapshots } = await refine(BARGAINS, cars, refinement);
  expect(snapshots.length).toBeGreaterThanOrEqual(PARTS);
  for (const { rows, sources } of snapshots) {
    const read = (file: string): number | undefined => sources.find(({ name }) => name.endsWith(file))?.rows;
    const crashed = new Set(accidents.slice(0, read('accidents.csv')));
    expect(rows).toEqual([bargainsAmong(cars.slice(0, read('cars.csv')), crashed)]);
  }
  expect(snapshots.at(-1)).toMatchObject({ status: 'final', rows: [bargainsAmong(cars, new Set(accidents))] });
});

/** Re-evaluation computes every group for every snapshot. */
async function groupRows(cars: readonly Car[]): Promise<{ deltas: number; whole: number }> {
  const sql = "SELECT model, avg(price) FROM 'http://cars.test/cars.csv' GROUP BY model";
  const { snapshots, plan } = await refine(sql, cars, 'differential');
  const deltas = Number(/Aggregate .*?([\d,]+) rows/.exec(plan)?.[1].replaceAll(',', ''));
  return { deltas, whole: snapshots.reduce((sum, { rowCount }) => sum + rowCount, 0) };
}

test('over clustered input, deltas send each group once, and re-evaluation fifty times', async () => {
  const { deltas, whole } = await groupRows(clustered);
  expect(deltas).toBe(MODELS);
  expect(whole).toBeGreaterThanOrEqual(50_500);
});

test('over shuffled input, most groups change every time, and deltas send more', async () => {
  const { deltas, whole } = await groupRows(shuffled);
  expect(deltas).toBeGreaterThan(whole);
});
