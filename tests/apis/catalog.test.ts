import { execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { afterAll, describe, expect, test } from 'vitest';
import { z } from 'zod';
import { parseCatalog } from '../../src/catalog/catalog.ts';
import { catalogSchema } from '../../src/catalog/schema.ts';
import { connect } from '../../src/node/index.ts';
import { items, json, rig, table } from './rig.ts';

const API = 'apis:\n  shop:\n    base_url: https://api.test\n';
const entry = (fields: string): string =>
  `${API}tables:\n  t:\n    access:\n      - api: shop\n        path: /t\n        ${fields}\n`;

test.each([
  ['tabels: {}', 1, 'tabels is not a known field', '"tables"'],
  ['- a', 1, 'the catalog must be a mapping'],
  ['apis:\n  shop: {}', 2, 'apis.shop.base_url is missing'],
  [`${API}    rate_limit: fast`, 4, 'apis.shop.rate_limit must be a rate such as 50/s'],
  [`${API}    auth: { type: baerer, token: hunter2 }`, 4, 'apis.shop.auth.type is not a known choice', '"bearer"'],
  [`${API}    auth: { type: bearer, tokn: hunter2 }`, 4, 'apis.shop.auth.tokn is not a known field', '"token"'],
  [`${API}    auth: { type: bearer, token: "hunter2 }`, 4, 'is not valid YAML', 'quotes'],
  [`${API}    base_url: hunter2`, 4, 'is not valid YAML (duplicate key)', 'quotes'],
  [entry('data_selecter: data'), 9, 'tables.t.access[0].data_selecter is not a known field', '"data_selector"'],
  [entry('data_selector: "a[?(@.b)]"'), 9, 'data_selector must be a path'],
  [entry('paginator: header_lnk'), 9, 'paginator is not a known choice', '"header_link"'],
  [entry('paginator: { type: ofset }'), 9, 'paginator.type is not a known choice', '"offset"'],
  [entry('paginator: { type: offset }'), 9, 'paginator.limit is missing'],
  [entry('paginator: { type: cursor, cursor_pth: a }'), 9, 'cursor_pth is not a known field', '"cursor_path"'],
  [entry('filters: { a: { gtee: b } }'), 9, 'filters.a.gtee is not a known field', '"gte"'],
  [entry('batch: 5'), 9, 'batch needs exactly one {column}'],
  [entry('').replace('api: shop', 'api: shpo'), 7, 'api names "shpo", which is not among the apis', '"shop"'],
  [`${entry('')}    columns: { id: bigitn }`, 10, 'tables.t.columns.id is not a known type', '"bigint"'],
  [
    'tables:\n  t:\n    access:\n      - url: a.csv\n        delimter: x',
    5,
    'delimter is not a known field',
    '"delimiter"',
  ],
  ['{"tables": {\n"t": 5}}', 2, 'tables.t must be'],
])('locates the fault in %j', async (text, line, message, hint?: string) => {
  const error = await parseCatalog(text, 'c.yaml', { environment: {} }).catch((thrown: unknown) => thrown);
  expect(error).toMatchObject({ code: 'F0000', source: 'c.yaml', line, message: expect.stringContaining(message) });
  if (hint !== undefined) expect(error).toHaveProperty('hint', expect.stringContaining(hint));
  expect(JSON.stringify([error, String(error)])).not.toContain('hunter2');
});

test('refuses databases as unsupported', async () => {
  const parsing = parseCatalog('databases: { crm: "postgres://db/crm" }', 'c.yaml', { environment: {} });
  await expect(parsing).rejects.toMatchObject({ code: '0A000' });
});

test('keeps the digits of a long id', async () => {
  const { tables } = await parseCatalog(entry('params: { after: 9007199254740993 }'), 'c.yaml', { environment: {} });
  expect(tables.t.access[0]).toHaveProperty('params.after', '9007199254740993');
});

test('catalog.schema.json is current (npx tsx scripts/catalog-schema.ts)', () => {
  const shipped: unknown = JSON.parse(readFileSync(new URL('../../catalog.schema.json', import.meta.url), 'utf8'));
  expect(shipped).toEqual(z.toJSONSchema(catalogSchema(z), { target: 'draft-7', reused: 'ref' }));
});

test('a variable is read only by a query that needs it', async () => {
  const environment: Record<string, string> = {};
  const api = await rig(() => json(items(1)), {
    api: { auth: { type: 'bearer', token: '${TOKEN}' } },
    tables: { t: table('/t'), f: 'f.csv' },
    files: { 'f.csv': 'a\n1\n' },
    environment,
  });
  expect(await api.rows('SELECT a FROM f')).toEqual([[1]]);
  expect((await api.error('SELECT id FROM t')).message).toBe('t: the environment variable TOKEN is not set');
  environment.TOKEN = 'late';
  expect(await api.rows('SELECT id FROM t')).toEqual([[1]]);
});

test("the allow list lets the catalog's sources be read, but not where they lead", async () => {
  const api = await rig((url) => json({ data: items(1), next: url.pathname === '/t' ? null : 'https://other.test/' }), {
    tables: { t: table('/t'), away: table('/away'), f: 'f.csv' },
    files: { 'f.csv': 'a\n1\n' },
    session: { allow: [] },
  });
  expect(await api.rows('SELECT id, a FROM t, f')).toEqual([[1, 1]]);
  expect((await api.error('SELECT id FROM away')).code).toBe('42501');
  expect((await api.error("SELECT a FROM 'f.csv'")).code).toBe('42501');
});

describe('on disk', () => {
  const folder = mkdtempSync(join(tmpdir(), 'eddyline-catalog-'));
  afterAll(() => rmSync(folder, { recursive: true }));
  mkdirSync(join(folder, 'data'));
  writeFileSync(join(folder, 'data/zips.txt'), 'notes\nzip|n\n1234|-\n');
  const zips = '{ columns: { zip: text }, access: [{ url: data/zips.txt, delimiter: "|", skip: 1, null_text: "-" }] }';
  writeFileSync(join(folder, 'eddyline.yaml'), `tables:\n  zips: ${zips}\n`);

  test('paths start at the file, and reader options apply', async () => {
    const db = await connect({ catalog: join(folder, 'eddyline.yaml'), threads: 1 });
    expect((await db.query('SELECT * FROM zips')).rows).toEqual([{ zip: '1234', n: null }]);
    await db.close();
    await expect(connect({ catalog: join(folder, 'none.yaml') })).rejects.toThrow('cannot read the catalog');
  });

  test('the command finds ./eddyline.yaml', () => {
    const [tsx, main] = ['node_modules/tsx/dist/cli.mjs', 'src/cli/main.ts'].map((path) =>
      fileURLToPath(new URL(`../../${path}`, import.meta.url)),
    );
    const output = execFileSync(process.execPath, [tsx, main, 'SELECT zip FROM zips'], {
      cwd: folder,
      encoding: 'utf8',
    });
    expect(output).toBe('zip\n1234\n');
  }, 30_000);
});

test('the short forms, and those of dlt, mean what the long ones do', async () => {
  const api = await rig(
    (url) =>
      json(
        url.search === ''
          ? { data: items(1), more_at: '/a?p=2' }
          : { data: url.search === '?offset=0' ? items(2) : [] },
      ),
    {
      api: { rate_limit: '0.5/s' },
      tables: {
        a: table(
          '/a',
          { method: 'post', paginator: { type: 'json_response', next_url_path: 'more_at' } },
          { key: 'id' },
        ),
        b: table('/b', { paginator: { type: 'offset', limit: 2, limit_param: null } }),
      },
    },
  );
  expect(await api.rows('SELECT id FROM a')).toEqual([[1]]);
  expect(Math.round(api.elapsed())).toBe(2100);
  expect(await api.rows('SELECT id FROM b')).toEqual([[1], [2]]);
  expect(api.paths()).toEqual(['/a', '/a?p=2', '/b?offset=0', '/b?offset=2']);
  expect(api.host.requests[0].method).toBe('POST');
});
