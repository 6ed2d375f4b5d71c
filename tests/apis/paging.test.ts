import { describe, expect, test } from 'vitest';
import type { Endpoint } from '../../src/catalog/schema.ts';
import { handler, ids, items, json, linked, numberIn, rig, table, type Rig, type Server } from './rig.ts';

const IDS = 'SELECT id FROM t';

function open(server: Server, endpoint: Partial<Endpoint> = {}): Promise<Rig> {
  return rig(server, { tables: { t: table('/t', endpoint) } });
}

/** The page of ten at `from`, and where the next one is. */
function slice(all: readonly unknown[], from: number): { data: unknown[]; next: number | null } {
  return { data: all.slice(from, from + 10), next: from + 10 < all.length ? from + 10 : null };
}

function offsets(all: readonly unknown[], { cap = Infinity, total = true } = {}): Server {
  return (url) => {
    const from = numberIn(url, 'offset');
    const data = all.slice(from, from + Math.min(cap, numberIn(url, 'limit')));
    return json({ data, ...(total && { total: all.length }) }, { delay: 100 + ((from * 7) % 30) });
  };
}

function cursors(all: readonly unknown[]): Server {
  return (url) => {
    const [from, size] = [numberIn(url, 'cursor'), numberIn(url, 'size', 10)];
    return json({
      data: all.slice(from, from + size),
      cursors: { next: from + size < all.length ? String(from + size) : null },
    });
  };
}

const STYLES: Record<string, [Endpoint['paginator'], (all: unknown[]) => Server]> = {
  'auto, by header': [undefined, (all) => linked(all, 10)],
  'auto, by body': [
    undefined,
    (all) => (url) => {
      const { data, next } = slice(all, numberIn(url, 'from'));
      return json({ count: all.length, results: data, links: { next: next && { href: `/t?from=${next}` } } });
    },
  ],
  'auto, by a list of links': [
    undefined,
    (all) => (url) => {
      const { data, next } = slice(all, numberIn(url, 'from'));
      return json({
        features: data,
        links: [
          { rel: 'self', href: url },
          { rel: next ? 'next' : 'up', href: `?from=${next}` },
        ],
      });
    },
  ],
  header_link: ['header_link', (all) => linked(all, 10)],
  json_link: [
    { type: 'json_link', next_url_path: "['@more'].at" },
    (all) => (url) => {
      const { data, next } = slice(all, numberIn(url, 'from'));
      return json({ data, '@more': { at: next && `t?from=${next}` } });
    },
  ],
  cursor: [{ type: 'cursor' }, cursors],
  'cursor from the last record': [
    { type: 'cursor', cursor_path: 'data[-1].id', cursor_param: 'after' },
    (all) => (url) => json({ data: slice(all, numberIn(url, 'after')).data }),
  ],
  header_cursor: [
    { type: 'header_cursor', cursor_key: 'X-Next', cursor_param: 'c' },
    (all) => (url) => {
      const { data, next } = slice(all, numberIn(url, 'c'));
      return json(data, { headers: { 'x-next': String(next ?? '') } });
    },
  ],
  'offset with a total': [{ type: 'offset', limit: 10 }, (all) => offsets(all)],
  'offset without a total': [{ type: 'offset', limit: 10 }, (all) => offsets(all, { total: false })],
  'offset, with smaller pages than were asked for': [
    { type: 'offset', limit: 100 },
    (all) => offsets(all, { cap: 7, total: false }),
  ],
  'offset, with pages of uneven size': [
    { type: 'offset', limit: 10 },
    (all) => (url) =>
      json(all.slice(numberIn(url, 'offset'), numberIn(url, 'offset') + 10 - (numberIn(url, 'offset') % 7))),
  ],
  "offset, with a count that is only the page's": [
    { type: 'offset', limit: 10 },
    (all) => (url) => {
      const { data } = slice(all, numberIn(url, 'offset'));
      return json({ count: data.length, data });
    },
  ],
  page_number: [{ type: 'page_number' }, (all) => (url) => json(slice(all, 10 * numberIn(url, 'page')).data)],
  'page_number with a count of pages': [
    { type: 'page_number', base_page: 1, total_path: 'pages' },
    (all) => (url) =>
      json({ pages: Math.ceil(all.length / 10), data: slice(all, 10 * numberIn(url, 'page') - 10).data }),
  ],
  single_page: ['single_page', (all) => () => json({ things: all, total: 1e6 })],
};

