import { expect, test } from 'vitest';
import { accidents, bargains, cars, routes } from '../../examples/cars-data.ts';
import { all, connectTo } from '../api/support.ts';

function oracle(carsRead, reportsRead) {
  const listed = cars.slice(0, carsRead);
  const damaged = new Set(accidents.slice(0, reportsRead).map((report) => report.car_id));
  const totals = new Map();
  for (const { model, price } of listed)
    totals.set(model, [(totals.get(model)?.[0] ?? 0) + price, (totals.get(model)?.[1] ?? 0) + 1]);
  return listed
    .filter(({ id, model, price }) => price * totals.get(model)[1] < totals.get(model)[0] && !damaged.has(id))
    .toSorted((a, b) => a.price - b.price || a.id - b.id);
}

test("each of the cars example's snapshots is the answer over the prefixes that it reports", async () => {
  const served = Object.entries(routes(3)).map(([path, { body }]) => [
    `http://cars.test${path}`,
    { body, maxChunk: body.length / 50, maxDelay: 60 },
  ]);
  const { db, host } = connectTo({ routes: Object.fromEntries(served) }, {}, { batchBytes: 1 << 18 });
  const snapshots = await all(db.refine(bargains(served[0][0], served[1][0]), [], { every: 200 }));
  for (const { rows, sources } of snapshots) expect(rows).toEqual(oracle(sources[0].rows, sources[1].rows));
  expect(snapshots.length).toBeGreaterThanOrEqual(8);
  expect(snapshots.at(-1)).toMatchObject({
    status: 'final',
    sources: [{ rows: cars.length }, { rows: accidents.length }],
  });
  expect(host.requests).toHaveLength(2);
});
