/** The tables of a catalog, as sources. A table's variables are read when a query opens it. */
import type { Catalog } from '../catalog/catalog.ts';
import type { Endpoint, FileEntry, Table } from '../catalog/schema.ts';
import type { Relation, Source, SourceContext } from '../catalog/source.ts';
import { needsOf, withVariables } from '../catalog/templates.ts';
import { EddylineError, SqlState, unsupported } from '../data/errors.ts';
import { readOptions, type Layout } from '../formats/format.ts';
import { declaredColumn, newColumn, withColumns } from '../formats/inference.ts';
import { STDIN, type AllowList } from '../io/allow.ts';
import type { Broker } from '../io/broker.ts';
import { blamed } from './blame.ts';
import { FileRelation } from './file-relation.ts';
import { openFiles } from './file-source.ts';
import { openWithLifetime } from './lifetime.ts';
import { ApiAccess, type Route } from './rest/api-access.ts';
import { ApiClient } from './rest/client.ts';
import { JSON_LINES } from './rest/page.ts';
import { RestRelation } from './rest/rest-relation.ts';
import { Secrets } from './rest/secrets.ts';

/** The connection, as it stands when a query begins. */
export interface Surroundings {
  readonly broker: Broker;
  readonly allow: AllowList;
  readonly timeZone: string;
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
    const scan = table.access.find((entry) => !isLookup(entry));
    const lookups = table.access
      .filter((entry) => isLookup(entry))
      .map((entry) => this.#route(entry as Endpoint, context));
    if (scan !== undefined && 'url' in scan)
      return this.#withLookups(await this.#openFile(scan, table, context), lookups, context);

    const key = [table.key ?? []].flat();
    const named = [
      ...key,
      ...lookups.flatMap(({ endpoint }) => needsOf(endpoint)),
      ...Object.keys(scan?.filters ?? {}),
    ];
    const declared = Array.from(readOptions('json', { columns: table.columns ?? {} }).columns ?? [], (column) =>
      declaredColumn(...column),
    );
    const { timeZone } = this.#surroundings;
    const layout = withColumns({ ...JSON_LINES, columns: declared, timeZone }, named.map(newColumn));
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

  #openFile(entry: FileEntry, { columns }: Table, context: SourceContext): Promise<Relation> {
    const { url, format, ...options } = this.#expand(entry);
    const { broker, allow, timeZone } = this.#surroundings;
    const { folder } = this.#catalog;
    const absolute = url === STDIN || /^(?:[/\\]|[a-z][a-z\d+.-]*:)/i.test(url);
    const location = absolute || folder === undefined ? url : `${folder}/${url}`;
    return openFiles(
      location,
      {
        format,
        options: { ...options, ...(columns && { columns: JSON.stringify(columns) }) },
        allow: allow && [...allow, location],
        broker,
        timeZone,
      },
      context,
    );
  }

  /** The file decides which columns there are. A look-up's records can widen them, but add none. */
  #withLookups(file: Relation, routes: readonly Route[], context: SourceContext): Relation {
    if (routes.length === 0) return file;
    if (!(file instanceof FileRelation)) throw unsupported('a look-up beside anything but one CSV or JSON file');
    const has = (name: string): boolean => file.columns.some((column) => column.name === name);
    const missing = routes.flatMap(({ endpoint }) => needsOf(endpoint)).find((name) => !has(name));
    if (missing !== undefined)
      throw new EddylineError(SqlState.badCatalog, `its look-up needs "${missing}", which its file does not have`);
    const columns = {
      mayGrow: false,
      get layout() {
        return file.layout;
      },
      widen: (layout: Layout) => file.widen({ ...layout, columns: layout.columns.filter(({ name }) => has(name)) }),
    };
    return Object.assign(file, { lookups: new ApiAccess(routes, columns, this.#secrets, context).lookups });
  }

  #expand<T>(definition: T): T {
    return withVariables(definition, this.#catalog.environment, (value) => this.#secrets.add(value));
  }
}

function isLookup(entry: Endpoint | FileEntry): boolean {
  return 'api' in entry && needsOf(entry).length > 0;
}

/** Whether the first request should wait for the plan. */
function dependsOnQuery({ filters, page_size, columns_param, paginator }: Endpoint): boolean {
  return (
    (filters ?? page_size ?? columns_param) !== undefined ||
    (typeof paginator === 'object' && paginator.type === 'offset')
  );
}
