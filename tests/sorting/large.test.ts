/** Windows, sorts and recursions over more rows than one block holds, with room to spare and with next to none. */
import { afterAll, beforeAll, expect, test } from 'vitest';
import { Database } from '../../src/api/database.ts';
import { Session } from '../../src/api/session.ts';
import { Dice } from '../rig/dice.ts';
import { testHost } from '../rig/host.ts';
import { csvOf, Oracle, spelt, type Table } from '../rig/postgres.ts';

const ROWS = 1500;
const dice = new Dice(1);
const maybe = (value: string | number): string | null => (dice.chance(0.05) ? null : String(value));

/** Its numbers change scale and outgrow a double along the way. The padding makes a block of every hundred rows or so. */
const table: Table = {
  name: 'r',
  columns: 'a bigint, b bigint, n numeric, t text',
  rows: dice.list(ROWS, ROWS, (i) => [
    String(i),
    maybe(dice.chance(0.3) ? 7 : dice.int(0, 400)),
    maybe(i === 700 ? '123456789012345678901.5' : dice.int(-999, 999) / (i < 300 ? 1 : i < 1200 ? 100 : 10_000)),
    String(dice.int(0, 99)).padEnd(1000, '.'),
  ]),
};

let oracle: Oracle;
beforeAll(async () => {
  oracle = await Oracle.start();
  await oracle.load([table]);
});
afterAll(() => oracle.close());

async function connect(memory: number | undefined): Promise<{ db: Database; session: Session }> {
  const host = testHost({
    routes: { 'http://tables.test/r.csv': { body: csvOf(table), maxChunk: 600_000, maxDelay: 500 } },
  });
  const session = new Session(host, { memory });
  const db = new Database(session);
  await db.query(`CREATE VIEW r AS SELECT * FROM read_csv('http://tables.test/r.csv', columns => '${table.columns}')`);
  return { db, session };
}

function randomWindow(): string {
  const unit = dice.pick(['ROWS', 'RANGE', 'GROUPS']);
  const offset = (): number => dice.pick([1, 3, 150]);
  const bounds = [
    'UNBOUNDED PRECEDING',
    `${offset()} PRECEDING`,
    'CURRENT ROW',
    `${offset()} FOLLOWING`,
    'UNBOUNDED FOLLOWING',
  ];
  const start = dice.int(0, 3);
  const frame = `${unit} BETWEEN ${bounds[start]} AND ${bounds[dice.int(Math.max(start, 1), 4)]}`;
  const exclusion = dice.pick(['NO OTHERS', 'NO OTHERS', 'CURRENT ROW', 'GROUP', 'TIES']);
  const order = unit === 'ROWS' ? 'a' : `b ${dice.pick(['', 'DESC', 'NULLS FIRST'])}`;
  const calls = ['sum(n)', 'count(n)', 'count(*) FILTER (WHERE b > 9)', 'min(a)', 'max(n)', 'rank()', 'dense_rank()'];
  const positional = ['lag(n, 500)', 'lead(a)', 'first_value(a)', 'nth_value(a, 200)', 'last_value(n)', 'ntile(7)'];
  const items = [...calls, ...(unit === 'ROWS' ? positional : [])].map((call, i) => `${call} OVER w AS c${i}`);
  const partition = dice.pick(['', '', 'PARTITION BY a % 2', 'PARTITION BY t']);
  return `SELECT a, length(t) AS l, ${items.join(', ')} FROM r WINDOW w AS (${partition} ORDER BY ${order} ${frame} EXCLUDE ${exclusion})`;
}

test('windows agree with PostgreSQL, though one partition is larger than memory', async () => {
  const connections = [await connect(undefined), await connect(500)];
  for (let run = 0; run < 8; run++) {
    const sql = randomWindow();
    const expected = (await oracle.answer(sql)).toSorted().join('\n');
    for (const { db, session } of connections) {
      expect((await db.query(sql)).rows.map(spelt).toSorted().join('\n'), sql).toBe(expected);
      expect(session.pool.used).toBe(0);
    }
  }
});

test.each([
  'SELECT a, n FROM (SELECT * FROM r ORDER BY t DESC, n NULLS FIRST, a LIMIT 900 OFFSET 400) AS s',
  'SELECT b, count(*) AS c, min(t) AS t FROM r GROUP BY b ORDER BY c DESC, b LIMIT 300',
  'SELECT a, sum(n) OVER (ORDER BY t, a) AS s FROM r ORDER BY s, a',
  `WITH RECURSIVE reach(a) AS (SELECT a FROM r WHERE a % 10 = 0 UNION SELECT (3 * r.a + r.b) % ${ROWS} FROM reach JOIN r USING (a))
   SELECT a FROM reach ORDER BY a`,
  `WITH RECURSIVE walk(a) AS (SELECT a FROM r WHERE a < 3 UNION SELECT DISTINCT (a * 7 + step) % 3000 FROM walk, (VALUES (1), (2)) AS v(step))
   SELECT a FROM walk ORDER BY a`,
])('every snapshot is true, and in order, in a few hundred bytes: %s', async (sql) => {
  const { db, session } = await connect(500);
  let snapshots = 0;
  for await (const { rows, sources } of db.refine(sql, [], { every: 1 })) {
    expect(rows.map(spelt).join('\n')).toBe((await oracle.answer(sql, sources)).join('\n'));
    snapshots++;
  }
  expect(snapshots).toBeGreaterThan(1);
  expect(session.pool.used).toBe(0);
  expect(JSON.stringify(await db.query(`EXPLAIN ANALYZE ${sql}`))).toMatch(/Rule spill .*a (sort|recursion)/);
});
