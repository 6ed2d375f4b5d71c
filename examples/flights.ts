/**
 * `npm start`: which states' flights leave latest? The flights and airports are real (from the vega-datasets package,
 * after the U.S. Bureau of Transportation Statistics), and are served from loopback slowly enough to watch.
 */
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { startServer, type Route } from '../tests/rig/server.ts';

const here = (path: string): string => fileURLToPath(new URL(path, import.meta.url));

function slowly(file: string, seconds: number): Route {
  const body = readFileSync(here(`../node_modules/vega-datasets/data/${file}`));
  return { body, rate: body.length / seconds };
}

const server = await startServer({
  '/flights.json': slowly('flights-20k.json', 6),
  '/airports.csv': slowly('airports.csv', 3),
});

const sql = `SELECT a.state, count(*) AS flights, round(avg(f.delay), 1) AS avg_delay, max(f.delay) AS worst
FROM '${server.url('/flights.json')}' AS f
JOIN '${server.url('/airports.csv')}' AS a ON a.iata = f.origin
GROUP BY a.state
ORDER BY flights DESC
LIMIT 8`;

console.log(`$ eddyline "${sql}"\n`);
// Ctrl-C reaches the command too, and it should have the last word.
process.on('SIGINT', () => {});
const command = spawn(process.execPath, [here('../dist/cli.cjs'), '--format', 'table', sql], { stdio: 'inherit' });
const [status] = (await once(command, 'exit')) as [number | null];
await server.close();
process.exitCode = status ?? 1;
