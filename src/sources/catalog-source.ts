/** The tables of a catalog, as sources. A table's variables are read when a query opens it. */
import type { Catalog } from '../catalog/catalog.ts';
import { formatOfPath, FORMATS } from '../catalog/formats/formats.ts';
import { DURATION, type Access, type Endpoint, type FileEntry, type Part, type Table } from '../catalog/schema.ts';
import type { Relation, Source, SourceContext } from '../catalog/source.ts';
import { isLookup, needsOf, withVariables } from '../catalog/templates.ts';
import { readOptions } from '../formats/format.ts';
import { declaredColumn, newColumn, withColumns } from '../formats/inference.ts';
import type { Column } from '../formats/layout.ts';
import { STDIN, type AllowList } from '../io/allow.ts';
import type { Broker } from '../io/broker.ts';
import { parseUrl } from '../io/http.ts';
import { displayName } from '../io/redact.ts';
import { Meter, type Mirroring } from '../io/request.ts';
import type { Pool } from '../storage/pool.ts';
import { blamed } from './blame.ts';
import type { Entry } from './collector/member.ts';
import { Mirrors } from './collector/mirrors.ts';
import { Union } from './collector/union.ts';
import { openFiles } from './file-source.ts';
import { openWithLifetime } from './lifetime.ts';
import type { Route } from './rest/api-access.ts';
import { ApiClient } from './rest/client.ts';
import { JSON_LINES } from './rest/page.ts';
import { RestRelation } from './rest/rest-relation.ts';
import { Secrets } from './rest/secrets.ts';

const MILLISECONDS: Readonly<Record<string, number>> = { ms: 1, s: 1000, m: 60_000, min: 60_000 };

/** The connection, as it stands when a query begins. */
export interface Surroundings {
  readonly broker: Broker;
  readonly allow: AllowList;
  readonly timeZone: string;
  readonly pool: Pool;
}

export class CatalogSources {
  readonly #catalog: Catalog;
  readonly #surroundings: Surroundings;
  readonly #secrets = new Secrets();
  /** By name and definition, so that a token lasts from query to query, but not past a change of the variables. */
  readonly #clients = new Map<string, ApiClient>();

  constructor(catalog: Catalog, surroundings: Surroundings) {
    this.#catalog = catalog;
    this.#surroundings = surroundings;
  }

  source(table: Table): Source {
    const open = (context: SourceContext): Promise<Relation> =>
      this.#open(table, context).catch((error: unknown) => Promise.reject(blamed(error, context.name)));
    return { open: (context) => openWithLifetime(context, open) };
  }

  async #open(table: Table, context: SourceContext): Promise<Relation> {
    const { access = [], union } = table;
    const scans = union ?? access.filter((entry) => !isLookup(entry));
    const lookups = access.filter(isLookup).map((entry) => this.#route(entry as Endpoint, context));
    const scan = scans.at(0);
    const alone = union === undefined && scans.length <= 1;
    if (alone && (scan === undefined || 'api' in scan)) return this.#openApi(scan, lookups, table, context);
    if (!alone) return this.#collect(table, this.#entries(scans, table), lookups, context);

    const file = await this.#openFile(scan as FileEntry, table, {}, context);
    // No look-up is cheaper than a local scan.
    if (lookups.length === 0 || file.local === true)
      return Object.assign(file, { key: table.key === undefined ? undefined : keyOf(table) });
    return this.#collect(table, [{ name: nameOf(scans[0]), open: () => Promise.resolve(file) }], lookups, context);
  }

