/** A table with a cursor scan and a look-up, over HTTP. */
import { describe, expect, test } from 'vitest';
import { all } from '../api/support.ts';
import { bag } from '../lookups/support.ts';
import { Dice } from '../rig/dice.ts';
import { items, json, NOT_FOUND, numberIn, rig } from './rig.ts';

const SCAN = { api: 'api', path: '/users', data_selector: 'data', paginator: { type: 'cursor', cursor_path: 'next' } };
const LOOK_UP = { api: 'api', path: '/users/{id}' };
const JOIN = 'SELECT id, name FROM wanted JOIN users USING (id)';
const delay = 60;

async function setUp({
  keys,
  pages = 60,
  users = items(100 * pages),
  total = false,
  twist = () => {},
  api = {},
  table = {},
  session,
}) {
  const server = (url) => {
    const id = Number(url.pathname.split('/')[2]);
    const from = numberIn(url, 'cursor');
    const body = url.searchParams.has('ids')
      ? {
          data: url.searchParams
            .get('ids')
            .split(',')
            .flatMap((each) => users[each - 1] ?? []),
        }
      : id
        ? users[id - 1]
        : {
            data: users.slice(from, from + 100),
            next: from + 100 < users.length ? from + 100 : null,
            ...(total && { total: users.length }),
          };
    return { ...(body ? json(body) : NOT_FOUND), delay, ...twist(id ? 'look-up' : 'scan', id || from / 100) };
  };
  const tables = { users: { key: ['id'], access: [SCAN, LOOK_UP], ...table } };
  const connected = await rig(server, { tables, api: { concurrency: 4, ...api }, session });
  const wanted = new Dice(5).shuffled(users).slice(0, keys);
  connected.db.register(
    'wanted',
    wanted.map(({ id }) => ({ id })),
  );
  const counts = () => {
    const lookUps = connected.paths().filter((path) => path.startsWith('/users/')).length;
    return { lookUps, pages: connected.paths().length - lookUps, requests: connected.paths().length };
  };
  const check = async (sql = JOIN) => expect(bag((await connected.db.query(sql)).rows)).toEqual(bag(wanted));
  const story = async () => (await connected.rows(`EXPLAIN ANALYZE ${JOIN}`)).join('\n');
  return { ...connected, wanted, counts, check, story };
}

describe.each([
  ['a key', {}],
  ['a key and a total', { total: true }],
  ['no key', { table: { key: undefined } }],
])('with %s', (_, variant) => {
  test.each([
    [8, 20, 1500],
    [5000, 300, 5400],
  ])('%i keys take at most %i requests and %i ms', async (keys, requests, ms) => {
    const api = await setUp({ keys, ...variant });
    await api.check();
    expect(api.counts().requests).toBeLessThanOrEqual(requests);
    expect(api.elapsed()).toBeLessThanOrEqual(ms);
  });

  test.each([
    [1, 60],
    [30, 60],
    [100, 60],
    [300, 60],
    [100, 1],
    [100, 5],
    [300, 400],
  ])('%i keys against %i pages take at most about twice the better method', async (keys, pages) => {
    const api = await setUp({ keys, pages, ...variant });
    await api.check();
    expect(api.elapsed()).toBeLessThanOrEqual(delay * (2.5 * Math.min(pages, Math.ceil(keys / 4)) + 1));
    expect(api.counts().requests).toBeLessThanOrEqual(4 * Math.min(pages, keys) + 4);
  });
});

test('constants compete with the scan too', async () => {
  const few = await setUp({ keys: 2 });
  await few.check(`SELECT id, name FROM users WHERE id IN (${few.wanted.map(({ id }) => id).join()})`);
  expect(few.counts()).toMatchObject({ lookUps: 2, pages: 0 });
  const many = await setUp({ keys: 90, pages: 1 });
  await many.check(`SELECT id, name FROM users WHERE id IN (${many.wanted.map(({ id }) => id).join()})`);
  expect(many.counts().requests).toBeLessThan(5);
});

test('a batch look-up beats both the scan and single look-ups', async () => {
  const batched = { api: 'api', path: '/users', params: { ids: '{id}' }, batch: 100, data_selector: 'data' };
  const api = await setUp({ keys: 1000, table: { access: [SCAN, LOOK_UP, batched] } });
  await api.check();
  expect(api.counts().lookUps).toBe(0);
  expect(api.counts().requests).toBeLessThan(20);
});

test('a rate limit or a short quota is left to the scan', async () => {
  const limited = await setUp({ keys: 100, pages: 10, api: { rate_limit: '2/s', concurrency: 16 } });
  await limited.check();
  expect(limited.counts().requests).toBeLessThanOrEqual(13);

  let left = 70;
  const twist = () => ({ headers: { 'x-ratelimit-remaining': String(--left), 'x-ratelimit-reset': '3600' } });
  const short = await setUp({ keys: 100, pages: 50, twist, api: { concurrency: 16 } });
  await short.check();
  expect(left).toBeGreaterThanOrEqual(0);
});

