/**
 * Cars cheaper than their model's average, with no accident report, while both lists are still arriving. A car drops
 * out of the answer when its report turns up, or when its model's average falls. Run it with `npx tsx examples/cars.ts`.
 */
import { connect } from 'eddyline';
import { startServer } from '../tests/rig/server.ts';
import { bargains, routes } from './cars-data.ts';

const server = await startServer(routes(3));
const db = await connect();

const sql = bargains(server.url('/cars.csv'), server.url('/accidents.csv'));
for await (const { status, rows, rowCount, sources } of db.refine(sql, [], { every: 200, maxRows: 3 })) {
  const [cars, reports] = sources.map((source) => source.rows);
  const cheapest = rows.map((car) => `#${car.id} at ${car.price}`).join(', ');
  console.log(`${status}: ${rowCount} of ${cars} cars, given ${reports} reports. Cheapest: ${cheapest}`);
}

await db.close();
await server.close();
