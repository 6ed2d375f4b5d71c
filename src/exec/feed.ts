/** One read of one table, on its way into the dataflow. */
import { COVERED, type Relation, type ScanRequest, type SourceFilter } from '../catalog/source.ts';
import { Batch } from '../data/batch.ts';
import { EddylineError, SqlState } from '../data/errors.ts';
import type { Scan } from '../plan/plan.ts';
import type { OpenTable } from '../plan/bind/binder.ts';
import { partsOf } from '../sources/parts.ts';
import type { SplitCache } from '../sources/split-cache.ts';
import type { Node } from './dataflow.ts';
import { Narrowing, type Narrowed } from './keys/narrowing.ts';
import type { Operator } from './operator.ts';
import { requestName } from './requests/requests.ts';
import { callsForNewPlan, SourceFailure } from './source-failure.ts';
import { parallelScan, type ParallelOptions } from './threads/parallel-scan.ts';

/** Some records of a source, ready to go in. Rows and counters commit together. */
export interface Admission {
  readonly records: number;
  apply(): void;
}

/** How far a feed has got. */
export interface Mark {
  readonly records: number;
  readonly ended: boolean;
  readonly narrowed?: Narrowed;
}

export class Feed {
  readonly key: string;
  readonly table: OpenTable;
  /** The mentions of the table that this read serves. */
  readonly leaves: readonly Node[];
  records = 0;
  state: 'waiting' | 'reading' | 'done' | 'stopped' = 'waiting';
  /** While set, the feed goes only this far. */
  stopAt: Mark | undefined;
  /** Shared with the table's other feeds, if it has any. */
  cache: SplitCache | undefined;
  readonly #request: ScanRequest;
  readonly #narrowing: Narrowing | undefined;
  readonly #options: ParallelOptions;
  #controller = new AbortController();
  #admissions: AsyncGenerator<Admission> | undefined;
  #inSplits = false;
  #pulling: Promise<void> | undefined;
  #arrived: { readonly step: IteratorResult<Admission> } | { readonly error: unknown } | undefined;
  /** What has arrived is a failure, which is put aside for as long as its readers can do without the scan. */
  #spared = false;
  /** When it was first pulled, and when something last arrived. */
  #startMs: number | undefined;
  #latestMs = 0;

