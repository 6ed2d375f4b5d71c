import {
  COVERED,
  READ_AHEAD_PAGES,
  type Coverage,
  type Lookup,
  type Relation,
  type ScanRequest,
  type SourceContext,
  type SourceFilter,
  type Transfer,
} from '../../catalog/source.ts';
import type { Batch } from '../../data/batch.ts';
import { EddylineError, SqlState } from '../../data/errors.ts';
import type { Field } from '../../data/types.ts';
import { rowRange, valuesOf } from '../../data/vector.ts';
import { mergeLayouts, type Layout } from '../../formats/format.ts';
import { onAbort } from '../../io/abort.ts';
import { ApiAccess, type Route } from './api-access.ts';
import { pagingOf, type Caller } from './client.ts';
import { hasOneSpelling, oneByOne, parametersFor } from './filters.ts';
import { Listing } from './listing.ts';
import { PageReader } from './page.ts';
import { DEFAULT_SEPARATOR, firstRequest, spell, withParam, type Request } from './request.ts';
import type { Secrets } from './secrets.ts';

const EVERYTHING: ScanRequest = { columns: [], watchNewColumns: true };

export interface RestTable {
  readonly scan: Route | undefined;
  readonly lookups: readonly Route[];
  /** The columns that are known without asking. */
  readonly layout: Layout;
  readonly key: readonly string[];
  readonly secrets: Secrets;
}

/** A list that has been asked for. */
interface Listed {
  /** The first URL, with its filters. */
  readonly href: string;
  /** Undefined for all of them. */
  readonly columns: readonly string[] | undefined;
  readonly listing: Listing;
}

interface Part {
  readonly listing: Listing;
  /** The one value whose rows are taken from it. */
  readonly only?: SourceFilter;
}

/** A table of an API as one query sees it. */
export class RestRelation implements Relation {
  readonly mayGrow = true;
  readonly scan: Relation['scan'];
  readonly lookups: readonly Lookup[];
  readonly key: readonly string[] | undefined;
  readonly api: string | undefined;
  readonly #table: RestTable;
  readonly #scanner: Caller | undefined;
  readonly #signal: AbortSignal;
  readonly #access: ApiAccess;
  readonly #listed: Listed[] = [];
  /** Those that the server would not give with a join's keys as filters. */
  readonly #refused = new Set<Listing>();
  #layout: Layout;
  #blank = false;
  /** Whether the query's own filters have been sent. */
  #filtered = false;