  async #collect(table: Table, entries: Entry[], routes: readonly Route[], context: SourceContext): Promise<Relation> {
    const { pool, timeZone } = this.#surroundings;
    const lookups = routes.length > 0 ? await this.#openApi(undefined, routes, table, context) : undefined;
    const collection = {
      entries,
      key: keyOf(table),
      declared: declaredIn(table),
      lookups,
      secrets: this.#secrets,
      pool,
      timeZone,
    };
    const filters = table.access?.flatMap((entry) =>
      isLookup(entry) ? [] : JSON.stringify((entry as Endpoint).filters ?? {}),
    );
    const collector = table.union
      ? new Union(collection, context)
      : new Mirrors(collection, new Set(filters).size === 1, context);
    context.report?.(collector.transfer);
    await collector.open();
    return collector;
  }

  /** Their variables are read when they are opened, so that one which is not set costs only its own entry. */
  #entries(scans: readonly Part[], table: Table): Entry[] {
    const replicas = scans.map((scan) => (table.union === undefined ? this.#replica(scan) : undefined));
    return scans.map((scan, index) => {
      const { optional, fallback_after: after, ...access } = scan;
      const [name, own] = [nameOf(scan), replicas[index]];
      const mirrors = replicas.flatMap((other) =>
        own === undefined || other === undefined || other === own ? [] : other,
      );
      const [, amount, unit] = DURATION.exec(String(after)) ?? [];
      return {
        name,
        optional,
        fallbackAfterMs: after === undefined ? undefined : Number(amount) * MILLISECONDS[unit],
        lent: own?.meter,
        open: (context, wanted) =>
          'api' in access
            ? this.#openApi(access, [], table, context)
            : this.#openFile(access, table, { name, mirrors, wanted }, context),
      };
    });
  }

  /** An entry as a place to ask for ranges of the others, if it is an HTTP URL. */
  #replica(scan: Access): Mirroring['mirrors'][number] | undefined {
    const url = 'url' in scan && typeof scan.url === 'string' ? this.#urlOf(scan.url) : undefined;
    const { allow } = this.#surroundings;
    return url && { name: nameOf(scan), url, allow: allow && [...allow, url.href], meter: new Meter() };
  }

  /** Undefined if it is none, or lacks a variable. */
  #urlOf(written: string): URL | undefined {
    try {
      return parseUrl(this.#expand(written));
    } catch {
      return undefined;
    }
  }

  async #openApi(
    scan: Endpoint | undefined,
    lookups: readonly Route[],
    table: Table,
    context: SourceContext,
  ): Promise<Relation> {
    const key = keyOf(table);
    const named = [
      ...key,
      ...lookups.flatMap(({ endpoint }) => needsOf(endpoint)),
      ...Object.keys(scan?.filters ?? {}),
    ];
    const { timeZone } = this.#surroundings;
    const layout = withColumns({ ...JSON_LINES, columns: declaredIn(table), timeZone }, named.map(newColumn));
    const route = scan && this.#route(scan, context);
    const relation = new RestRelation({ scan: route, lookups, layout, key, secrets: this.#secrets }, context);
    if (route !== undefined && lookups.length === 0 && !dependsOnQuery(route.endpoint)) await relation.survey(false);
    return relation;
  }

  #route(entry: Endpoint, { host }: SourceContext): Route {
    const api = this.#expand(this.#catalog.apis[entry.api]);
    const id = JSON.stringify([entry.api, api]);
    const { broker, allow } = this.#surroundings;
    const client =
      this.#clients.get(id) ?? new ApiClient(entry.api, api, { broker, allow, secrets: this.#secrets }, host.clock);
    this.#clients.set(id, client);
    return { client, endpoint: client.complete(this.#expand(entry)) };
  }

  #openFile(
    entry: FileEntry,
    { columns, union }: Table,
    mirroring: Partial<Mirroring>,
    context: SourceContext,
  ): Promise<Relation> {
    const { url, format, ...options } = this.#expand(entry);
    const { broker, allow, timeZone } = this.#surroundings;
    const { folder } = this.#catalog;
    const located = (written: string): string => {
      const absolute = written === STDIN || /^(?:[/\\]|[a-z][a-z\d+.-]*:)/i.test(written);
      return absolute || folder === undefined ? written : `${folder}/${written}`;
    };
    const location = typeof url === 'string' ? located(url) : url.map(located);
    // Among several entries, one whose format has types of its own is converted afterwards.
    const known = format ?? formatOfPath([location].flat()[0].replace(/[?#].*/s, ''));
    const typed = mirroring.name !== undefined && known !== undefined && !('columns' in FORMATS[known].read);
    const concurrencyAt = (origin: string): number | undefined =>
      Object.values(this.#catalog.apis).find((api) => this.#urlOf(api.base_url)?.origin === origin)?.concurrency;
    return openFiles(
      location,
      {
        format,
        options: { ...options, ...(columns && !typed && { columns: JSON.stringify(columns) }) },
        partial: union !== undefined,
        hide: (text) => this.#secrets.hide(text),
        allow: allow && allow.concat(location),
        broker: broker.mirrored({ name: 'the server', mirrors: [], concurrencyAt, ...mirroring }),
        timeZone,
      },
      context,
    );
  }

  #expand<T>(definition: T): T {
    return withVariables(definition, this.#catalog.environment, (value) => this.#secrets.add(value));
  }
}

function keyOf({ key = [] }: Table): string[] {
  return [key].flat();
}

function declaredIn({ columns = {} }: Table): Column[] {
  return Array.from(readOptions('json', { columns }).columns ?? [], (column) => declaredColumn(...column));
}

/** As written, so with the names of its variables and not their values. */
function nameOf(entry: Access): string {
  return 'api' in entry
    ? `${entry.api} ${displayName(`api://${entry.path}`).slice('api://'.length)}`
    : [entry.url].flat().map(displayName).join(', ');
}

/** Whether the first request should wait for the plan. */
function dependsOnQuery({ filters, page_size, columns_param, paginator }: Endpoint): boolean {
  return (
    (filters ?? page_size ?? columns_param) !== undefined ||
    (typeof paginator === 'object' && paginator.type === 'offset')
  );
}