  constructor(table: OpenTable, leaves: readonly Node[], watchNewColumns: boolean, options: ParallelOptions) {
    this.key = (leaves[0].plan as Scan).table;
    this.table = table;
    this.leaves = leaves;
    this.#request = requestFor(
      leaves.map(({ plan }) => plan as Scan),
      watchNewColumns,
    );
    const scan = leaves[0].plan as Scan;
    if (leaves.length === 1 && scan.keyFilters !== undefined)
      this.#narrowing = new Narrowing(scan, this.#request, table.relation, options.context);
    this.#options = options;
  }

  get request(): ScanRequest {
    return this.#narrowing?.request ?? this.#request;
  }

  /** The same for this read in every plan of the query. */
  get ordinal(): number {
    return Math.min(...this.leaves.map(({ plan }) => (plan as Scan).ordinal));
  }

  get elapsedMs(): number {
    return this.#latestMs - (this.#startMs ?? this.#latestMs);
  }

  get mark(): Mark {
    return { records: this.records, ended: this.state === 'done', narrowed: this.#narrowing?.narrowed };
  }

  /** Whether it has more to give that the query wants now. */
  get isDue(): boolean {
    if (this.state === 'done' || this.leaves.every((leaf) => leaf.state === 'abandoned')) return false;
    return this.stopAt === undefined || this.stopAt.ended || this.records < this.stopAt.records;
  }

  /** The time before which it should not be pulled. */
  get heldUntil(): number {
    if (this.stopAt === undefined && this.#readers.every((reader) => reader?.appetite === 'rests')) return Infinity;
    return (this.records === 0 && this.stopAt === undefined && this.state !== 'waiting') ||
      this.#narrowing === undefined
      ? -Infinity
      : this.#narrowing.heldUntil(this.records, this.stopAt);
  }

  get hasArrival(): boolean {
    return this.#arrived !== undefined && !(this.#spared && this.#isDispensable);
  }

  get #readers(): (Operator | undefined)[] {
    return this.leaves.filter(({ state }) => state !== 'abandoned').map(({ outputs }) => outputs.at(0)?.node.operator);
  }

  get #isDispensable(): boolean {
    return this.#readers.every((reader) => (reader?.appetite ?? 'needs') !== 'needs');
  }

  /** Asks for more, unless that is under way. */
  pull(wake: () => void): void {
    if (this.#pulling !== undefined || this.#arrived !== undefined) return;
    const { now } = this.#options.context;
    this.state = 'reading';
    this.#startMs ??= this.#latestMs = now();
    this.#admissions ??= this.#read();
    this.#pulling = this.#admissions
      .next()
      .then(
        (step) => ({ step }),
        (error: unknown) => ({ error }),
      )
      .then((arrived) => {
        this.#arrived = arrived;
        this.#latestMs = now();
        this.#pulling = undefined;
        wake();
      });
  }

  /** Puts what has arrived into the dataflow, or throws a SourceFailure. */
  admit(): void {
    const arrived = this.#arrived;
    if (arrived === undefined) return;
    if ('error' in arrived && !callsForNewPlan(arrived.error) && this.#isDispensable) {
      this.#spared = true;
      for (const reader of this.#readers) reader?.starve?.(arrived.error);
      return;
    }
    this.#arrived = undefined;
    if ('error' in arrived) throw new SourceFailure(this.key, arrived.error);
    if (arrived.step.done) this.end();
    else {
      this.records += arrived.step.value.records;
      arrived.step.value.apply();
    }
  }

  /** The table is what has been read of it. */
  end(): void {
    this.state = 'done';
    for (const leaf of this.leaves) this.#options.dataflow.cover(leaf);
  }

  /** Lets go of the source. It resolves once no other thread is working for this feed. */
  async stop(): Promise<void> {
    if (this.state === 'done' || this.state === 'stopped') return;
    this.state = 'stopped';
    this.#controller.abort();
    const closed = this.#admissions?.return(undefined).catch(() => {});
    // Another kind of source may be stuck in a wait that it cannot abort.
    if (this.table.relation.local || this.#inSplits) await closed;
  }

  #read(): AsyncGenerator<Admission> {
    const { dataflow, context } = this.#options;
    const picks = this.leaves.map(({ plan }) =>
      (plan as Scan).columns.map(({ name }) => this.request.columns.indexOf(name)),
    );
    const fanOut = (batch: Batch): void => {
      for (const [i, leaf] of this.leaves.entries()) {
        const own = batch.pick(picks[i]);
        if (leaf.state === 'open')
          dataflow.admit(leaf, own.length > context.batchRows ? own.chunks(context.batchRows) : own);
      }
    };
    this.#narrowing?.narrow(0, this.stopAt);
    return this.#scan(this.table.relation, picks, fanOut);
  }

  async *#scan(
    relation: Relation,
    picks: readonly number[][],
    fanOut: (batch: Batch) => void,
  ): AsyncGenerator<Admission> {
    const [narrowing, controller] = [this.#narrowing, this.#controller];
    if (narrowing?.isEmpty) return;
    const inBatches = this.stopAt !== undefined && !this.stopAt.ended && this.stopAt.records > 0;
    const threads = inBatches ? undefined : this.#options.threads.count;
    const cached = threads === undefined ? undefined : this.cache?.splits(this.request, threads);
    for await (const item of cached ? [cached, COVERED] : partsOf(relation, this.request, threads, controller.signal)) {
      if ('covers' in item) return;
      if (!(item instanceof Batch)) {
        this.#inSplits = true;
        yield* parallelScan(item, this.leaves, picks, this.#options);
        this.#inSplits = false;
        continue;
      }
      const cut =
        this.stopAt === undefined || this.stopAt.ended
          ? item.length
          : Math.min(this.stopAt.records - this.records, item.length);
      for (const batch of [item.slice(0, cut), item.slice(cut, item.length)]) {
        if (batch.length > 0) yield { records: batch.length, apply: () => fanOut(narrowing?.fresh(batch) ?? batch) };
      }
      if (!narrowing?.narrow(this.records, this.stopAt)) continue;
      controller.abort();
      this.#controller = new AbortController();
      break;
    }
    if (this.#controller !== controller) return yield* this.#scan(relation, picks, fanOut);
    const source = this.table.name;
    throw new EddylineError(
      SqlState.ioError,
      `${source}: the scan ended after ${this.records} rows, without saying that those were all`,
      { source },
    );
  }
}

/** One read that serves them all: a filter is pushed only if each of them has it. */
function requestFor(scans: readonly Scan[], watchNewColumns: boolean): ScanRequest {
  const spelt = ({ column, operator, type, values }: SourceFilter): string =>
    requestName(
      `${operator} ${column}`,
      values.map(() => type),
      values,
    );
  const isCommon = (filter: SourceFilter): boolean =>
    scans.every(({ filters = [] }) => filters.some((each) => spelt(each) === spelt(filter)));
  const limits = scans.flatMap(({ limit }) => limit ?? []);
  return {
    columns: [...new Set(scans.flatMap(({ columns }) => columns.map(({ name }) => name)))],
    watchNewColumns,
    filters: scans[0].filters?.filter(isCommon) ?? [],
    ...(scans.length === 1 && scans[0].anyOf && { anyOf: scans[0].anyOf }),
    limit: limits.length < scans.length ? undefined : Math.max(...limits),
  };
}
