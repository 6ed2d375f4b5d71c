import { describe, expect, test } from 'vitest';
import type { Endpoint } from '../../src/catalog/schema.ts';
import { seededRandom } from '../rig/host.ts';
import { ids, items, json, linked, NOT_FOUND, numberIn, rig, table, type Rig, type Server } from './rig.ts';

function segment(url: URL, index: number): string {
  return decodeURIComponent(url.pathname.split('/')[index]);
}

/** `/users/{id}`, where every tenth is missing. */
const users: Server = (url) => {
  const id = Number(segment(url, 2));
  return id % 10 === 0 ? NOT_FOUND : json({ id, name: `user ${id}`, items: [1, 2] });
};

const USERS = { tables: { users: table('/users/{id}') } };

test('each key is fetched once, at a pace that the server bears', async () => {
  const served: number[] = [];
  const api = await rig((url, request) => {
    if (served.filter((at) => at > request.at - 100).length >= 5)
      return json({ message: 'You have exceeded a secondary rate limit' }, { status: 403 });
    served.push(request.at);
    return users(url, request);
  }, USERS);
  const sql = 'SELECT count(*), count(u.name) FROM generate_series(0, 249) g(n) LEFT JOIN users u ON u.id = n % 50';
  expect(await api.rows(sql)).toEqual([[250, 225]]);
  expect(served).toHaveLength(50);
});

test('a table that the query does not use is not asked', async () => {
  const api = await rig(users, {
    tables: { users: table('/users/{id}', {}, { key: ['id'] }), other: table('/other') },
  });
  expect(await api.rows('SELECT name FROM users WHERE id = 3')).toEqual([['user 3']]);
  expect(api.paths()).toEqual(['/users/3']);
});

describe('an endpoint that needs a parameter', () => {
  const open = async (): Promise<Rig> => {
    const server: Server = ({ searchParams }) => {
      const zone = searchParams.get('zone');
      return zone === null
        ? json('', { status: 400 })
        : json({ items: zone === 'c' ? [] : [{ host: `${zone}1` }, { host: `${zone}2` }] });
    };
    const api = await rig(server, { tables: { hosts: table('/hosts', { params: { zone: '{zone}' } }) } });
    api.db.register(
      'zones',
      ['a', 'b', 'c', null, 'a'].map((name) => ({ name })),
    );
    return api;
  };

  test.each([
    ['SELECT count(host) FROM zones z JOIN hosts h ON h.zone = z.name', 6],
    ['SELECT count(host) FROM hosts h JOIN zones z ON h.zone = z.name', 6],
    ["SELECT count(host) FROM hosts WHERE zone IN ('a', 'b', 'c')", 4],
    ['SELECT count(host) FROM hosts WHERE zone IN (SELECT name FROM zones)', 4],
    ['SELECT count(*) FROM zones z WHERE EXISTS (SELECT 1 FROM hosts h WHERE h.zone = z.name)', 3],
    ['SELECT count(*) FROM zones z WHERE NOT EXISTS (SELECT 1 FROM hosts h WHERE h.zone = z.name)', 2],
    ["SELECT count(*) FROM zones z JOIN hosts h ON h.zone = z.name WHERE h.host = 'a2'", 2],
    ["SELECT count(*) FROM zones z JOIN hosts h ON h.zone = z.name WHERE z.name = 'c' OR host = 'a2'", 2],
    ["SELECT count(*) FROM zones z JOIN hosts h ON h.zone = z.name WHERE h.host LIKE 'a%'", 4],
  ])('is given it by %s', async (sql, count) => {
    const api = await open();
    expect(await api.rows(sql)).toEqual([[count]]);
    expect(api.paths().toSorted()).toEqual(['/hosts?zone=a', '/hosts?zone=b', '/hosts?zone=c']);
  });

  test('is a planning error if nothing gives it', async () => {
    const api = await open();
    expect((await api.error('SELECT * FROM hosts')).message).toMatch(/hosts.*zone/s);
    expect(api.paths()).toEqual([]);
  });
});

