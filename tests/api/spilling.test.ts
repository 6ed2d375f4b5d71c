/** Operators that spill, against the same operators with all the memory that they need. */
import { expect, test } from 'vitest';
import type { Database, Row } from '../../src/api/database.ts';
import { EddylineError, SqlState } from '../../src/data/errors.ts';
import { Dice } from '../rig/dice.ts';
import { all, connectTo, lines } from './support.ts';

const TABLES = ['r', 's', 'u'];
const COLUMNS = 'i bigint, a bigint, b bigint, n numeric, t text';
const COUNTS = '(SELECT a, b % 3 AS b, count(*) AS c, max(t) AS t FROM r GROUP BY 1, 2) AS g';

const QUERIES = [
  'SELECT r.i, s.t, u.n FROM r JOIN s ON r.a = s.a JOIN u ON u.b = s.b AND u.i % 8 = 0',
  'SELECT r.i, s.i AS j, u.t FROM r JOIN s ON r.a = s.a JOIN u ON u.b = s.b AND u.t = r.t',
  'SELECT r.t, s.n FROM r JOIN s ON r.n = s.n AND r.b IS NOT DISTINCT FROM s.b',
  'SELECT count(*), sum(r.n) FROM r JOIN s ON r.i < s.a',
  `SELECT g.t, s.i FROM ${COUNTS} JOIN s ON s.b = g.c AND s.i % 8 = 0`,
  'SELECT r.i, s.t FROM r LEFT JOIN s ON r.a = s.a AND r.b < s.b',
  'SELECT r.i, s.i AS j FROM r FULL JOIN s ON r.a = s.a AND r.t = s.t',
  'SELECT r.i, s.i AS j FROM r LEFT JOIN s ON r.i + s.i = 50 OR r.i = 3 * s.i',
  `SELECT g.c, g.t, s.i FROM ${COUNTS} FULL JOIN s ON s.a = g.a AND s.b > g.c`,
  'SELECT i FROM r WHERE a IN (SELECT a FROM s)',
  'SELECT i FROM r WHERE NOT EXISTS (SELECT FROM s WHERE s.a = r.a AND s.b > r.b)',
  'SELECT i, a IN (SELECT b FROM s) AS found, EXISTS (SELECT FROM u WHERE u.a = r.a) AS other FROM r',
  'SELECT a, count(*), count(n) AS c, sum(n), min(t), max(n), bit_xor(b), round(stddev(b), 6) AS sd FROM r GROUP BY a',
  "SELECT a, string_agg(t, '' ORDER BY i DESC), array_agg(i), median(b), avg(b * INTERVAL '1 day') FROM r GROUP BY a",
  'SELECT b % 2 AS odd, count(DISTINCT t), sum(DISTINCT n) FILTER (WHERE i > 5), array_agg(a ORDER BY i) FROM r GROUP BY 1',
  'SELECT count(DISTINCT a), percentile_disc(0.5) WITHIN GROUP (ORDER BY n), count(*) AS c FROM r',
  `SELECT c, count(*), min(t), sum(a), count(DISTINCT b) AS d, array_agg(b ORDER BY b) FROM ${COUNTS} GROUP BY c`,
  `SELECT DISTINCT c, t FROM ${COUNTS}`,
  'SELECT a, t FROM r UNION SELECT a, t FROM s EXCEPT SELECT b, t FROM u',
  'SELECT a FROM r INTERSECT ALL SELECT a FROM s',
  'SELECT t, a, sum(n), array_agg(i) FROM (SELECT * FROM r ORDER BY a, t, i) AS sorted GROUP BY t, a',
  'WITH RECURSIVE x (a) AS (SELECT a FROM u WHERE i < 4 UNION SELECT s.b FROM x JOIN s ON s.a = x.a) SELECT a FROM x',
];

/** One value of `a` may be in a third of the rows, and `n` changes its scale and outgrows a double. */
function randomCsv(dice: Dice): string {
  const hot = dice.pick([0, 0.3]);
  const nullable = (value: number | string): number | string => (dice.chance(0.05) ? '' : value);
  return lines(dice.int(150, 250), (i) =>
    [
      i,
      nullable(dice.chance(hot) ? 7 : dice.int(0, 120)),
      nullable(dice.int(0, 40)),
      nullable(dice.chance(0.01) ? '90071992547409931' : dice.int(-9, 9) / dice.pick([1, 1, 4])),
      nullable(`text ${dice.int(0, 15)}`),
    ].join(),
  );
}

async function withViews(db: Database, place: string, rowsOf?: (name: string) => number): Promise<Database> {
  for (const name of TABLES) {
    const scan = `read_csv('${place}${name}.csv', header => false, columns => '${COLUMNS}')`;
    await db.query(`CREATE OR REPLACE VIEW ${name} AS SELECT * FROM ${scan} LIMIT ${rowsOf?.(name) ?? 'ALL'}`);
  }
  return db;
}

function bag(rows: readonly Row[]): string[] {
  return rows
    .map((row) => JSON.stringify(row, (_, part: unknown) => (typeof part === 'bigint' ? `${part}` : part)))
    .toSorted();
}