describe.each(Object.entries(STYLES))('%s', (_, [paginator, server]) => {
  test.each([0, 1, 10, 11, 20, 235])('gives %i records in order, and asks for no page twice', async (count) => {
    const api = await open(server(items(count)), { paginator });
    expect(await api.rows(IDS)).toEqual(ids(count));
    expect(new Set(api.paths()).size).toBe(api.paths().length);
  });
});

describe('the end of a list', () => {
  const cursor = { type: 'cursor', cursor_path: 'next' } as const;

  test('a cursor repeated with has_more false ends it', async () => {
    const api = await open(
      (url) => json({ data: [{ id: url.search === '' ? 1 : 2 }], next: 'c', has_more: url.search === '' }),
      { paginator: cursor },
    );
    expect(await api.rows(IDS)).toEqual(ids(2));
  });

  test('a cursor repeated on an empty page ends it', async () => {
    const api = await open((url) => json({ data: url.search === '' ? items(2) : [], next: 'c' }), {
      paginator: cursor,
    });
    expect(await api.rows(IDS)).toEqual(ids(2));
  });

  test('a first cursor reaches the pages that a count below the total shows to be missing', async () => {
    const server: Server = (url) => {
      const { data, next } = slice(items(25), Number(url.searchParams.get('cursor')?.replace('*', '') ?? 0));
      return json({ meta: { count: 25 }, results: data, next: url.searchParams.has('cursor') ? next : null });
    };
    expect((await (await open(server, { paginator: cursor })).error(IDS)).message).toBe(
      't: the list ended after 10 of 25 records',
    );
    expect(await (await open(server, { paginator: { ...cursor, initial_cursor: '*' } })).rows(IDS)).toEqual(ids(25));
    expect(await (await open(server, { paginator: { ...cursor, total_path: null } })).rows(IDS)).toEqual(ids(10));
  });

  test.each([undefined, 'items'])('a null list is an empty page, with data_selector %s', async (selector) => {
    const api = await open(() => json({ items: null, next: null }), { data_selector: selector });
    expect(await api.rows('SELECT id, name FROM t')).toEqual([]);
  });

  test('an empty page with a cursor is not the end', async () => {
    const pages = [
      { data: null, next: 1 },
      { data: [], next: 2 },
      { data: items(2), next: null },
    ];
    const api = await open((url) => json(pages[numberIn(url, 'cursor')]), { paginator: cursor });
    expect(await api.rows(IDS)).toEqual(ids(2));
  });

  test.each<[string, Server, Partial<Endpoint>, string]>([
    [
      'an unexplained repeat of a cursor',
      () => json({ data: items(2), next: 'c' }),
      { paginator: cursor },
      'same cursor twice',
    ],
    ['a link to itself', () => json(items(2), { headers: { link: '</t>; rel=next' } }), {}, 'same next link twice'],
    ['an ignored offset', () => json(items(2)), { paginator: { type: 'offset', limit: 2 } }, 'same page twice'],
    ['has_more with no way on', () => json({ data: items(2), has_more: true }), {}, 'there are more records'],
    [
      'a cursor that nobody described',
      () => json({ data: items(2), meta: { next_cursor: 'c' } }),
      {},
      'names a next page',
    ],
    [
      'a misspelt cursor_path',
      () => json({ data: items(2), next_cursor: 'c' }),
      { paginator: cursor },
      'names a next page',
    ],
    ['a Link that the paginator ignores', linked(items(20), 10), { paginator: 'json_link' }, 'names a next page'],
    [
      'a maximum below the total',
      offsets(items(50)),
      { paginator: { type: 'offset', limit: 10, maximum_offset: 20 } },
      '20 of 50',
    ],
    [
      'empty pages without end',
      (url) => json({ data: [], next: numberIn(url, 'cursor') + 1 }),
      { paginator: cursor },
      'empty pages',
    ],
    ['a selector that matches nothing', () => json({ data: items(2) }), { data_selector: 'dta' }, 'matches nothing'],
    ['several lists', () => json({ cats: [], dogs: [] }), {}, 'several lists: cats, dogs'],
    ['an error under status 200', () => json({ data: null, errors: [{ message: 'no' }] }), {}, 'with an error: "no"'],
    [
      'a later page of another shape',
      (url) => json(url.search === '' ? { data: [], next: '?p=2' } : { busy: 1 }),
      {},
      'has no "data"',
    ],
    ['a login page', () => json('<html>'), {}, 'cannot be read as JSON'],
    ['a page that is cut short', () => json('{"data": [{"id": 1}'), {}, 'cannot be read as JSON'],
    [
      'a next link to a file',
      () => json({ data: [], next: 'file:///x' }),
      { paginator: 'json_link' },
      'not an HTTP URL',
    ],
  ])('%s is an error', async (_, server, endpoint, message) => {
    const error = await (await open(server, endpoint)).error(IDS);
    expect(error.message).toContain(message);
    expect(error.source).toBe('t');
  });

  test('a page that always fails is never a final answer', async () => {
    const api = await open((url, request) =>
      url.search === '?from=20' ? json('', { status: 500 }) : linked(items(50), 10)(url, request),
    );
    const statuses: string[] = [];
    const refine = async (): Promise<void> => {
      for await (const { status } of api.db.refine('SELECT count(*) FROM t')) statuses.push(status);
    };
    await expect(refine()).rejects.toThrow('500');
    expect(new Set(statuses)).toEqual(new Set(['partial']));
  });

  test('a POST with its cursor in the body works from configuration alone', async () => {
    const api = await open(
      (_, { method, body = '' }) => {
        const { data, next } = slice(items(25), (JSON.parse(body) as { page?: { after: number } }).page?.after ?? 0);
        return method === 'POST'
          ? json({ data: { edges: data.map((node) => ({ node })) }, next })
          : json('', { status: 405 });
      },
      {
        method: 'POST',
        json: { query: '{edges{node}}' },
        data_selector: '$.data.edges[*].node',
        paginator: { ...cursor, cursor_body_path: 'page.after' },
      },
    );
    expect(await api.rows(IDS)).toEqual(ids(25));
    expect(api.host.requests[1].body).toBe('{"query":"{edges{node}}","page":{"after":10}}');
  });
});