test.each([
  ["SELECT id FROM users WHERE id = 3 AND name = 'user 3'", [[3]]],
  ['SELECT * FROM users WHERE id = 3', [[3, 'user 3', [1, 2]]]],
  ["SELECT name FROM users WHERE id = '3'", [['user 3']]],
  ['SELECT upper(name), id + 1, items->>0 FROM users WHERE id = 3', [['USER 3', 4, '1']]],
  ['SELECT x FROM users, unnest(items) AS e(x) WHERE id = 3', [[1], [2]]],
  ['SELECT name, count(*) FROM users WHERE id = 3 GROUP BY name', [['user 3', 1]]],
  ['SELECT b.name FROM users a JOIN users b ON b.id = (a.items->>1)::bigint WHERE a.id = 3', [['user 2']]],
  ['SELECT name FROM users WHERE id = 10', []],
  ['SELECT u.name FROM generate_series(1, 0) g(n) JOIN users u ON u.id = n', []],
  ['SELECT n, u.name FROM generate_series(10, 10) g(n) LEFT JOIN users u ON u.id = n', [[10, null]]],
])('columns need no declaration in %s', async (sql, rows) => {
  expect(await (await rig(users, USERS)).rows(sql)).toEqual(rows);
});

test('a field within an undeclared column is reached', async () => {
  const api = await rig(() => json({ data: { id: 3, address: { city: 'Oslo' } } }), USERS);
  expect(await api.rows('SELECT u.address.city FROM users u WHERE id = 3')).toEqual([['Oslo']]);
});

test('a field within a column can be the key', async () => {
  const api = await rig(
    (url) => json(url.pathname === '/posts' ? [{ by: { login: 'ada' } }] : { login: segment(url, 2), age: 36 }),
    {
      tables: { posts: table('/posts'), people: table('/people/{login}') },
    },
  );
  expect(await api.rows('SELECT age FROM posts p JOIN people ON login = p.by.login')).toEqual([[36]]);
  expect(api.paths()).toEqual(['/posts', '/people/ada']);
});

describe('a list under its parent', () => {
  const notes: Server = (url, request) => {
    const item = Number(segment(url, 2));
    return item === 2 ? NOT_FOUND : linked(items(5 * item), 4)(url, request);
  };
  const SQL =
    'SELECT n, count(t.id) FROM (VALUES (1), (2), (3), (NULL)) v(n) LEFT JOIN notes t ON t.item_id = n GROUP BY 1 ORDER BY 1';

  test('is paged, gains its key from the request, and is empty on 404', async () => {
    const api = await rig(notes, { tables: { notes: table('/items/{item_id}/notes') } });
    expect(await api.rows(SQL)).toEqual([
      [1, 5],
      [2, 0],
      [3, 15],
      [null, 0],
    ]);
    expect(api.paths()).toHaveLength(2 + 1 + 4);
  });

  test('fails on a 404 past its first page', async () => {
    const server: Server = (url, request) => (url.search === '' ? notes(url, request) : NOT_FOUND);
    const api = await rig(server, { tables: { notes: table('/items/{item_id}/notes') } });
    expect((await api.error(SQL)).message).toContain('404');
  });

  test("says so if the placeholder is named like the records' own id", async () => {
    const api = await rig(notes, { tables: { notes: table('/items/{id}/notes') } });
    expect((await api.error('SELECT name FROM notes WHERE id = 1')).hint).toContain('{parent_id}');
  });
});

test('a server that ignores the key does not inflate a join', async () => {
  const api = await rig(() => json(items(5)), { tables: { t: table('/t', { params: { id: '{id}' } }) } });
  expect(await api.rows('SELECT t.id FROM generate_series(1, 3) g(n) JOIN t ON t.id = n ORDER BY 1')).toEqual(ids(3));
});

