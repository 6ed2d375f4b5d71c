/** Overlapping sources as one table. */
import { describe, expect, test } from 'vitest';
import { parseCatalog } from '../../src/catalog/catalog.ts';
import type { Part, Table } from '../../src/catalog/schema.ts';
import type { FakeHandler, FakeRoute } from '../rig/host.ts';
import { network, streamed } from './support.ts';

const [A, B] = ['https://a.test/t.csv', 'https://b.test/t.json'];
const CSV = 'isbn,stars\n1,5\n2,1\n';
const JSON_ROWS = '[{"isbn":2,"stars":4,"by":"b"},{"isbn":3,"stars":3,"by":"b"}]';
const MERGED = [
  { isbn: 1, stars: 5, by: null },
  { isbn: 2, stars: 1, by: null },
  { isbn: 3, stars: 3, by: 'b' },
];

type Served = string | FakeRoute | FakeHandler;

function union(a: Served, b: Served, table: Partial<Table> = {}, [first, second]: Partial<Part>[] = []) {
  const parts = [
    { url: A, ...first },
    { url: B, ...second },
  ];
  return network({ [A]: a, [B]: b }, { tables: { t: { union: parts, ...table } } });
}

const after = (delay: number, body: string): FakeRoute => ({ delay, body, maxDelay: 0 });
const pausing = (ms: number): FakeRoute => ({ body: [{ bytes: 'isbn,stars\n1,5\n' }, { bytes: '2,1\n', delay: ms }] });

describe('with a key', () => {
  const key = 'isbn';

  test.each([
    [0, 2000],
    [2000, 0],
    [2000, 2000],
  ])('the earlier entry wins, whether they come after %d and %d ms', async (a, b) => {
    const net = await union(after(a, CSV), after(b, JSON_ROWS), { key });
    expect(await streamed(net, 'SELECT * FROM t')).toEqual(MERGED);
    expect(net.elapsed()).toBeLessThan(2100);
  });

  test('no snapshot shows a row that is to lose', async () => {
    const { db } = await union(pausing(3000), JSON_ROWS, { key });
    const seen = [];
    for await (const { rows } of db.refine('SELECT stars FROM t WHERE isbn = 2')) seen.push(...rows);
    expect(new Set(seen.map(({ stars }) => stars))).toEqual(new Set([1]));
  });

  test('a key with a NULL is merged with none, and a repeat within an entry is', async () => {
    const { rows } = await union('isbn,stars\n,1\n,2\n1,3\n1,4\n', '[{"isbn":null,"stars":5}]', { key });
    expect(await rows('SELECT stars FROM t')).toEqual([[1], [2], [3], [5]]);
  });

  test('only a filter on the key goes to an API, so that no loser stands in for a winner', async () => {
    const api: FakeHandler = ({ url }) => {
      const wanted = [...new URL(url).searchParams];
      const rows: Record<string, unknown>[] = MERGED.slice(0, 2);
      return JSON.stringify(rows.filter((row) => wanted.every(([name, value]) => String(row[name]) === value)));
    };
    const parts = [{ api: 'api', path: '/t', filters: { isbn: 'isbn', stars: 'stars' } }, { url: B }];
    const tables = { t: { key, columns: { isbn: 'bigint', stars: 'bigint' }, union: parts } };
    const { rows, paths } = await network({ 'https://api.test/t': api, [B]: JSON_ROWS }, { tables });
    expect(await rows('SELECT isbn FROM t WHERE stars = 4')).toEqual([]);
    expect(await rows('SELECT stars FROM t WHERE isbn = 2')).toEqual([[1]]);
    expect(paths().filter((path) => path.startsWith('/t'))).toEqual(['/t', '/t?isbn=2']);
  });

  test('an entry without the key is an error', async () => {
    const { error } = await union('ISBN13,stars\n1,1\n', JSON_ROWS, { key });
    expect((await error('SELECT * FROM t')).message).toBe(`t: ${A}: it has no column "isbn"`);
  });
});