const SEEDS = Number(process.env.EDDYLINE_RUNS ?? 1);

test.each(QUERIES)('%s', { timeout: SEEDS * 10_000 }, async (sql) => {
  for (let seed = 0; seed < SEEDS; seed++) {
    const dice = new Dice(seed * QUERIES.length + QUERIES.indexOf(sql));
    const files = Object.fromEntries(TABLES.map((name) => [`${name}.csv`, randomCsv(dice)]));
    const routes = Object.fromEntries(
      Object.entries(files).map(([name, body]) => [`http://t.test/${name}`, { body, maxChunk: 1500, maxDelay: 400 }]),
    );
    const settings = { batch_size: dice.pick([16, 4096]), routing: dice.pick(['adaptive', 'lottery']), seed };
    const memory = dice.pick([3000, 20_000, 200_000, 600_000]);
    const { db, session, host } = connectTo({ files, routes, seed }, { memory, settings }, { batchBytes: 1000 });
    const roomy = connectTo({ files }).db;
    const expected = async (rowsOf?: (name: string) => number): Promise<string[]> =>
      bag((await (await withViews(roomy, '', rowsOf)).query(sql)).rows);
    const circumstances = `seed ${seed}, ${memory} bytes`;

    await withViews(db, dice.pick(['', 'http://t.test/']));
    expect(bag(await all(db.stream(sql))), circumstances).toEqual(await expected());

    const refinement = (await withViews(db, 'http://t.test/')).refine(sql, [], { every: 250 });
    for await (const { rows, sources } of refinement) {
      const read = (table: string): number => sources.find(({ name }) => name.endsWith(`${table}.csv`))?.rows ?? 0;
      expect(bag(rows), circumstances).toEqual(await expected(read));
    }
    if (memory < 100_000) expect(refinement.explain()).toMatch(/Rule (join|group) overflow/);
    expect([session.pool.used, host.openFiles.size]).toEqual([0, 0]);
  }
});

test('a full disk fails the query with its own error, and leaves nothing behind', async () => {
  const { db, session, host } = connectTo({}, { memory: '1MB' });
  const create = host.createTempFile.bind(host);
  let room = 500_000;
  host.createTempFile = () => {
    const file = create();
    const write = file.write.bind(file);
    file.write = (bytes, position) => {
      if ((room -= bytes.length) < 0) throw new EddylineError(SqlState.diskFull, 'no space is left');
      write(bytes, position);
    };
    return file;
  };
  const sql = 'SELECT n, 1 / count(*) FROM generate_series(1, 200000) AS n GROUP BY n';
  await expect(db.query(sql)).rejects.toMatchObject({ code: SqlState.diskFull });
  await expect(all(db.refine(sql))).rejects.toMatchObject({ code: SqlState.diskFull });
  expect([session.pool.used, host.openFiles.size]).toEqual([0, 0]);
});

test('a type that widens while rows wait in partitions changes nothing that was delivered', async () => {
  const files = {
    'r.csv': `k\n${lines(300, (i) => i)}`,
    's.csv': `k,v\n${lines(600, (i) => `${i % 300},${i === 500 ? 0.5 : i}`)}`,
  };
  const sql = "SELECT k, v FROM 'r.csv' JOIN 's.csv' USING (k)";
  const [spilled, roomy] = [100_000, undefined].map((memory) => connectTo({ files }, { memory }).db.stream(sql));
  expect(bag(await all(spilled))).toEqual(bag(await all(roomy)));
});

test('groups of sorted rows are given as they end, and so never spill', async () => {
  const sorted = '(SELECT n / 2 AS k FROM generate_series(1, 200000) AS n ORDER BY k) AS sorted';
  const refinement = connectTo({}, { memory: '4MB' }).db.refine(
    `SELECT sum(c) FROM (SELECT count(*) AS c FROM ${sorted} GROUP BY k)`,
  );
  expect((await all(refinement)).at(-1).rows).toEqual([{ sum: 200_000 }]);
  expect(refinement.explain()).not.toMatch(/group overflow/);
});

test('one batch that is far larger than the budget is taken, and then spilled', async () => {
  const long = "(SELECT n, repeat('x', 100000) || n AS t FROM generate_series(1, 400) AS n)";
  const sql = `SELECT count(DISTINCT a.t) AS n FROM ${long} AS a JOIN generate_series(1, 800) AS b ON n = b`;
  expect((await connectTo({}, { memory: '1MB' }).db.query(sql)).rows).toEqual([{ n: 400 }]);
});

test('closing a connection gives back the files of a stream that was left half read', async () => {
  const { db, host } = connectTo({}, { memory: '200kB' });
  const rows = db.stream('SELECT n FROM generate_series(1, 50000) AS n ORDER BY -n')[Symbol.asyncIterator]();
  await rows.next();
  expect(host.openFiles.size).toBeGreaterThan(0);
  await db.close();
  expect(host.openFiles.size).toBe(0);
  await expect(all({ [Symbol.asyncIterator]: () => rows })).rejects.toMatchObject({ code: SqlState.connectionClosed });
});