test("one record is not paged with the API's paginator", async () => {
  const api = await rig(users, { ...USERS, api: { paginator: { type: 'offset', limit: 10 } } });
  expect(await api.rows('SELECT name FROM users WHERE id = 3')).toEqual([['user 3']]);
  expect(api.paths()).toHaveLength(1);
});

test('a late type in one key fetches no key again', async () => {
  const api = await rig(
    (url) => json({ score: segment(url, 2) === '20' ? 0.5 : 1 }, { delay: Number(segment(url, 2)) }),
    USERS,
  );
  expect(await api.rows('SELECT sum(score) FROM generate_series(1, 20) g(n) JOIN users ON id = n')).toEqual([[19.5]]);
  expect(api.paths()).toHaveLength(20);
});

test('a table with a scan too answers a constant by look-up, be the scan a list or a file', async () => {
  for (const scan of [{ api: 'api', path: '/all' }, { url: 'users.csv' }]) {
    const api = await rig(
      (url, request) => (url.pathname === '/all' ? json([{ id: 3, name: 'user 3' }]) : users(url, request)),
      {
        tables: { users: { key: ['id'], access: [scan, { api: 'api', path: '/users/{id}' }] } },
        files: { 'users.csv': 'id,name\n3,user 3\n' },
      },
    );
    expect(await api.rows('SELECT name FROM users WHERE id = 3')).toEqual([['user 3']]);
    expect(api.paths()).not.toContain('/all');
    expect(await api.rows('SELECT name FROM users')).toEqual([['user 3']]);
  }
});

describe('batches', () => {
  const SQL = 'SELECT count(*), count(name) FROM generate_series(1, 250) g(n) LEFT JOIN t ON t.id = n';
  const found = (keys: unknown[]): unknown[] =>
    keys
      .map(Number)
      .filter((id) => id % 10 !== 0)
      .map((id) => ({ id, name: 'x' }))
      .toReversed();

  test.each<[string, Partial<Endpoint>, Server]>([
    ['joined', { params: { ids: '{id}' } }, (url) => json(found(url.searchParams.get('ids')?.split(',') ?? []))],
    ['repeated', { params: { id: ['{id}'] } }, (url) => json(found(url.searchParams.getAll('id')))],
    ['in the path', { path: '/t/{id}', separator: ';' }, (url) => json({ data: found(segment(url, 2).split(';')) })],
    [
      'in a body',
      { json: { ids: '{id}' } },
      (_, { body = '' }) => json(found((JSON.parse(body) as { ids: number[] }).ids)),
    ],
  ])('gather keys %s, and give each its rows', async (_, endpoint, server) => {
    const api = await rig(server, { tables: { t: table('/t', { batch: 100, ...endpoint }) } });
    expect(await api.rows(SQL)).toEqual([[250, 225]]);
    expect(api.paths()).toHaveLength(3);
  });

  const tables = { t: table('/t', { batch: 100, params: { ids: '{id}' } }) };

  test('lose no key to a 404 for another', async () => {
    const server: Server = (url) => {
      const keys = url.searchParams.get('ids')?.split(',') ?? [];
      return found(keys).length < keys.length ? NOT_FOUND : json(found(keys));
    };
    expect(await (await rig(server, { tables })).rows(SQL)).toEqual([[250, 225]]);
  });

  test('are split to keep URLs short', async () => {
    const api = await rig(() => json([]), { tables });
    await api.rows("SELECT 1 FROM generate_series(1, 100) g(n) JOIN t ON t.id = repeat('x', 100) || n");
    expect(api.paths().map(({ length }) => length < 4000)).toEqual([true, true, true, true]);
  });

  test('refuse records without the key, and keys that hold the separator', async () => {
    const api = await rig(() => json([{ name: 'x' }]), { tables });
    expect((await api.error(SQL)).message).toContain('a record has no "id"');
    expect((await api.error("SELECT 1 FROM t WHERE id = 'a,b'")).message).toContain('separates the keys');
  });
});

