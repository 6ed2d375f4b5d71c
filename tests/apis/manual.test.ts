/** Runs the examples of docs/apis.md against mocks. Each command has the catalog last shown, if any. */
import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { registerCatalog } from '../../src/api/catalog.ts';
import { parseCatalog } from '../../src/catalog/catalog.ts';
import { handler, items, json, linked, NOT_FOUND, numberIn, rig, type Server } from './rig.ts';

const environment = { SHOP_TOKEN: 'token', GITHUB_TOKEN: 'token', STRIPE_KEY: 'token', OPENALEX_KEY: 'token' };

function guarded(server: Server): ReturnType<typeof handler> {
  return handler((url, request) =>
    request.headers.authorization === 'Bearer token' || url.searchParams.get('api_key') === 'token'
      ? server(url, request)
      : json('', { status: 401 }),
  );
}

const routes = {
  'https://shop.example.com/v1/orders': handler(
    linked(
      [
        { user_id: 7, amount: 10 },
        { user_id: 8, amount: 5 },
        { user_id: 7, amount: 20 },
      ],
      2,
    ),
  ),
  'https://shop.example.com/v1/users/7': guarded(() => json({ id: 7, name: 'Ada' })),
  'https://api.github.com/repos/nodejs/node/issues': guarded((url, request) => {
    const issues = items(250).map(({ id }) => ({
      id,
      state: id % 2 ? 'open' : 'closed',
      user: { login: `u${id % 7}` },
    }));
    const wanted = url.searchParams.get('state') ?? 'open';
    return linked(
      issues.filter(({ state }) => [state, 'all'].includes(wanted)),
      numberIn(url, 'per_page', 30),
    )(url, request);
  }),
  'https://api.github.com': guarded(({ pathname }) =>
    json({ login: pathname.replace('/users/', ''), company: 'Acme' }),
  ),
  'https://api.stripe.com/v1/customers': guarded((url) => {
    const all = items(300)
      .map(({ id }) => ({ id: `cus_${id}`, created: 1_700_000_250 - id }))
      .filter(({ created }) => created >= numberIn(url, 'created[gte]'));
    const rest = all.slice(all.findIndex(({ id }) => id === url.searchParams.get('starting_after')) + 1);
    const data = rest.slice(0, numberIn(url, 'limit', 10));
    return json({ object: 'list', url: '/v1/customers', has_more: data.length < rest.length, data });
  }),
  'https://api.openalex.org/works': guarded((url) => {
    const cursor = url.searchParams.get('cursor');
    const from = Number(cursor?.slice(1) ?? 0);
    const results = items(400).slice(from, from + numberIn(url, 'per_page', 25));
    const next = cursor === null || results.length === 0 ? null : `c${from + results.length}`;
    return json({ meta: { count: 400, next_cursor: next }, results, group_by: [] });
  }),
};

const manual = readFileSync(new URL('../../docs/apis.md', import.meta.url), 'utf8');
const examples = Array.from(manual.matchAll(/```console\n\$ eddyline "(.*)"\n([^`]*)```/g), (match) => ({
  sql: match[1],
  output: match[2],
  catalog: [...manual.slice(0, match.index).matchAll(/```yaml\n([^`]*)```/g)].at(-1)?.[1] ?? '',
}));

test('every command is found', () => {
  expect(examples).toHaveLength(manual.split('```console').length - 1);
});

test.each(examples)('$sql', async ({ sql, output, catalog }) => {
  const { db, session } = await rig(() => NOT_FOUND, { routes });
  registerCatalog(session, await parseCatalog(catalog, 'eddyline.yaml', { environment }));
  const { columns, rows } = await db.query(sql);
  const lines = [columns.map(({ name }) => name), ...rows.map((row) => Object.values(row))];
  expect(lines.map((line) => `${line.join()}\n`).join('')).toBe(output);
});
