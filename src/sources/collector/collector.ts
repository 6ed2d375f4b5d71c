/** Tukwila's dynamic collector: what a table of mirrors and a union have in common. */
import {
  SchemaChange,
  COVERED,
  type Coverage,
  type Found,
  type Lookup,
  type Relation,
  type ScanRequest,
  type SourceContext,
  type Transfer,
} from '../../catalog/source.ts';
import type { Batch } from '../../data/batch.ts';
import { EddylineError, SqlState } from '../../data/errors.ts';
import { didYouMean } from '../../data/suggest.ts';
import type { Field } from '../../data/types.ts';
import { totalOf } from '../../io/transfers.ts';
import type { Pool } from '../../storage/pool.ts';
import { combinedColumns, conform, keepSpelling } from '../combine.ts';
import type { Secrets } from '../rest/secrets.ts';
import { Member, type Entry } from './member.ts';
import type { Rows } from './reading.ts';
import { Watch } from './watch.ts';

const HINT = 'Declare its type under columns in the catalog.';

export interface Collection {
  readonly entries: readonly Entry[];
  readonly key: readonly string[];
  readonly declared: readonly Field[];
  /** The table's look-ups, as a relation that has nothing else. */
  readonly lookups: Relation | undefined;
  readonly secrets: Secrets;
  readonly pool: Pool;
  readonly timeZone: string;
}

/** One scan's order to the members. */
export interface Order {
  /** Those that the engine asked for, and then the rest of the key. */
  readonly columns: readonly Field[];
  /** Where the key is among them. */
  readonly key: readonly number[];
  readonly request: ScanRequest;
  /** Gives a member's rows in these columns. */
  readonly read: Rows;
  /** Fetches the same, but has no say in the table's columns. */
  readonly prefetch: Rows;
  /** Throws SchemaChange if the table's columns are no longer the ones that were planned. */
  readonly check: () => void;
}

export abstract class Collector implements Relation {
  readonly key: readonly string[] | undefined;
  readonly lookups: readonly Lookup[] | undefined;
  readonly methods: NonNullable<Relation['methods']>;
  readonly transfer: Transfer;
  protected readonly members: readonly Member[];
  protected readonly collection: Collection;
  protected readonly context: SourceContext;
  /** They only ever widen, and keep their order once the engine has seen them. */
  #columns: readonly Field[] = [];

  constructor(collection: Collection, context: SourceContext) {
    const { entries, key, lookups } = collection;
    this.collection = collection;
    this.context = context;
    this.key = key.length > 0 ? key : undefined;
    this.members = entries.map((entry) => new Member(entry, collection.secrets, context));
    this.methods = [...this.members, ...(lookups?.methods ?? [])];
    this.transfer = totalOf(
      () => this.methods.map(({ transfer }) => transfer),
      () => this.awaited.map(({ transfer }) => transfer),
    );
    this.lookups = lookups?.lookups?.map((lookup) => {
      const fetch: Lookup['fetch'] = async (...asked) => this.#conformed(await lookup.fetch(...asked), lookups);
      // Not a copy, since what a look-up says of itself may change.
      return Object.assign(Object.create(lookup) as Lookup, { fetch });
    });
  }

  /** Resolves once there are columns to plan with. */
  abstract open(): Promise<void>;

  abstract readonly mayGrow: boolean;

  /** The members whose rows may be in the table. */
  protected abstract readonly serving: readonly Member[];

  /** The members that are to be read to their ends. */
  protected abstract readonly awaited: readonly Member[];

  protected abstract collect(order: Order, watch: Watch): AsyncIterable<Batch>;

  /** Whether a column that a member or look-up has is one of the table's. */
  protected abstract admits(column: string): boolean;

  get columns(): readonly Field[] {
    const { declared, lookups } = this.collection;
    const found = [...this.serving.map(({ columns }) => columns), lookups?.columns ?? []].flat();
    this.#columns = combinedColumns([this.#columns, found.filter(({ name }) => this.admits(name)), declared]);
    return this.#columns;
  }

  get blank(): boolean {
    return !this.mayGrow && this.serving.every(({ relation }) => relation === undefined || relation.blank === true);
  }

  scan(request: ScanRequest, signal: AbortSignal): AsyncIterable<Batch | Coverage> {
    // Not in the generator, which starts only when it is first read: the columns may have widened by then.
    return this.#scan(this.#order(request), request.columns.length, signal);
  }

  async *#scan(order: Order, width: number, signal: AbortSignal): AsyncGenerator<Batch | Coverage> {
    const asked = Array.from({ length: width }, (_, index) => index);
    for await (const batch of this.collect(order, new Watch(this.context.host.clock, signal)))
      if (batch.length > 0) yield batch.pick(asked);
    yield COVERED;
  }

  protected forgetColumns(): void {
    this.#columns = [];
  }

  /** Resolves to whether `work` has changed the columns. */
  protected async changedBy(work: () => Promise<unknown>): Promise<boolean> {
    const [before, wasBlank] = [this.columns, this.blank];
    await work();
    return this.columns.some(({ type }, index) => type !== before.at(index)?.type) || this.blank !== wasBlank;
  }

  /** Opens a member, which must have these columns, unless it may yet show them. */
  protected async require(member: Member, names: readonly string[]): Promise<Relation> {
    const relation = await member.open();
    const { columns, mayGrow, blank } = relation;
    const own = columns.map(({ name }) => name);
    const missing = names.find((name) => !own.includes(name));
    if (missing === undefined || mayGrow === true || blank === true) return relation;
    throw new EddylineError(SqlState.badCatalog, `it has no column "${missing}"`, { hint: didYouMean(missing, own) });
  }

  #order(given: ScanRequest): Order {
    const { key, timeZone } = this.collection;
    const known = this.columns;
    const names = [...new Set([...given.columns, ...key])];
    const request = { ...given, columns: names };
    const columns = names.map((name): Field => known.find((each) => each.name === name) ?? { name, type: 'unknown' });
    const check = (line = 1): void => this.#check(columns, given.watchNewColumns ? known.length : Infinity, line);
    return {
      columns,
      key: key.map((name) => names.indexOf(name)),
      request,
      check,
      async *read(member, signal) {
        const fit = (line: number): void => {
          check(line);
          keepSpelling(member.relation as Relation, columns);
        };
        for await (const own of member.batches(request, signal, fit))
          yield conform(own.batch, own.columns, columns, timeZone);
      },
      async *prefetch(member, signal) {
        for await (const { batch } of member.batches(request, signal)) yield batch;
      },
    };
  }

  /** The table may have up to `most` columns. */
  #check(planned: readonly Field[], most: number, line: number): void {
    const { columns } = this;
    const differs = (now: Field): boolean => planned.some(({ name, type }) => name === now.name && type !== now.type);
    const changed = columns.find((column, index) => index >= most || differs(column));
    if (changed !== undefined) throw new SchemaChange(changed, line, HINT);
  }

  #conformed(found: Found, lookups: Relation): Found {
    return (planned, watchNewColumns) => {
      const most = watchNewColumns ? this.columns.length : Infinity;
      for (let line = 1; ;) {
        this.#check(planned, most, line);
        keepSpelling(lookups, planned);
        const own = lookups.columns.filter(({ name }) => planned.some((column) => column.name === name));
        try {
          return conform(found(own, true), own, planned, this.collection.timeZone);
        } catch (error) {
          if (!(error instanceof SchemaChange)) throw error;
          ({ line } = error);
        }
      }
    };
  }
}