describe('cost', () => {
  test('offset pages are fetched side by side, and none past the total', async () => {
    const api = await open(offsets(items(500)), { paginator: { type: 'offset', limit: 10 } });
    expect(await api.rows(IDS)).toEqual(ids(500));
    expect(api.paths()).toHaveLength(50);
    expect(api.elapsed()).toBeLessThan(800);
  });

  test('the next page is fetched while a slow reader has this one, but not the whole list', async () => {
    const api = await open(cursors(items(1000)), { paginator: { type: 'cursor' } });
    const rows = api.db.stream(IDS)[Symbol.asyncIterator]();
    await rows.next();
    await api.host.clock.sleep(60_000);
    expect(api.paths().length).toBeGreaterThan(2);
    expect(api.paths().length).toBeLessThan(30);
    await rows.return?.(undefined);
  });

  test('a second mention and a late type fetch nothing twice', async () => {
    const api = await open(linked([...items(25), { id: 25.5, late: true }], 10));
    expect(await api.rows('SELECT count(*), sum(a.id), count(b.late) FROM t a JOIN t b USING (id)')).toEqual([
      [26, 350.5, 1],
    ]);
    expect(api.paths()).toHaveLength(3);
  });

  test('pages beyond the memory budget go to a file, which is closed', async () => {
    const all = items(3000).map((item) => ({ ...item, pad: 'x'.repeat(4000) }));
    const api = await rig(linked(all, 100), { tables: { t: table('/t') }, session: { memory: '4MB' } });
    expect(await api.rows('SELECT sum(length(pad)) FROM t')).toEqual([[12e6]]);
    expect(api.host.openFiles.size).toBe(0);
  });
});

