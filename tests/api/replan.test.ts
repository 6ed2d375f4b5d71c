import { describe, expect, test } from 'vitest';
import { all, connectTo, lines } from './support.ts';

const URL = 'http://a.test/t';

/** The same content by each of the routes that a re-plan must replay. */
const PLACES = {
  'a file': (name, body) => [{ files: { [name]: body } }, {}, `'${name}'`],
  'a file in splits': (name, body) => [{ files: { [name]: body } }, { splitBytes: 512 }, `'${name}'`],
  'a URL': (name, body) => [
    { routes: { [URL + name]: { body, maxChunk: 100, maxDelay: 200 } } },
    {},
    `'${URL}${name}'`,
  ],
  'standard input': (_, body) => [{ stdin: { body, maxChunk: 100, maxDelay: 200 } }, {}, "'stdin'"],
};

describe.each(Object.entries(PLACES))('a late surprise in %s', (_, place) => {
  const open = (name, body) => {
    const [hostOptions, sizes, table] = place(name, body);
    return { ...connectTo(hostOptions, {}, sizes), table };
  };
  const csv = (last) => open('.csv', `id,v\n${lines(500, (i) => `${i},${i % 3}`)}500,${last}\n501,1\n`);
  const json = () => open('.ndjson', `${lines(300, (i) => `{"id":${i}}`)}{"id":300,"late":"x"}\n`);

  test('a fraction is not rounded, and nothing is fetched twice', async () => {
    const { db, table, host, session } = csv('0.25');
    expect((await db.query(`SELECT sum(v) AS s FROM ${table}`)).rows).toEqual([{ s: 500.25 }]);
    expect(host.requests.length).toBeLessThanOrEqual(1);
    expect(host.openFiles.size).toBe(0);
    expect(session.pool.used).toBe(0);
  });

  test('text makes the snapshots text', async () => {
    const { db, table } = csv('unsure');
    const last = (
      await all(db.refine(`SELECT v, count(*) AS n FROM ${table} GROUP BY v ORDER BY v DESC LIMIT 2`, [], { every: 0 }))
    ).at(-1);
    expect(last).toMatchObject({
      status: 'final',
      rows: [
        { v: 'unsure', n: 1 },
        { v: '2', n: 166 },
      ],
    });
  });

  test('a query that needs the wider type waits for it', async () => {
    const { db, table } = csv('unsure');
    expect((await db.query(`SELECT id FROM ${table} WHERE v LIKE 'u%'`)).rows).toEqual([{ id: 500 }]);
  });

  test('a stream goes on when what it computed still stands', async () => {
    const { db, table } = csv('0.25');
    const rows = await all(db.stream(`SELECT id, v * 2 AS twice FROM ${table} WHERE v > 0`));
    expect(rows.map((row) => row.id)).toEqual([...Array(502).keys()].filter((id) => id % 3 > 0 || id > 499));
    expect(rows.at(-2)).toEqual({ id: 500, twice: 0.5 });
  });

  test('a column that is passed through goes on as text', async () => {
    const { db, table } = csv('unsure');
    const rows = await all(db.stream(`SELECT * FROM ${table}`));
    expect(rows.map((row) => row.id)).toEqual([...Array(502).keys()]);
    expect([rows[0].v, rows[500].v]).toEqual([0, 'unsure']);
  });

  test('a stream fails if its delivered rows would have been others', async () => {
    const { db, table } = csv('unsure');
    await expect(all(db.stream(`SELECT id FROM ${table} WHERE v < '10'`))).rejects.toMatchObject({
      code: '42804',
      line: 502,
      hint: expect.stringContaining('columns'),
    });
  });

  test('a late key is NULL before, and rows that depend on it wait for it', async () => {
    const { db, table } = json();
    const rows = await all(db.stream(`SELECT id FROM ${table} WHERE late IS NULL`));
    expect(rows.map((row) => row.id)).toEqual([...Array(300).keys()]);
  });

  test('a late key extends the rows of *', async () => {
    const { db, table } = json();
    const rows = await all(db.stream(`SELECT * FROM ${table}`));
    expect([rows.length, rows[0], rows[300]]).toEqual([301, { id: 0 }, { id: 300, late: 'x' }]);
  });

  test('a key that never comes is an error with the nearest name, even under LIMIT', async () => {
    const { db, table } = json();
    const delivered = [];
    const read = async () => {
      for await (const row of db.stream(`SELECT lat FROM ${table} LIMIT 1`)) delivered.push(row);
    };
    await expect(read()).rejects.toMatchObject({ code: '42703', position: 8, hint: 'Did you mean "late"?' });
    expect(delivered).toEqual([]);
  });
});

test('a streamed join gives each row once across a re-plan', async () => {
  for (let seed = 1; seed <= 20; seed++) {
    const routes = {
      [`${URL}a.csv`]: {
        body: `k,x\n${lines(200, (i) => `${i % 50},${i === 150 ? 0.5 : i}`)}`,
        maxChunk: 80,
        maxDelay: 200,
      },
      [`${URL}b.csv`]: { body: `k,y\n${lines(100, (i) => `${i % 50},${i}`)}`, maxChunk: 40, maxDelay: 200 },
    };
    const { db } = connectTo({ routes, seed });
    const sql = `SELECT x, y FROM '${URL}a.csv' AS a JOIN '${URL}b.csv' AS b USING (k)`;
    const sorted = (rows) => rows.map(({ x, y }) => `${x} ${y}`).toSorted();
    const streamed = sorted(await all(db.stream(sql)));
    expect(streamed).toHaveLength(400);
    expect(streamed).toEqual(sorted((await db.query(sql)).rows));
  }
});

test('snapshots do not go back while a re-plan replays its input', async () => {
  const body = `v\n${lines(300, () => 1)}0.5\n${lines(300, () => 1)}`;
  const { db } = connectTo({ routes: { [`${URL}.csv`]: { body, maxChunk: 60, maxDelay: 200 } } });
  const read = (await all(db.refine(`SELECT sum(v) FROM '${URL}.csv'`, [], { every: 0 }))).map(
    ({ sources }) => sources[0].rows,
  );
  expect(read.length).toBeGreaterThan(10);
  expect(read).toEqual(read.toSorted((a, b) => a - b));
});
