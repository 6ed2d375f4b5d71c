/** The built package on real threads, over a Parquet file large enough to start them. */
import { readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { connect } from '../../dist/index.js';
import { sliceOf } from '../rig/ranges.ts';
import { duckRows, ownRows } from './oracle.ts';
import { temporaryPaths } from './support.ts';

const pathOf = temporaryPaths();
const path = pathOf('facts.parquet');
const db = await connect({ threads: 2 });
let bytes: Buffer;
const server = createServer((request, response) => {
  const { status = 200, headers, body } = sliceOf(bytes, request);
  response.writeHead(status, headers).end(body);
});

beforeAll(async () => {
  const rows = `SELECT i, i % 1000 AS k, i % 97 * 0.5::decimal(4, 1) AS x, 'n' || i % 11 AS s,
    make_timestamp_ns(i * 1000 + (i = 1400001)::int) AS t FROM range(1500000) AS r(i)`;
  await duckRows(`COPY (${rows}) TO '${path}'`);
  bytes = readFileSync(path);
  await new Promise<void>((resolve) => server.listen(0, '127.0.0.1', resolve));
});

afterAll(async () => {
  await db.close();
  server.close();
});

test.each([
  'SELECT s, sum(x) AS x, min(i) AS i, max(k) AS k FROM FILE GROUP BY 1 ORDER BY 1',
  "SELECT i, x FROM FILE WHERE k = 3 AND s = 'n1' ORDER BY 1",
  'SELECT s, sum(x) AS x FROM FILE JOIN generate_series(1, 500) AS g(k) USING (k) GROUP BY 1 ORDER BY 1',
])('%s', async (sql) => {
  const expected = await duckRows(sql.replace('FILE', `'${path}'`));
  for (const location of [path, `http://127.0.0.1:${(server.address() as AddressInfo).port}/facts.parquet`])
    expect(await ownRows(db, `(${sql.replace('FILE', `'${location}'`)}) AS q`)).toEqual(expected);
});

test('late nanoseconds widen their column', async () => {
  const { rows } = await db.query(`SELECT t FROM '${path}' WHERE i % 1400001 = 0 AND k = 1`);
  expect(rows).toEqual([{ t: '1970-01-01T00:00:01.400001001' }]);
});

test('damage that a thread meets names the file and the column', async () => {
  const damaged = pathOf('damaged.parquet');
  const [[start]] = await duckRows(
    `SELECT max(data_page_offset) FROM parquet_metadata('${path}') WHERE path_in_schema = 'i'`,
  );
  writeFileSync(damaged, Buffer.from(bytes).fill(0xff, Number(start), Number(start) + 99));
  await expect(db.query(`SELECT sum(i + k + x) FROM '${damaged}'`)).rejects.toThrow(
    `${damaged}: column "i" is damaged`,
  );
});
