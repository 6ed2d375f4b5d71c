import { inspect } from 'node:util';
import { expect, test } from 'vitest';
import type { Auth } from '../../src/catalog/schema.ts';
import type { FakeRequest } from '../rig/host.ts';
import { handler, ids, items, json, numberIn, rig, table, type Server } from './rig.ts';

const SECRET = 'hunter2/+&"x';
const environment = { SECRET };
const OAUTH = {
  type: 'oauth2_client_credentials',
  access_token_url: 'https://login.test/token',
  client_id: 'me',
  client_secret: '${SECRET}',
} as const;
const login = { 'https://login.test': handler(() => json({ access_token: 'hunter2-access' })) };

const KINDS: [string, Auth, string][] = [
  ['bearer', { type: 'bearer', token: '${SECRET}' }, `Bearer ${SECRET}`],
  ['api_key in a header', { type: 'api_key', name: 'X-Key', api_key: SECRET }, SECRET],
  ['api_key in the query', { type: 'api_key', name: 'key', api_key: SECRET, location: 'query' }, SECRET],
  [
    'http_basic',
    { type: 'http_basic', username: 'é', password: SECRET },
    `Basic ${Buffer.from(`é:${SECRET}`).toString('base64')}`,
  ],
  ['oauth2_client_credentials', OAUTH, 'Bearer hunter2-access'],
];

function credentialOf({ headers, url }: FakeRequest): string | null {
  return headers.authorization ?? headers['x-key'] ?? new URL(url).searchParams.get('key');
}

test.each(KINDS)('%s goes with every page, but not to another origin', async (_, auth, sent) => {
  const api = await rig(
    (url) => json({ data: items(1), next: url.pathname === '/t' ? '/2' : 'https://other.test/3' }),
    {
      api: { auth, headers: { 'X-Tenant': 'ours' } },
      tables: { t: table('/t') },
      routes: { ...login, 'https://other.test': handler(() => json({ data: items(1) })) },
      environment,
    },
  );
  expect(await api.rows('SELECT count(*) FROM t')).toEqual([[3]]);
  const pages = api.host.requests.slice(-3);
  expect(pages.map(credentialOf)).toEqual([sent, sent, null]);
  expect(pages.map(({ headers }) => headers['x-tenant'])).toEqual(['ours', 'ours', undefined]);
});

test.each(KINDS)('%s is in no error, plan or snapshot, though the server echoes it', async (_, auth, sent) => {
  const echoes: Server[] = [
    (_url, request) => json({ message: `bad ${credentialOf(request)} for ${request.url}` }, { status: 401 }),
    (_url, request) => json({ error: `${'x'.repeat(440)} ${credentialOf(request)}` }),
    (_url, request) => json({ data: [{ id: credentialOf(request) }] }),
    (_url, request) => json({ data: [{ id: `${'x'.repeat(66)}${credentialOf(request)}` }] }),
    (_url, request) => json('', { status: 302, headers: { location: request.url } }),
  ];
  for (const echo of [...echoes, (): ReturnType<Server> => json(items(1))]) {
    const tables = { t: table('/t', {}, { columns: { id: 'bigint' } }) };
    const api = await rig(echo, { api: { auth }, tables, routes: login, environment });
    const shown: unknown[] = [];
    try {
      for await (const snapshot of api.db.refine('SELECT id FROM t')) shown.push(snapshot);
      shown.push(await api.rows('EXPLAIN ANALYZE SELECT id FROM t'));
    } catch (error) {
      shown.push(error);
    }
    expect(shown.at(-1) instanceof Error).toBe(echoes.includes(echo));
    expect(inspect(shown, { depth: 9 })).not.toMatch(new RegExp(`hunter|${sent.split(' ').at(-1)?.slice(0, 6)}`));
  }
});

test('a token that expires during a back-off is renewed once for all waiting pages', async () => {
  let [issued, expired] = [0, false];
  const api = await rig(
    (url, { headers }) => {
      const from = numberIn(url, 'offset');
      if (from > 0 && !expired) {
        expired = true;
        return json('', { status: 429, headers: { 'retry-after': '2' } });
      }
      if (expired && headers.authorization === 'Bearer token-1') return json('', { status: 401 });
      return json({ total: 100, data: items(100).slice(from, from + 10) });
    },
    {
      api: { auth: { ...OAUTH, access_token_request_data: { scope: 'read' } } },
      tables: { t: table('/t', { paginator: { type: 'offset', limit: 10 } }) },
      routes: { 'https://login.test': handler(() => json({ access_token: `token-${++issued}`, expires_in: 60 })) },
      environment,
    },
  );
  expect(await api.rows('SELECT id FROM t')).toEqual(ids(100));
  expect(issued).toBe(2);
  expect(Object.fromEntries(new URLSearchParams(api.host.requests[0].body))).toEqual({
    grant_type: 'client_credentials',
    client_id: 'me',
    client_secret: SECRET,
    scope: 'read',
  });

  await api.rows('SELECT id FROM t');
  expect(issued).toBe(2);
  await api.host.clock.sleep(60_000);
  await api.rows('SELECT id FROM t');
  expect(issued).toBe(3);
});

test('a password in base_url is refused, and not shown', async () => {
  const api = await rig(() => json([]), {
    api: { base_url: 'https://me:hunter2@api.test' },
    tables: { t: table('/t') },
  });
  const error = await api.error('SELECT 1 FROM t');
  expect(error.hint).toContain('http_basic');
  expect(inspect(error)).not.toContain('hunter');
});

test('a refused client says what to check', async () => {
  const routes = { 'https://login.test': handler((_, { body }) => json({ error: body }, { status: 400 })) };
  const api = await rig(() => json([]), { api: { auth: OAUTH }, tables: { t: table('/t') }, routes, environment });
  const error = await api.error('SELECT 1 FROM t');
  expect(error.message).toContain('t: no access token could be had');
  expect(inspect(error)).not.toContain('hunter');
});

test('one source of three that refuses fails the query, or on request leaves it incomplete', async () => {
  const api = await rig((url) => (url.pathname === '/b' ? json('', { status: 401 }) : json(items(2))), {
    tables: { a: table('/a'), b: table('/b'), c: table('/c') },
  });
  const sql =
    'SELECT count(*) AS n FROM (SELECT id FROM a UNION ALL SELECT id FROM b UNION ALL SELECT id FROM c) AS every';
  expect(await api.error(sql)).toMatchObject({ source: 'b', message: expect.stringContaining('401') });
  let last;
  for await (last of api.db.refine(sql, [], { allowIncomplete: true }));
  expect(last).toMatchObject({ status: 'incomplete', rows: [{ n: 4 }] });
  expect(last?.sources.map(({ state }) => state)).toEqual(['done', 'failed', 'done']);
});
