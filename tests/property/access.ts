/** A table in a catalog, with a random mix of access methods, of which any but one may be broken. */
import type { CatalogDefinition, Table as CatalogTable } from '../../src/catalog/schema.ts';
import type { Dice } from '../rig/dice.ts';
import type { FakeHandler, FakeRoute } from '../rig/host.ts';
import { csvOf, type Cells, type Table } from '../rig/postgres.ts';
import { digestTag, staticFile } from '../rig/static-file.ts';

export interface Served {
  readonly definition: CatalogTable;
  readonly apis: CatalogDefinition['apis'];
  readonly routes: Record<string, FakeHandler>;
}

const COLUMNS = { a: 'bigint', b: 'bigint', n: 'numeric', t: 'text' };
const NAMES = Object.keys(COLUMNS);

/** With `inOrder`, it has no look-ups and takes no lists, which give rows in the order of their keys. */
export function randomAccess(table: Table, inOrder: boolean, dice: Dice): Served {
  const origin = (host: string): string => `http://${host}.${table.name}.test`;
  const api = (host: string): string => `${host}_${table.name}`;
  const values = table.rows.map(([a]) => a);
  const key = !values.includes(null) && new Set(values).size === values.length ? ['a'] : undefined;
  const filter = dice.pick([undefined, 'is', { in: 'among' }, { gte: 'least', lte: 'most' }]);
  const filtered = dice.pick(['a', 'b']);
  const list = {
    api: api('one'),
    path: '/list',
    params: { by: filtered },
    paginator: { type: 'header_link' },
    filters: filter === undefined || inOrder ? undefined : { [filtered]: filter },
  } as const;
  const file = (host: string): { url: string } => ({ url: `${origin(host)}/table.csv` });
  const scans = dice.pick([[list], [list], [list], [file('one')], [file('one'), file('two')], [list, file('two')]]);
  const lookups = dice.list(0, inOrder ? 0 : 3, () => {
    const by = dice.pick(['a', 'a', 'b']);
    const batch = dice.pick([undefined, undefined, 3]);
    return { api: api(dice.pick(['one', 'two'])), path: '/find', params: { by, among: `{${by}}` }, batch };
  });

  // Whatever fails, some scan is whole.
  const broken = dice.pick([undefined, undefined, '/find', scans.length > 1 ? origin('one') : origin('two')]);
  const fault = dice.pick<FakeRoute>([{ status: 400 }, { delay: Infinity }, { status: 503 }]);
  const [pageRows, ignores] = [Math.ceil(table.rows.length / dice.pick([1, 3, 8])) || 1, dice.chance(0.2)];
  const bytes = Buffer.from(csvOf(table));
  const serveFile = staticFile(bytes, {
    validators: dice.pick([undefined, { etag: digestTag(bytes) }]),
    chunkBytes: Math.ceil(bytes.length / 4),
    rate: 10 * bytes.length,
  });
  const [slowest, healthy] = [dice.pick([1, 50, 700]), { left: dice.int(0, 3) }];
  const handler: FakeHandler = (request) => {
    const url = new URL(request.url);
    if ((broken === url.pathname || broken === url.origin) && healthy.left-- <= 0) return fault;
    if (url.pathname === '/table.csv') return serveFile(request);
    const rows = ignores && url.pathname === '/list' ? table.rows : table.rows.filter(matching(url.searchParams));
    const [from, size] = [Number(url.searchParams.get('from')), url.pathname === '/list' ? pageRows : Infinity];
    url.searchParams.set('from', String(from + size));
    return {
      body: [
        {
          bytes: `[${rows
            .slice(from, from + size)
            .map(jsonOf)
            .join()}]`,
        },
      ],
      headers: from + size < rows.length ? { link: `<${url.href}>; rel="next"` } : {},
      delay: dice.int(0, slowest),
    };
  };
  const hosts = ['one', 'two'];
  return {
    definition: {
      key,
      columns: table.rows.length === 0 || dice.chance(0.6) ? COLUMNS : undefined,
      access: [...scans, ...lookups],
    },
    apis: Object.fromEntries(
      hosts.map((host) => [api(host), { base_url: origin(host), concurrency: dice.pick([1, 2, 16]) }]),
    ),
    routes: Object.fromEntries(hosts.map((host) => [origin(host), handler])),
  };
}

function matching(params: URLSearchParams): (row: Cells) => boolean {
  const column = NAMES.indexOf(params.get('by') ?? '');
  const [among, least, most] = [params.get('among') ?? params.get('is'), params.get('least'), params.get('most')];
  return ({ [column]: cell }) =>
    (among === null || (cell !== null && among.split(',').map(Number).includes(Number(cell)))) &&
    (least === null || Number(cell) >= Number(least)) &&
    (most === null || Number(cell) <= Number(most));
}

function jsonOf([a, b, n, t]: Cells): string {
  return `{"a":${a},"b":${b},"n":${n},"t":${JSON.stringify(t)}}`;
}
