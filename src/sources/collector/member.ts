import {
  SchemaChange,
  type Relation,
  type ScanRequest,
  type SourceContext,
  type Transfer,
} from '../../catalog/source.ts';
import { Batch } from '../../data/batch.ts';
import { EddylineError, SqlState } from '../../data/errors.ts';
import type { Field } from '../../data/types.ts';
import { Meter, type Mirroring } from '../../io/request.ts';
import { totalOf } from '../../io/transfers.ts';
import { Bell } from '../../io/waiting.ts';
import { blamed } from '../blame.ts';
import { openWithLifetime } from '../lifetime.ts';
import type { Secrets } from '../rest/secrets.ts';

/** One of a table's files or lists, as the catalog gives it. */
export interface Entry {
  /** It holds no secrets. */
  readonly name: string;
  readonly optional?: boolean;
  readonly fallbackAfterMs?: number;
  /** Counts the ranges that it serves to the downloads of other entries. */
  readonly lent?: Meter;
  open(context: SourceContext, wanted: Mirroring['wanted']): Promise<Relation>;
}

/** An entry as one query sees it. It is opened when first needed, and keeps what it has fetched even if it fails. */
export class Member {
  readonly entry: Entry;
  readonly transfer: Transfer;
  relation: Relation | undefined;
  /** It names the entry. */
  failure: EddylineError | undefined;
  /** How long it took to open. */
  openingMs = 0;
  readonly #context: SourceContext;
  readonly #secrets: Secrets;
  readonly #recalled: Bell;
  #opening: Promise<Relation> | undefined;
  #reported: Transfer = new Meter();
  #resting = false;

  constructor(entry: Entry, secrets: Secrets, context: SourceContext) {
    this.#secrets = secrets;
    this.entry = entry;
    this.#context = { ...context, name: entry.name, report: (transfer) => (this.#reported = transfer) };
    const own = (): Transfer[] => [this.relation?.transfer ?? this.#reported];
    this.transfer = totalOf(() => own().concat(entry.lent ?? []), own);
    this.#recalled = new Bell(context.host.clock);
  }

  get name(): string {
    return this.entry.name;
  }

  get started(): boolean {
    return this.#opening !== undefined;
  }

  get columns(): readonly Field[] {
    return this.relation?.columns ?? [];
  }

  /** While it rests, its download reads nothing ahead. */
  rest(resting: boolean): void {
    this.#resting = resting;
    if (!resting) this.#recalled.ring();
  }

  open(): Promise<Relation> {
    return (this.#opening ??= this.#open());
  }

  async #open(): Promise<Relation> {
    const { host, signal } = this.#context;
    const started = host.clock.now();
    const wanted = (): Promise<void> | undefined => (this.#resting ? this.#recalled.wait(signal) : undefined);
    this.relation = await openWithLifetime(this.#context, (context) => this.entry.open(context, wanted));
    this.openingMs = host.clock.now() - started;
    return this.relation;
  }

  fail(error: unknown): void {
    this.failure ??= this.#secrets.hiddenIn(EddylineError.from(blamed(error, this.name)));
  }

  /**
   * Its rows, with those of the requested columns that it has. When its columns change, it calls `check` and goes on
   * in the new ones, since the table's may be wide enough already.
   */
  async *batches(
    request: ScanRequest,
    signal: AbortSignal,
    check?: (line: number) => void,
  ): AsyncGenerator<{ readonly batch: Batch; readonly columns: readonly Field[] }> {
    const relation = await this.open();
    for (let [given, line, changes] = [0, 1, 0]; ; changes++) {
      check?.(line);
      const columns = relation.columns.filter(({ name }) => request.columns.includes(name));
      const own = {
        columns: columns.map(({ name }) => name),
        watchNewColumns: request.watchNewColumns || columns.length < request.columns.length,
        filters: request.filters?.filter((filter) => relation.accepts?.(filter)),
        limit: request.limit,
      };
      try {
        let read = 0;
        for await (const item of relation.scan?.(own, signal) ?? []) {
          if (!(item instanceof Batch)) return;
          const batch = item.slice(Math.min(given - read, item.length), item.length);
          given = Math.max(given, (read += item.length));
          if (batch.length > 0) yield { batch, columns };
        }
        throw new EddylineError(
          SqlState.ioError,
          `the scan ended after ${read} rows, without saying that those were all`,
        );
      } catch (error) {
        if (!(error instanceof SchemaChange)) throw error;
        ({ line } = error);
        // A sparse source could change once for each column.
        if (changes > 0) await relation.survey?.(false);
      }
    }
  }
}
