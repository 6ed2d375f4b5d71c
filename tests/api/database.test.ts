import { describe, expect, test } from 'vitest';
import { batchOf, COVERED, EddylineError } from '../../src/api/index.ts';
import { all, connectTo, lines } from './support.ts';

const SLOW = 'http://a.test/slow.csv';

/** A thousand chunks of a thousand rows, one every 10 ms. */
function slow(rest = {}) {
  const body = [
    { bytes: 'n,pad\n' },
    ...Array.from({ length: 1000 }, () => ({ bytes: lines(1000, (i) => `${i},${'x'.repeat(20)}`), delay: 10 })),
  ];
  return connectTo({ routes: { [SLOW]: { body, ...rest } } }, {}, { batchBytes: 1 << 16 });
}

describe('rows', () => {
  const { db } = connectTo();
  const sql = `SELECT 9007199254740993 AS big, 7 AS small, 1.50 AS fixed, 7 / 2 AS half, DATE '2024-02-29' AS day,
    TIMESTAMP '2024-02-29 01:02:03.000004' AS at, '{"id": 9007199254740993}'::json AS doc, ARRAY[1, NULL] AS list`;

  test('hold JavaScript values, none rounded', async () => {
    expect((await db.query(sql)).rows).toEqual([
      {
        big: 9007199254740993n,
        small: 7,
        fixed: 1.5,
        half: 3.5,
        day: '2024-02-29',
        at: '2024-02-29T01:02:03.000004',
        doc: { id: 9007199254740993n },
        list: [1, null],
      },
    ]);
  });

  test('hold bigints and decimal strings on request', async () => {
    expect((await db.query(sql, [], { numbers: 'exact' })).rows[0]).toMatchObject({
      small: 7n,
      fixed: '1.50',
      half: 3.5,
    });
  });

  test('keep every name, however awkward', async () => {
    const { rows, columns } = await db.query('SELECT 1 AS a, 2 AS a, 3 AS a_1, 4 AS "__proto__"');
    expect(columns.map(({ name }) => name)).toEqual(['a', 'a_2', 'a_1', '__proto__']);
    expect(Object.values(rows[0])).toEqual([1, 2, 3, 4]);
  });

  test('take parameters of each kind', async () => {
    const params = ['2024-01-31', 0.1, 2n ** 64n, new Date(0), [1, 2], { a: 1 }, null, "'; --"];
    const { rows } = await db.query(
      `SELECT DATE '2024-02-01' - $1 AS a, $2 + 0.2 AS b, $3 + 1 AS c, $4 AS d, 2 = ANY ($5) AS e, $6 ->> 'a' AS f, $7 AS g, $8 AS h`,
      params,
    );
    expect(rows).toEqual([
      { a: 1, b: 0.3, c: 2n ** 64n + 1n, d: '1970-01-01T00:00:00Z', e: true, f: '1', g: null, h: "'; --" },
    ]);
  });
});

