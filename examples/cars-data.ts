/** Made-up listings and accident reports for the cars example, and the question that it asks of them. */
import { seededRandom } from '../tests/rig/host.ts';
import type { Route } from '../tests/rig/server.ts';

const random = seededRandom(7);
const below = (bound: number): number => Math.floor(random() * bound);

export const cars = Array.from({ length: 20_000 }, (_, i) => {
  const model = below(200);
  return { id: i + 1, model: `M${model}`, price: 8000 + 100 * model + below(9000) };
});

export const accidents = Array.from({ length: 6000 }, () => ({
  car_id: 1 + below(cars.length),
  year: 2015 + below(10),
}));

/** Both files, each paced to take that long. */
export function routes(seconds: number): Record<string, Route> {
  const served = (rows: readonly object[]): Route => {
    const body = `${[Object.keys(rows[0]), ...rows.map(Object.values)].map((fields) => fields.join()).join('\n')}\n`;
    return { body, rate: body.length / seconds };
  };
  return { '/cars.csv': served(cars), '/accidents.csv': served(accidents) };
}

export function bargains(carsUrl: string, accidentsUrl: string): string {
  return `
    SELECT c.id, c.model, c.price
    FROM '${carsUrl}' AS c
    WHERE c.price < (SELECT avg(price) FROM '${carsUrl}' AS same WHERE same.model = c.model)
      AND NOT EXISTS (SELECT 1 FROM '${accidentsUrl}' AS a WHERE a.car_id = c.id)
    ORDER BY c.price, c.id`;
}
