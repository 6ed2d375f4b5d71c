/** A connection with a catalog, on virtual time, to an API that a function plays. */
import { registerCatalog } from '../../src/api/catalog.ts';
import { Database } from '../../src/api/database.ts';
import { Session, type SessionOptions } from '../../src/api/session.ts';
import { checkCatalog } from '../../src/catalog/catalog.ts';
import type { Api, CatalogDefinition, Endpoint, Table } from '../../src/catalog/schema.ts';
import type { Environment } from '../../src/catalog/templates.ts';
import type { EddylineError } from '../../src/data/errors.ts';
import { loadParser } from '../../src/sql/parse.ts';
import { testHost, type FakeRequest, type FakeRoute, type TestHost, type TestHostOptions } from '../rig/host.ts';

const ORIGIN = 'https://api.test';

export type Server = (url: URL, request: FakeRequest) => FakeRoute;

export interface Rig {
  readonly db: Database;
  readonly host: TestHost;
  readonly session: Session;
  /** The answer's rows, each as an array. */
  rows(sql: string, params?: unknown[]): Promise<unknown[][]>;
  error(sql: string, params?: unknown[]): Promise<EddylineError>;
  /** The path and query of every request so far. */
  paths(): string[];
  /** Virtual milliseconds since the start. */
  elapsed(): number;
}

interface Setup extends Pick<TestHostOptions, 'files' | 'routes'> {
  readonly tables?: CatalogDefinition['tables'];
  /** For the API named `api`. */
  readonly api?: Partial<Api>;
  readonly environment?: Environment;
  readonly session?: SessionOptions;
}

await loadParser();

export function handler(server: Server): (request: FakeRequest) => FakeRoute {
  return (request) => server(new URL(request.url), request);
}

export async function rig(server: Server, { tables, api, environment = {}, ...setup }: Setup = {}): Promise<Rig> {
  const host = testHost({ files: setup.files, routes: { [ORIGIN]: handler(server), ...setup.routes } });
  const session = new Session(host, setup.session);
  registerCatalog(
    session,
    await checkCatalog({ apis: { api: { base_url: ORIGIN, ...api } }, tables }, { environment }),
  );
  const db = new Database(session);
  const started = host.clock.now();
  return {
    db,
    host,
    session,
    rows: async (sql, params) => (await db.query(sql, params)).rows.map((row) => Object.values(row)),
    error: (sql, params) =>
      db.query(sql, params).then(
        ({ rows }) => Promise.reject(new Error(`expected an error, got ${JSON.stringify(rows).slice(0, 200)}`)),
        (error: unknown) => error as EddylineError,
      ),
    paths: () => host.requests.map(({ url }) => url.replace(ORIGIN, '')),
    elapsed: () => host.clock.now() - started,
  };
}

/** A table with one endpoint. */
export function table(path: string, more: Partial<Endpoint> = {}, rest: Partial<Table> = {}): Table {
  return { access: [{ api: 'api', path, ...more }], ...rest };
}

/** Arrives whole after 100 ms. A string is sent as it is. */
export function json(body: unknown, more: FakeRoute = {}): FakeRoute {
  return { body: [{ bytes: typeof body === 'string' ? body : JSON.stringify(body) }], delay: 100, ...more };
}

export const NOT_FOUND = json({ message: 'Not Found' }, { status: 404 });

/** Records with the ids from 1. */
export function items(count: number): { id: number; name: string }[] {
  return Array.from({ length: count }, (_, i) => ({ id: i + 1, name: `item ${i + 1}` }));
}

export function ids(count: number): number[][] {
  return items(count).map(({ id }) => [id]);
}

export function numberIn(url: URL, name: string, otherwise = 0): number {
  return Number(url.searchParams.get(name) ?? otherwise);
}

/** Pages of `size`, each with a Link to the next. */
export function linked(all: readonly unknown[], size: number): Server {
  return (url) => {
    const from = numberIn(url, 'from');
    const next = new URL(url);
    next.searchParams.set('from', String(from + size));
    return json(all.slice(from, from + size), {
      headers: from + size < all.length ? { link: `<${next.href}>; rel="next"` } : {},
    });
  };
}
