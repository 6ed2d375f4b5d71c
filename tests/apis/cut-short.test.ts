/** Responses under status 200 that are not the whole answer. */
import { expect, test } from 'vitest';
import type { Endpoint } from '../../src/catalog/schema.ts';
import { ids, items, json, linked, NOT_FOUND, numberIn, rig, table, type Rig, type Server } from './rig.ts';

const TEN = items(10);
const OFFSET: Partial<Endpoint> = { paginator: { type: 'offset', limit: 10 } };
const PAGES: Partial<Endpoint> = { paginator: { type: 'page_number', page: 1 } };

function open(server: Server, endpoint: Partial<Endpoint> = {}): Promise<Rig> {
  return rig(server, { tables: { t: table('/t', endpoint) } });
}

test.each<[string, Server, Partial<Endpoint>, string]>([
  [
    'an object after a bare array',
    (url, request) => (url.search === '' ? linked(items(30), 10)(url, request) : json({ message: 'busy' })),
    {},
    'not a list',
  ],
  [
    'a flag beside a nested list',
    () => json({ data: { repo: { nodes: TEN, pageInfo: { hasNextPage: true } } } }),
    { data_selector: 'data.repo.nodes' },
    'more records',
  ],
  ['isLast', () => json({ isLast: false, values: TEN }), {}, 'more records'],
  ['X-Total-Count', () => json(TEN, { headers: { 'x-total-count': '95' } }), {}, '10 of 95'],
  ['Content-Range', () => json(TEN, { headers: { 'content-range': '0-9/95' } }), {}, '10 of 95'],
  ['X-Next-Page', () => json(TEN, { headers: { 'x-next-page': '2' } }), {}, 'next page'],
  ['incomplete_results', () => json({ incomplete_results: true, items: TEN }), {}, 'incomplete'],
  ['errors beside data', () => json({ data: TEN, errors: [{ message: 'timed out' }] }), {}, 'timed out'],
  [
    'an empty page that is not ok',
    (url) => json(numberIn(url, 'offset') === 0 ? { data: TEN } : { data: [], ok: false, message: 'busy' }),
    OFFSET,
    'busy',
  ],
  [
    'pages thinned after the offset',
    (url) => {
      const from = numberIn(url, 'offset');
      return json(items(30).filter(({ id }) => id > from && id <= from + 10 && id % 5 !== 0));
    },
    OFFSET,
    'repeats records',
  ],
])('%s is an error', async (_, server, endpoint, message) => {
  const api = await open(server, endpoint);
  expect((await api.error('SELECT id FROM t')).message).toContain(message);
});

test.each<[string, Server]>([
  ['a 404', (url) => (numberIn(url, 'page') === 1 ? json({ count: 10, results: TEN }) : NOT_FOUND)],
  ['a 400', (url) => json(TEN, numberIn(url, 'page') === 1 ? { headers: { 'x-wp-total': '10' } } : { status: 400 })],
])('one page that meets its total is whole, though the next would be %s', async (_, server) => {
  const api = await open(server, PAGES);
  expect(await api.rows('SELECT id FROM t')).toEqual(ids(10));
});

test('to a look-up, a GraphQL error means no row only if it says so', async () => {
  const api = await open(
    (url) => json({ data: { user: null }, errors: [{ type: numberIn(url, 'id') === 1 ? 'NOT_FOUND' : 'LIMITED' }] }),
    { params: { id: '{id}' }, data_selector: 'data.user' },
  );
  expect(await api.rows('SELECT id FROM t WHERE id = 1')).toEqual([]);
  expect((await api.error('SELECT id FROM t WHERE id = 2')).message).toContain('LIMITED');
});

test.each(['id IN (1, 2, NULL)', "(name = 'item 1' AND id = 1) OR (name = 'other' AND id = 2)"])(
  '%s gives keys, and a null in their batch is no row',
  async (condition) => {
    const api = await open(() => json([...items(1), null]), { params: { ids: '{id}' }, batch: 10 });
    expect(await api.rows(`SELECT id FROM t WHERE ${condition}`)).toEqual(ids(1));
    expect(api.paths()).toEqual(['/t?ids=1%2C2']);
  },
);

test('CSV pages are not held to a total in the headers', async () => {
  const api = await open((url) =>
    url.search === ''
      ? json('id\n1\n2\n', { headers: { link: '<?page=2>; rel="next"', 'x-total-count': '3' } })
      : json('id\n3\n'),
  );
  expect(await api.rows("SELECT id FROM read_csv('https://api.test/t')")).toEqual(ids(3));
});

test.each<[string, Server, string]>([
  ['X-Total-Count', () => json(TEN, { headers: { 'x-total-count': '95' } }), '10 of 95'],
  ['X-Next-Page', () => json(TEN, { headers: { 'x-next-page': '2' } }), 'next page'],
  ['incomplete_results', () => json({ total_count: 10, incomplete_results: true, items: TEN }), 'incomplete'],
  ['a lasting 202', () => json([], { status: 202 }), '202'],
  [
    'a 204 behind a link',
    (url, request) => (url.search === '' ? linked(items(30), 10)(url, request) : { status: 204 }),
    '204',
  ],
])('%s is an error, with a catalog or without', async (_, server, message) => {
  const api = await open(server);
  expect((await api.error('SELECT id FROM t')).message).toContain(message);
  expect((await api.error("SELECT id FROM 'https://api.test/t'")).message).toContain(message);
});

test('a 202 is asked again until the answer is ready', async () => {
  let asked = 0;
  const api = await open(() =>
    ++asked < 3 ? json({}, { status: 202 }) : json(TEN, { headers: { 'x-next-page': '' } }),
  );
  expect(await api.rows("SELECT id FROM 'https://api.test/t'")).toEqual(ids(10));
});

test('X-Next-Page on CSV is an error', async () => {
  const api = await open(() => json('id\n1\n', { headers: { 'x-next-page': '2' } }));
  expect((await api.error("SELECT id FROM read_csv('https://api.test/t')")).message).toContain('next page');
});