describe('records', () => {
  test('numbers and cursors keep every digit', async () => {
    const pages = ['{"data": [{"id": 9007199254740993}], "next": 9007199254740995}', '{"data": [{"id":\n 1}]}'];
    const api = await open((url) => json(pages[url.search === '' ? 0 : 1]), {
      paginator: { type: 'cursor', cursor_path: 'next' },
    });
    expect(await api.rows(IDS)).toEqual([[9007199254740993n], [1]]);
    expect(api.paths()[1]).toBe('/t?cursor=9007199254740995');
  });

  test('DESCRIBE reads a first page, also where opening reads none', async () => {
    const api = await open(linked(items(50), 10), { filters: { name: 'name' } });
    expect(await api.rows('DESCRIBE t')).toEqual([
      ['name', 'text'],
      ['id', 'bigint'],
    ]);
    expect(api.paths()).toEqual(['/t']);
  });

  test('a name that no record has is an error with the nearest', async () => {
    const api = await open(linked(items(25), 10), { filters: { id: 'id' } });
    expect(await api.error('SELECT nmae FROM t')).toMatchObject({
      code: '42703',
      hint: expect.stringContaining('name'),
    });
  });

  test('a declared type is kept, or the record is named', async () => {
    const api = await rig(linked([{ id: '7' }, { id: 'x' }], 1), {
      tables: { t: table('/t', {}, { columns: { id: 'int' } }) },
    });
    expect((await api.error(IDS)).message).toContain('t: in record 2, "x" is not a valid bigint');
  });

  test('an empty JSON file and an empty array have any column', async () => {
    const api = await rig(() => json([]), { files: { 'none.json': '[]' } });
    api.db.register('nobody', []);
    expect(await api.rows("SELECT a FROM 'none.json' UNION ALL SELECT b FROM nobody")).toEqual([]);
  });
});

describe('pushdown', () => {
  test.each([
    ["name = 'item 3'", '/t?n=item%203'],
    ["name IN ('item 3', 'item 4')", '/t?n=item%203&n=item%204'],
    ['id IN (3, 4)', '/t?ids=3%2C4'],
    ['id > 2 AND id < 5', '/t?max=5&min=2'],
    ["name > 'item 3'", '/t'],
  ])('%s is sent as %s, and checked again in case the server ignores it', async (where, path) => {
    const api = await open(() => json(items(5)), {
      filters: { name: { any: 'n' }, id: { in: 'ids', gte: 'min', lte: 'max' } },
    });
    api.db.register('local', items(5));
    expect(await api.rows(`SELECT id FROM t WHERE ${where}`)).toEqual(
      await api.rows(`SELECT id FROM local WHERE ${where}`),
    );
    expect(api.paths()).toEqual([path]);
  });

  test('a filter that matches nothing gives no rows, and reads nothing else', async () => {
    const api = await open((url) => json(url.search === '?state=all' ? items(5) : []), {
      params: { state: 'all' },
      filters: { state: 'state' },
    });
    expect(await api.rows("SELECT name FROM t WHERE state = 'lost'")).toEqual([]);
    expect(api.paths()).toEqual(['/t?state=lost']);
  });

  test('a column that is not yet known keeps the other side of an OR from being sent', async () => {
    const api = await open((url) => json(url.search === '' ? items(5) : []), { filters: { id: 'id' } });
    expect(await api.rows(`${IDS} WHERE id = 9 OR name = 'item 2'`)).toEqual([[2]]);
  });

  test('LIMIT sets the page size, and its pages are not taken for the table later', async () => {
    const api = await open(cursors(items(300)), {
      paginator: { type: 'cursor' },
      page_size: { param: 'size', max: 100 },
    });
    expect(await api.rows(`${IDS} LIMIT 10`)).toEqual(ids(10));
    expect(api.paths()).toEqual(['/t?size=10']);
    expect(await api.rows(`${IDS} WHERE id > 298`)).toEqual([[299], [300]]);
  });

  test('under LIMIT, read-ahead starts at one page and doubles', async () => {
    const api = await open(offsets(items(5000)), { paginator: { type: 'offset', limit: 10 } });
    expect(await api.rows(`${IDS} LIMIT 75`)).toEqual(ids(75));
    expect(api.paths().length).toBeLessThanOrEqual(16);
    expect(api.elapsed()).toBeLessThan(700);
  });

  test('only the wanted columns and the key are asked for', async () => {
    const t = table(
      '/t',
      { columns_param: 'fields' },
      { key: ['id'], columns: { id: 'bigint', name: 'text', bio: 'text' } },
    );
    const api = await rig(() => json(items(1)), { tables: { t } });
    await api.rows('SELECT name FROM t');
    await api.rows('SELECT * FROM t');
    expect(api.paths()).toEqual(['/t?fields=id%2Cname', '/t']);
  });
});