  constructor(table: RestTable, context: SourceContext) {
    const { scan, lookups, layout, secrets } = table;
    this.#table = table;
    this.#layout = layout;
    this.#access = new ApiAccess(lookups, this, secrets, context);
    this.lookups = this.#access.lookups;
    this.key = table.key.length > 0 ? table.key : undefined;
    this.api = scan?.client.name;
    this.#scanner = scan && this.#access.callerOf(scan);
    this.#signal = context.signal;
    // The columns are taken now, since a generator starts only when it is first read, and they may widen by then.
    this.scan = scan && ((request, signal) => this.#scan(scan, this.columns, request, signal));
  }

  get layout(): Layout {
    return this.#layout;
  }

  get columns(): readonly Field[] {
    return this.#layout.columns.map(({ name, type }) => ({ name, type }));
  }

  get blank(): boolean {
    return this.#blank && this.#access.store.count === 0;
  }

  get transfer(): Transfer {
    return this.#access.transfer;
  }

  get methods(): Relation['methods'] {
    return this.#access.methods;
  }

  get estimatedRows(): number | undefined {
    return this.#listed.at(-1)?.listing.expectedRecords;
  }

  widen(layout: Layout): void {
    this.#layout = mergeLayouts(this.#layout, layout);
  }

  accepts(filter: SourceFilter): boolean {
    const { scan } = this.#table;
    return (
      scan !== undefined && parametersFor(filter, scan.endpoint).length + oneByOne(filter, scan.endpoint).length > 0
    );
  }

  /** It stops at the first change, even with `wait`: each page costs a request, and the caller will ask again. */
  async survey(wait: boolean): Promise<boolean> {
    const { store, asked } = this.#access;
    const { scan } = this.#table;
    const [before, wasBlank] = [this.columns, this.blank];
    const changed = (): boolean => {
      store.survey();
      return this.columns.some(({ type }, index) => type !== before.at(index)?.type);
    };
    try {
      if (scan !== undefined && this.#listed.length + asked.length === 0)
        await this.#listing(scan, EVERYTHING).page(0, this.#signal);
      // Keys that match nothing say nothing of the table's columns.
      else if (scan !== undefined && store.count === 0 && !this.#filtered)
        await this.#areServed([{ listing: this.#listing(scan, EVERYTHING) }], this.#signal);
      if (changed()) return true;
      if (!wait) return false;
      for (const { listing } of this.#listed) {
        while (!listing.ended && !this.#refused.has(listing)) {
          await listing.page(listing.size, this.#signal);
          if (changed()) return true;
        }
      }
      await Promise.allSettled(asked);
      this.#blank = true;
      return changed() || this.blank !== wasBlank;
    } catch (error) {
      return this.#access.fail(error);
    }
  }

  async *#scan(
    route: Route,
    known: readonly Field[],
    request: ScanRequest,
    signal: AbortSignal,
  ): AsyncGenerator<Batch | Coverage> {
    const planned = request.columns.flatMap((name) => known.filter((column) => column.name === name));
    const stated = { ...request, filters: request.filters?.filter(({ derived }) => !derived) };
    this.#filtered ||= Boolean(stated.filters?.length);
    try {
      let parts = await this.#partsFor(route, request, planned, signal);
      if (stated.filters?.length !== request.filters?.length && !(await this.#areServed(parts, signal)))
        parts = await this.#partsFor(route, stated, planned, signal);
      for (const { listing, only } of parts)
        for await (const batch of this.#rows(listing, planned, request, signal))
          yield only === undefined ? batch : batch.take(rowsWith(only, batch, planned));
    } catch (error) {
      signal.throwIfAborted();
      this.#access.fail(error);
    }
    yield COVERED;
  }

  /** One list, or one for each value of a filter whose parameter takes a single value. */
  async #partsFor(route: Route, request: ScanRequest, planned: readonly Field[], signal: AbortSignal): Promise<Part[]> {
    const { filters = [] } = request;
    const values = filters.map((filter) => oneByOne(filter, route.endpoint)).find(({ length }) => length > 0);
    const whole = (): Part[] => [{ listing: this.#listing(route, request) }];
    if (values === undefined) return whole();
    const partOf = (only: SourceFilter): Part => ({
      listing: this.#listing(route, { ...request, filters: [...filters, only] }),
      only,
    });
    const first = partOf(values[0]);
    if (!(await this.#areServed([first], signal))) return [first];
    // A server that ignores the parameter would send the whole table for each value.
    const span = await first.listing.page(0, signal);
    const batch = span && this.#access.store.decode(span, planned, false);
    if (batch !== undefined && rowsWith(values[0], batch, planned).length < batch.length) return whole();
    const parts = values.map(partOf);
    if (request.limit === undefined) for (const { listing } of parts) listing.want(READ_AHEAD_PAGES);
    return parts;
  }

  /** Whether each list's first page arrives. */
  async #areServed(parts: readonly Part[], signal: AbortSignal): Promise<boolean> {
    const pages = await Promise.allSettled(parts.map(({ listing }) => listing.page(0, signal)));
    signal.throwIfAborted();
    if (pages.every(({ status }) => status === 'fulfilled')) return true;
    for (const { listing } of parts) {
      listing.rest();
      this.#refused.add(listing);
    }
    return false;
  }

  async *#rows(
    listing: Listing,
    planned: readonly Field[],
    request: ScanRequest,
    signal: AbortSignal,
  ): AsyncGenerator<Batch> {
    const limited = request.limit !== undefined;
    let unseen = (request.filters ?? []).map(({ column }) => column);
    let records = 0;
    const unlisten = onAbort(signal, () => listing.rest());
    try {
      for (let index = 0; ; index++) {
        if (limited) listing.want(index + Math.min(index, READ_AHEAD_PAGES));
        const span = await listing.page(index, signal);
        if (span === undefined) break;
        const batch = this.#access.store.decode(span, planned, request.watchNewColumns);
        if (!limited) listing.want(index + 1 + Math.min(this.#sharesQuota ? index >> 1 : Infinity, READ_AHEAD_PAGES));
        unseen = unseen.filter((name) => !this.#access.store.carries(span, name));
        records += batch.length;
        if (batch.length > 0) yield batch;
      }
    } finally {
      unlisten();
    }
    if (records > 0 && unseen.length > 0) throw notAField(unseen[0]);
  }

  /** If so, the scan reads ahead only half as far as it has come, since look-ups may yet do the work. */
  get #sharesQuota(): boolean {
    return this.lookups.some(({ capacity }) => capacity?.api === this.api && Number.isFinite(capacity?.quota));
  }

  /** One that was asked for before, if it will do. */
  #listing({ client, endpoint }: Route, { filters = [], limit, ...wanted }: ScanRequest): Listing {
    const { columns_param: param, separator = DEFAULT_SEPARATOR } = endpoint;
    const isTyped = (name: string): boolean =>
      this.columns.some((column) => column.name === name && column.type !== 'unknown');
    // A filter that is held back goes with the next plan, which the first record that shows its type brings about.
    const filtered = filters
      .filter((filter) => isTyped(filter.column) || hasOneSpelling(filter))
      .flatMap((filter) => parametersFor(filter, endpoint))
      .toSorted(([a], [b]) => a.localeCompare(b))
      .reduce<Request>(
        (request, [name, values]) => withParam(request, name, values),
        firstRequest(client.base, endpoint),
      );
    const { href } = filtered.url;
    const names = [...new Set([...this.#table.key, ...wanted.columns])];
    const narrowed = param !== undefined && !wanted.watchNewColumns && names.length > 0;
    const holds = ({ columns }: Listed): boolean =>
      columns === undefined || (narrowed && names.every((name) => columns.includes(name)));
    const earlier = this.#listed.find((listed) => listed.href === href && holds(listed));
    if (earlier !== undefined) return earlier.listing;

    const reader = new PageReader(endpoint.data_selector);
    const { store } = this.#access;
    const listing = new Listing(
      {
        ...pagingOf(endpoint),
        first: narrowed ? withParam(filtered, param, [names.join(separator)]) : filtered,
        limit,
        fetch: async (request) => reader.read(await client.fetch(endpoint, request, this.#scanner as Caller)),
      },
      store,
    );
    this.#listed.push({ href, columns: narrowed ? names : undefined, listing });
    return listing;
  }
}

/** The rows whose column has the filter's one value. */
function rowsWith({ column, type, values }: SourceFilter, batch: Batch, columns: readonly Field[]): Int32Array {
  const index = columns.findIndex(({ name }) => name === column);
  const { type: own } = columns[index];
  const [wanted, found] = [spell(type, values[0]).text, valuesOf(own, batch.column(index))];
  return rowRange(0, batch.length).filter((row) => found[row] !== null && spell(own, found[row]).text === wanted);
}

/** Every record would fail the filter, and the answer be empty for no reason that the user could see. */
function notAField(name: string): EddylineError {
  return new EddylineError(SqlState.undefinedColumn, `the query filters on "${name}", which no record has`, {
    hint: `If it is only a parameter, move it from filters to params, with the value '{${name}}'.`,
  });
}