describe.each([
  ['a key', {}],
  ['no key', { key: undefined }],
])('with %s, the other method takes over from', (_, table) => {
  test.each([
    ['a look-up that fails', 5, (method) => method === 'look-up' && { status: 400 }, 'failover'],
    ['look-ups that hang', 2, (method) => method === 'look-up' && { delay: Infinity }, 'cancel'],
    ['a scan that fails', 40, (method, page) => method === 'scan' && page === 2 && { status: 400 }, 'failover'],
    ['a scan that hangs', 40, (method, page) => method === 'scan' && page === 2 && { delay: Infinity }, 'cancel'],
  ])('%s', async (__, keys, twist, rule) => {
    const api = await setUp({ keys, twist, table });
    await api.check();
    expect(api.elapsed()).toBeLessThan(5000);
    expect(await api.story()).toContain(`Rule ${rule}`);
  });

  test('neither, if both fail', async () => {
    const api = await setUp({ keys: 40, table, twist: (_method, n) => n > 1 && { status: 400 } });
    expect(await api.error(JOIN)).toMatchObject({ source: 'users', message: expect.stringContaining('400') });
    const { status, rows } = await api.db.query(JOIN, [], { allowIncomplete: true });
    expect([status, bag(rows)]).toEqual(['incomplete', bag(api.wanted.filter(({ id }) => id <= 200))]);
  });
});

test.each([
  [4, 4],
  [6, 4],
  [3, 1],
])('%i look-ups that hang give up their %i connections to the scan', async (keys, concurrency) => {
  const api = await setUp({
    keys,
    api: { concurrency },
    twist: (method) => method === 'look-up' && { delay: Infinity },
  });
  await api.check();
  expect(api.elapsed()).toBeLessThan(15_000);
});

test('look-ups that are merely slow are tried again, against a long scan', async () => {
  const api = await setUp({ keys: 4, pages: 600, twist: (method) => method === 'look-up' && { delay: 1500 } });
  await api.check();
  expect(api.elapsed()).toBeLessThan(8000);
});

test.each([20, 40])('a quota that only just lasts for %i look-ups is not spent on the scan', async (keys) => {
  let left = keys + 5;
  const twist = () =>
    left-- > 0 ? { headers: { 'x-ratelimit-remaining': String(left), 'x-ratelimit-reset': '3600' } } : { status: 400 };
  await (await setUp({ keys, twist })).check();
});

test('a key that no path can hold is found by the scan', async () => {
  const users = ['', '.', 'a'].map((id) => ({ id }));
  const server = ({ pathname }) => json(pathname === '/users' ? { data: users } : { id: 'a' });
  const api = await rig(server, { tables: { users: { key: ['id'], access: [SCAN, LOOK_UP] } } });
  api.db.register('wanted', users);
  expect(await api.rows('SELECT id FROM wanted JOIN users USING (id) ORDER BY 1')).toEqual([[''], ['.'], ['a']]);
});

test.each([8, 300, 5000])(
  'a late type re-plans a stream of %i keys without repeating a row or a request',
  async (keys) => {
    for (const table of [{}, { key: undefined }]) {
      const users = items(6000).map((user) => ({ ...user, note: user.id % 7 === 0 && user.id > 2000 ? 'late' : null }));
      const api = await setUp({ keys, users, table });
      expect(bag(await all(api.db.stream('SELECT id, name, note FROM wanted JOIN users USING (id)')))).toEqual(
        bag(api.wanted),
      );
      expect(new Set(api.paths()).size).toBe(api.paths().length);
    }
  },
);

test.each([[[SCAN, LOOK_UP]], [[LOOK_UP]]])(
  "a name in a subquery is its own table's before any record has shown it",
  async (access) => {
    const users = [
      { id: 1, status: 'active' },
      { id: 2, status: 'banned' },
    ];
    const server = ({ pathname }) => json(users[pathname.split('/')[2] - 1] ?? { data: users });
    const api = await rig(server, { tables: { users: { key: ['id'], access } } });
    api.db.register(
      'orders',
      users.map(({ id }) => ({ buyer: id, status: 'paid', total: 10 * id })),
    );
    for (const test of [
      "buyer IN (SELECT id FROM users WHERE status = 'active')",
      "NOT EXISTS (SELECT FROM users WHERE id = buyer AND status = 'banned')",
      'EXISTS (SELECT FROM users WHERE id = buyer AND total = 10)',
    ])
      expect(await api.rows(`SELECT buyer FROM orders WHERE ${test}`)).toEqual([[1]]);
  },
);

test('a table that no key matches still has its columns, and no others', async () => {
  const api = await setUp({ keys: 0 });
  const from = 'FROM (VALUES (-1)) AS v (n) LEFT JOIN users ON id = n';
  const padded = [{ n: -1, id: null, name: null }];
  expect((await api.db.query(`SELECT * ${from}`)).rows).toEqual(padded);
  expect(await all(api.db.stream(`SELECT * ${from}`))).toEqual(padded);
  await expect(api.db.query(`SELECT nmae ${from}`)).rejects.toMatchObject({ code: '42703' });
});

test('a column that only unwanted records have is still a column', async () => {
  const users = items(1000).map((user) => (user.id === 950 ? { ...user, rare: 1 } : user));
  const api = await setUp({ keys: 2, users });
  expect(await api.rows('SELECT rare FROM wanted JOIN users USING (id)')).toEqual([[null], [null]]);
});

test('EXPLAIN ANALYZE gives the requests of each method, and the rules with their reasons', async () => {
  const story = await (await setUp({ keys: 5000 })).story();
  expect(story).toMatch(/Scan or look up users by users.id in keys #\d/);
  expect(story).toMatch(
    /by api \/users\/\{id\}: [\d,]+ bytes, \d+ requests?\n {2}by api \/users: [\d,]+ bytes, 60 requests/,
  );
  expect(story).toMatch(/Rule prefer scan at \d+ ms: users: looking up [\d,]+ keys.* would take about [\d,]+ ms/);
});

test('with fixed routing, the scan is used alone', async () => {
  const api = await setUp({ keys: 8, session: { settings: { routing: 'fixed' } } });
  await api.check();
  expect(api.counts()).toMatchObject({ lookUps: 0, pages: 60 });
});