describe('a URL with no catalog', () => {
  const FROM = "FROM 'https://api.test/t'";

  test('follows Link headers through JSON', async () => {
    const api = await rig(linked(items(25), 10));
    expect(await api.rows(`SELECT id ${FROM}`)).toEqual(ids(25));
    expect(api.paths()).toHaveLength(3);
  });

  test('follows Link headers through CSV, under one header', async () => {
    const pages = ['id;name\r\n1;"a\nb"\r\n2;c', 'id;name\n', 'id;name\n3;d\n', 'name;id\ne;4\n'];
    const serve =
      (count: number): Server =>
      (url) => {
        const page = numberIn(url, 'page');
        return json(pages[page], { headers: page + 1 < count ? { link: `<?page=${page + 1}>; rel=next` } : {} });
      };
    expect(await (await rig(serve(3))).rows(`SELECT * ${FROM}`)).toEqual([
      [1, 'a\nb'],
      [2, 'c'],
      [3, 'd'],
    ]);
    expect((await (await rig(serve(4))).error(`SELECT * ${FROM}`)).message).toContain('header of the first');
  });

  test.each([0, 5, 25])('opens an envelope of %i records with a place for a next link', async (count) => {
    const api = await rig(STYLES['auto, by body'][1](items(count)));
    expect(await api.rows(`SELECT id ${FROM}`)).toEqual(ids(count));
  });

  test.each([
    { has_more: true },
    { next_cursor: 'abc' },
    { total: 30 },
    { offset: 'itr1' },
    { page: 1, total_pages: 3 },
  ])('refuses an envelope with only %o', async (sign) => {
    const error = await (await rig(() => json({ data: items(2), ...sign }))).error(`SELECT * ${FROM}`);
    expect(error.hint).toContain('catalog');
  });

  test.each([
    ['{"data": [1, 2]}', 1],
    ['{"id": 1, "items": [{}, {}], "total": 59, "next": "/2"}', 1],
    ['{"data": [1, 2, 3], "next": "/2"}\n{"data": []}', 2],
  ])('leaves %s as it is', async (body, count) => {
    expect(await (await rig(() => json(body))).rows(`SELECT count(*) ${FROM}`)).toEqual([[count]]);
  });

  test('streams a plain body that has not ended', async () => {
    const api = await rig(() => ({ body: '{"id": 1, "data": []}\n', ending: 'stall' }));
    expect(await api.rows(`SELECT id ${FROM} LIMIT 1`)).toEqual(ids(1));
    expect(api.elapsed()).toBeLessThan(1000);
  });

  test('sends its password with next links, but not to another origin', async () => {
    const api = await rig(
      (url) => json({ data: items(1), next: url.search === '' ? '?p=2' : 'https://other.test/t' }),
      {
        routes: { 'https://other.test': handler(() => json({ data: items(1) })) },
      },
    );
    expect(await api.rows("SELECT count(*) FROM 'https://me:pw@api.test/t'")).toEqual([[3]]);
    expect(api.host.requests.map(({ headers }) => 'authorization' in headers)).toEqual([true, true, false]);
  });
});