describe('a slow source', () => {
  test('is dropped once LIMIT is satisfied, and the answer is final', async () => {
    const { db, host } = slow();
    const last = (await all(db.refine(`SELECT n FROM '${SLOW}' WHERE n = 5 LIMIT 30`))).at(-1);
    expect(last).toMatchObject({ status: 'final', rowCount: 30, sources: [{ state: 'stopped', prefix: true }] });
    expect(host.requests).toMatchObject([{ aborted: true }]);
    expect(host.requests[0].bytesSent).toBeLessThan(1e6);
  });

  test('is read no faster than a stream is taken, and dropped when the loop is left', async () => {
    const { db, host, session } = slow();
    for await (const row of db.stream(`SELECT n FROM '${SLOW}'`)) {
      expect(row).toEqual({ n: 0 });
      await host.clock.sleep(20_000);
      break;
    }
    expect(host.requests).toMatchObject([{ aborted: true }]);
    expect(host.requests[0].bytesSent).toBeLessThan(5e6);
    expect(session.pool.used).toBe(0);
  });

  test('gives a slow reader of snapshots the newest', async () => {
    const { db, host } = slow();
    const counts = [];
    for await (const { rows } of db.refine(`SELECT count(*) AS n FROM '${SLOW}'`)) {
      counts.push(rows[0].n);
      await host.clock.sleep(4000);
    }
    expect(counts.map((count) => Math.round(count / 1e5))).toEqual([0, 4, 8, 10]);
  });

  test.each([
    ['a timeout', () => ({ timeout: '2s' }), '57014'],
    [
      'a signal',
      ({ host }) => {
        const controller = new AbortController();
        host.clock.after(2000, () => controller.abort());
        return { signal: controller.signal };
      },
      '57014',
    ],
    ['closing the connection', ({ host, db }) => void host.clock.after(2000, () => void db.close()), '08003'],
  ])('is dropped on %s', async (_, arrange, code) => {
    for (const run of [
      (db, ...args) => db.query(...args),
      (db, ...args) => all(db.stream(...args)),
      (db, ...args) => all(db.refine(...args)),
    ]) {
      const connection = slow();
      await expect(
        run(connection.db, `SELECT DISTINCT n FROM '${SLOW}'`, [], arrange(connection)),
      ).rejects.toMatchObject({ code });
      expect(connection.host.requests).toMatchObject([{ aborted: true }]);
      expect(connection.session.pool.used).toBe(0);
    }
  });

  test('that is cut short never gives a final snapshot', async () => {
    const { db } = slow({ ending: 'cut' });
    const statuses = new Set();
    const read = async () => {
      for await (const { status } of db.refine(`SELECT count(*) FROM '${SLOW}'`)) statuses.add(status);
    };
    await expect(read()).rejects.toMatchObject({ source: SLOW });
    expect([...statuses]).toEqual(['partial']);
  });

  test('shows in the plan of a running query', async () => {
    const refinement = slow().db.refine(`SELECT max(n) FROM '${SLOW}'`);
    await refinement.next();
    expect(refinement.explain()).toMatch(/Aggregate max\(n\)[^]*Scan .*\[[\d,]+ rows, \d+ ms\][^]*reading/);
    await refinement.return();
  });
});

test('a query that cannot spill stops at its memory limit, and gives everything back', async () => {
  const { db, session } = connectTo({}, { memory: '2MB' });
  const columns = [
    { name: 'id', type: 'bigint' },
    { name: 'page', type: 'text' },
  ];
  const fetch = ([id]) => Promise.resolve((wanted) => batchOf(wanted, [{ id, page: 'x'.repeat(100_000) }]));
  db.register('pages', { open: () => Promise.resolve({ columns, lookups: [{ needs: ['id'], fetch }] }) });
  await expect(
    db.query('SELECT sum(length(page)) FROM generate_series(1, 1000) AS id JOIN pages USING (id)'),
  ).rejects.toMatchObject({ code: '53200' });
  expect(session.pool.used).toBe(0);
});

describe('a custom source', () => {
  const columns = [
    { name: 'id', type: 'bigint' },
    { name: 'day', type: 'date' },
  ];
  const source = (ending) => ({
    open: async () => ({
      columns,
      async *scan(request) {
        yield batchOf(
          request.columns.map((name) => columns.find((column) => column.name === name)),
          [{ id: 1, day: '2024-01-01' }],
        );
        yield* ending();
      },
    }),
  });
  const read = (ending) => {
    const { db } = connectTo();
    db.register('t', source(ending));
    return db.query('SELECT day + id AS next FROM t');
  };

  test('is read like any other', async () => {
    expect((await read(() => [COVERED])).rows).toEqual([{ next: '2024-01-02' }]);
  });

  test('that ends without coverage is not taken for whole', async () => {
    await expect(read(() => [])).rejects.toMatchObject({ code: '58030', source: 't' });
  });

  test('that throws is named', async () => {
    await expect(read(() => JSON.parse('{'))).rejects.toMatchObject({ source: 't', cause: expect.any(SyntaxError) });
  });
});

describe('a registered function', () => {
  test('is called only for the rows that reach it', async () => {
    const { db } = connectTo();
    const seen = [];
    db.register('t', [
      { s: 'a', keep: true },
      { s: 'b', keep: false },
      { s: null, keep: true },
    ]);
    db.registerFunction('shout', { args: ['text'], returns: 'text', call: (s) => (seen.push(s), `${s}!`) });
    expect((await db.query("SELECT s FROM t WHERE shout(s) = 'a!' AND keep")).rows).toEqual([{ s: 'a' }]);
    expect(seen).toEqual(['a']);
  });

  test('fails the query if it throws or gives the wrong type', async () => {
    const { db } = connectTo();
    db.registerFunction('wrong', { args: [], returns: 'bigint', call: () => 'seven' });
    const failure = await db.query('SELECT wrong()').catch((error) => error);
    expect(failure).toBeInstanceOf(EddylineError);
    expect(failure).toMatchObject({ code: '38000', message: expect.stringContaining('seven') });
  });
});
