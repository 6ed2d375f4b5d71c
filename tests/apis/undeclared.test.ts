/** Tables whose columns are known only once a record has come. */
import { expect, test } from 'vitest';
import { items, json, NOT_FOUND, rig, table, type Rig } from './rig.ts';

const DAYS = [
  { id: 1, ok: true, day: '2024-01-05', at: '2024-01-05T00:00:00' },
  { id: 2, ok: false, day: '2024-01-06', at: '2024-01-06T00:00:00' },
];

test.each([
  ["ok = 't'", 'ok=true'],
  ["id = '01'", 'id=1'],
  ["day = '2024-1-5'", 'day=2024-01-05'],
  ["day = timestamp '2024-01-05'", ''],
  ["at = '2024-01-05'", 'at=2024-01-05T00%3A00%3A00'],
  ["at = date '2024-01-05'", 'at=2024-01-05T00%3A00%3A00'],
])('%s waits for the type of its column', async (where, sent) => {
  const api = await rig(
    (url) =>
      json(DAYS.filter((row) => [...url.searchParams].every(([name, value]) => String(row[name as 'id']) === value))),
    { tables: { t: table('/t', { filters: { id: 'id', ok: 'ok', day: 'day', at: 'at' } }) } },
  );
  expect(await api.rows(`SELECT id FROM t WHERE ${where}`)).toEqual([[1]]);
  expect(api.paths().at(-1)).toContain(sent);
});

test('a filter on what no record has is an error, but not on what is always null', async () => {
  const api = await rig(() => json([{ id: 1, note: null }]), {
    tables: { t: table('/t', { filters: { q: 'q', note: 'note' } }) },
  });
  for (const value of ['x', '01'])
    expect((await api.error(`SELECT id FROM t WHERE q = '${value}'`)).message).toContain('"q", which no record has');
  expect(await api.rows("SELECT id FROM t WHERE note = 'x'")).toEqual([]);
});

function users(columns?: Record<string, string>): Promise<Rig> {
  const all = items(3).map((user) => ({ ...user, boss: user.id - 1 || null }));
  return rig(
    (url) => {
      const user = all.find(({ id }) => url.pathname === `/users/${id}`);
      return user === undefined ? NOT_FOUND : json(user, { delay: 500 });
    },
    { tables: { users: table('/users/{id}', {}, { columns }) } },
  );
}

test('a streamed * over a LEFT JOIN has all columns, though the first keys miss', async () => {
  const { db } = await users();
  const rows = [];
  for await (const row of db.stream('SELECT * FROM (VALUES (NULL), (9), (2)) o(uid) LEFT JOIN users ON id = uid'))
    rows.push(row);
  expect(rows).toHaveLength(3);
  expect(rows).toContainEqual({ uid: 9, id: null, name: null, boss: null });
  expect(rows).toContainEqual({ uid: 2, id: 2, name: 'item 2', boss: 1 });
});

test('a recursion may start from * of a look-up', async () => {
  const api = await users();
  const chain = 'SELECT * FROM users WHERE id = 3 UNION ALL SELECT u.* FROM users u JOIN c ON u.id = c.boss';
  expect(await api.rows(`WITH RECURSIVE c AS (${chain}) SELECT name FROM c ORDER BY id`)).toEqual(
    items(3).map(({ name }) => [name]),
  );
});

test('DESCRIBE of a look-up gives the columns that are known without a request', async () => {
  const api = await users({ id: 'bigint', name: 'text' });
  expect(await api.rows('DESCRIBE users')).toEqual([
    ['id', 'bigint'],
    ['name', 'text'],
  ]);
  expect(await (await users()).rows('DESCRIBE users')).toEqual([['id', expect.any(String)]]);
  expect(api.paths()).toEqual([]);
});