describe('awkward keys', () => {
  const KEYS = [
    '../admin',
    'a/../b',
    'a&b=c',
    'a#b',
    'a,b',
    'a/b',
    'a\\b',
    '%',
    '%2e%2e',
    'a?b',
    'a\r\nb',
    'a+b c',
    '"',
    '{id}',
    '$&',
    '${HOME}',
    'é',
    '...',
  ];
  const UNSAYABLE = ['', '.', '..'];
  const SQL = 'SELECT k FROM keys JOIN t ON t.id = k WHERE t.heard = k';

  async function heard(
    endpoint: Partial<Endpoint>,
    read: (url: URL, body: string) => unknown,
  ): Promise<[unknown[], Rig]> {
    const server: Server = (url, { body = '' }) => json({ id: read(url, body), heard: read(url, body) });
    const api = await rig(server, { tables: { t: table('/t', endpoint, { columns: { id: 'text', heard: 'text' } }) } });
    api.db.register(
      'keys',
      [...KEYS, ...UNSAYABLE].map((k) => ({ k })),
    );
    return [(await api.rows(SQL)).flat(), api];
  }

  test('stay one segment of a path, or match nothing', async () => {
    const [keys, api] = await heard({ path: '/t/{id}' }, (url) => segment(url, 2));
    expect(new Set(keys)).toEqual(new Set(KEYS));
    expect(api.paths().filter((path) => !/^\/t\/[^/?#]+$/.test(path))).toEqual([]);
    expect(api.paths()).toHaveLength(KEYS.length);
  });

  test.each([{ params: { id: '{id}' } }, { path: '/t?id={id}' }])('stay one parameter with %o', async (endpoint) => {
    const [keys, api] = await heard(endpoint, (url) => url.searchParams.get('id'));
    expect(new Set(keys)).toEqual(new Set([...KEYS, ...UNSAYABLE]));
    expect(api.paths().filter((path) => !/^\/t\?id=[^&#]*$/.test(path))).toEqual([]);
  });

  test('stay one string of a body', async () => {
    const [keys] = await heard({ json: { id: '{id}' } }, (_, body) => (JSON.parse(body) as { id: string }).id);
    expect(new Set(keys)).toEqual(new Set([...KEYS, ...UNSAYABLE]));
  });
});

describe('experiments', () => {
  /** When each row arrived. */
  async function arrivals(api: Rig, sql: string): Promise<number[]> {
    const times: number[] = [];
    for await (const _ of api.db.stream(sql)) times.push(api.elapsed());
    return times;
  }

  test('rows whose key has come do not wait behind those whose key has not', async () => {
    const t = table('/t/{id}', {}, { columns: { id: 'bigint', name: 'text' } });
    const api = await rig(() => json({ name: 'x' }), { api: { concurrency: 1 }, tables: { t } });
    const random = seededRandom(1);
    api.db.register(
      'r',
      items(1000)
        .map(({ id }) => ({ k: id % 250, order: random() }))
        .toSorted((a, b) => a.order - b.order),
    );
    const times = await arrivals(api, 'SELECT name FROM r JOIN t ON t.id = r.k');
    expect([times.length, api.paths().length]).toEqual([1000, 250]);
    expect(times.filter((ms) => ms <= 12_550)).toHaveLength(500);
    expect(times.at(-1)).toBeLessThan(25_100);
  });

  test('details are fetched while the pages that name them are still coming', async () => {
    const pages = linked(items(200), 10);
    const api = await rig(
      (url, request) => (url.pathname === '/list' ? pages(url, request) : json({ price: numberIn(url, 'id') })),
      {
        tables: { list: table('/list'), details: table('/detail', { params: { id: '{id}' } }) },
      },
    );
    const times = await arrivals(api, 'SELECT name, price FROM list JOIN details USING (id)');
    expect([times.length, api.paths().length]).toEqual([200, 220]);
    expect(times[0]).toBeLessThan(250);
    expect(times.at(-1)).toBeLessThan(2200);
  });
});
