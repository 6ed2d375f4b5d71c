import { expect, test } from 'vitest';
import { all, connectTo } from '../api/support.ts';

const routes = { 'http://a.test/a.csv': 'n\n1\n2\n', 'http://a.test/b.csv': { status: 401 } };
const SQL =
  "SELECT sum(n) AS total FROM (SELECT n FROM 'http://a.test/a.csv' UNION ALL SELECT n FROM 'http://a.test/b.csv') AS parts";
const allowed = { allowIncomplete: true };
const ENDING = {
  status: 'incomplete',
  sources: [{ state: 'done' }, { state: 'failed', error: expect.stringContaining('401') }],
};

test('a source that cannot be opened is named, by each way of reading', async () => {
  const { db } = connectTo({ routes });
  expect(await db.query(SQL, [], allowed)).toMatchObject({ rows: [{ total: 3 }], ...ENDING });
  expect((await all(db.refine(SQL, [], allowed))).at(-1)).toMatchObject({ rows: [{ total: 3 }], ...ENDING });
  const stream = db.stream(SQL, [], allowed);
  expect([await all(stream), stream.ending()]).toMatchObject([[{ total: 3 }], ENDING]);
});

test('a source that fails midway counts as far as it was read', async () => {
  const { db, host } = connectTo();
  db.register(
    't',
    (async function* () {
      yield [{ n: 1 }, { n: 2 }];
      await host.clock.sleep(1000);
      throw new Error('gone');
    })(),
  );
  expect(await db.query('SELECT sum(n) AS total FROM t', [], allowed)).toMatchObject({
    rows: [{ total: 3 }],
    status: 'incomplete',
    sources: [{ rows: 2 }],
  });
});

test('an answer that is whole says so', async () => {
  expect(await connectTo({ routes }).db.query("SELECT * FROM 'http://a.test/a.csv'", [], allowed)).toMatchObject({
    status: 'final',
  });
});

test.each([
  `CREATE TABLE kept AS ${SQL}`,
  "SELECT 1 / (n - 1) FROM 'http://a.test/a.csv'",
  "SELECT * FROM read_csv('http://a.test/a.csv', nope => 1)",
])('%s still fails', async (sql) => {
  await expect(connectTo({ routes }).db.query(sql, [], allowed)).rejects.toHaveProperty('code');
});