describe('without a key', () => {
  test('every row counts, and comes without waiting for a slow entry', async () => {
    const { db, elapsed } = await union(after(5000, CSV), after(0, JSON_ROWS));
    const arrivals = [];
    for await (const { isbn } of db.stream('SELECT isbn FROM t')) arrivals.push([isbn, Math.floor(elapsed() / 1000)]);
    expect(arrivals.join(' ')).toBe('2,0 3,0 1,5 2,5');
  });

  test.each([0, 2000])('a number keeps its spelling where another entry has text, after %d ms', async (ms) => {
    const { rows } = await union('v\n1.50\n', after(ms, '[{"v":"n/a"}]'));
    expect(await rows('SELECT v FROM t ORDER BY 1')).toEqual([['1.50'], ['n/a']]);
  });

  test('a column that one entry shows late is not taken for NULL there', async () => {
    const late = { body: [{ bytes: '[{"isbn":2},' }, { bytes: '{"isbn":3,"stars":2}]', delay: 1000 }] };
    expect(await streamed(await union(CSV, late), 'SELECT sum(stars) AS n FROM t')).toEqual([{ n: 8 }]);
  });

  test('a declared column may be missing from a file', async () => {
    const { rows } = await union(CSV, JSON_ROWS, { columns: { by: 'text', stars: 'text' } });
    expect(await rows('SELECT max("by"), max(stars) FROM t')).toEqual([['b', '5']]);
  });
});

describe('an entry that fails', () => {
  test('is an error that names it, unless an incomplete answer is allowed', async () => {
    const { db, error } = await union({ status: 404 }, JSON_ROWS);
    expect((await error('SELECT * FROM t')).message).toBe(`t: ${A}: the server answered 404 Not Found`);
    const answer = await db.query('SELECT count(*) AS n FROM t', [], { allowIncomplete: true });
    expect(answer).toMatchObject({ status: 'incomplete', rows: [{ n: 2 }] });
  });

  test.each([undefined, 'isbn'])('leaves an incomplete answer if it is optional, with the key %s', async (key) => {
    const { db, rows, error } = await union(CSV, { status: 404 }, { key }, [{}, { optional: true }]);
    expect(await db.query('SELECT isbn FROM t')).toMatchObject({
      status: 'incomplete',
      rows: [{ isbn: 1 }, { isbn: 2 }],
      sources: [{ error: expect.stringContaining(B) }],
    });
    expect((await rows('EXPLAIN ANALYZE SELECT * FROM t')).join()).toMatch(/entry lost .*b\.test.*404/);
    expect((await error('CREATE TABLE copy AS SELECT * FROM t')).message).toContain(B);
  });
});

describe.each([undefined, 'isbn'])('a fallback, with the key %s,', (key) => {
  const parts = [{ optional: true }, { fallback_after: '2s' }];

  test.each<[string, Served, number | undefined]>([
    ['is not asked if the entry above pauses only briefly', pausing(1500), undefined],
    ['is started when it stalls', pausing(2900), 2],
    ['is started when it is slow to answer', after(2900, CSV), 2],
    ['is started when it fails', { status: 404 }, 0],
  ])('%s', async (name, first, second) => {
    const { db, host } = await union(first, JSON_ROWS, { key }, parts);
    const { status, rows } = await db.query('SELECT DISTINCT isbn FROM t ORDER BY 1', [], { allowIncomplete: true });
    const asked = host.requests.find(({ url }) => url === B);
    expect(asked && Math.floor((asked.at - host.requests[0].at) / 1000)).toBe(second);
    expect(rows.map(({ isbn }) => isbn)).toEqual(second === 0 ? [2, 3] : second === 2 ? [1, 2, 3] : [1, 2]);
    expect(status).toBe(name.endsWith('fails') ? 'incomplete' : 'final');
  });
});

test.each([
  ['{ access: [{ url: a.csv, optional: true }] }', 'optional is only for an entry of a union'],
  ['{ union: [{ url: a.csv, fallback_after: 2s }] }', 'needs an entry above it'],
  ['{ union: [{ url: a.csv }, { url: b.csv, fallback_after: soon }] }', 'must be a duration'],
  ['{ union: [{ url: a.csv }, { url: b.csv, fallback_after: 2 }] }', 'must be a duration'],
  ['{ union: [{ url: a.csv }], access: [{ url: b.csv }] }', 'must be a look-up'],
  ['{ union: [{ api: x, path: "/{id}" }] }', 'is a look-up'],
  ['{ key: id }', 'access is missing'],
])('the table %s is refused', async (table, message) => {
  const text = `apis: { x: { base_url: "https://x.test" } }\ntables: { t: ${table} }`;
  await expect(parseCatalog(text, 'c.yaml', { environment: {} })).rejects.toThrow(message);
});

test('a column that only a lost optional entry has is NULL, in an incomplete answer', async () => {
  const { db } = await union(CSV, { status: 403 }, {}, [{}, { optional: true }]);
  expect(await db.query('SELECT DISTINCT "by" FROM t')).toMatchObject({ status: 'incomplete', rows: [{ by: null }] });
});
