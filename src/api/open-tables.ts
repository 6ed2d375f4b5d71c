/** The sources that one query reads, from their opening to their closing. They outlast its plans. */
import { COVERED, type Fired, type Relation, type Source, type Transfer } from '../catalog/source.ts';
import { EddylineError, isMistake, messageOf, SqlState } from '../data/errors.ts';
import { withAlternatives } from '../exec/access/alternatives.ts';
import type { Tuning } from '../exec/operator.ts';
import type { Budget, Host } from '../host/host.ts';
import { onAbort } from '../io/abort.ts';
import { displayName } from '../io/redact.ts';
import type { OpenTable, TableReference } from '../plan/bind/binder.ts';

export interface TablesContext {
  readonly sourceOf: (reference: TableReference) => Source;
  readonly host: Host;
  readonly pool: Budget;
  readonly tuning: Tuning;
  /** Its reason is an EddylineError. */
  readonly signal: AbortSignal;
}

/** Which failures leave an `incomplete` answer, and not an error. */
type Gaps = 'none' | 'optional' | 'any';

/** Made once, since the default reason costs a stack trace for every query. */
const ENDED = new EddylineError(SqlState.canceled, 'the query has ended');

/** Stands in for a source that could not even be opened. */
const UNREADABLE: Relation = {
  columns: [],
  blank: true,
  // oxlint-disable-next-line require-await -- the contract is asynchronous.
  async *scan() {
    yield COVERED;
  },
};

export class OpenTables {
  /** By key, as each is opened. */
  readonly byKey = new Map<string, OpenTable>();
  /** What each has fetched, as far as it has said while being opened. */
  readonly transfers = new Map<string, Transfer>();
  /** By key, why an optional part of a table is missing. */
  readonly losses = new Map<string, EddylineError>();
  /** Set once rows that cannot be taken back have left the engine. */
  delivered = false;
  readonly references: readonly TableReference[];
  readonly #context: TablesContext & { readonly fired: Fired };
  readonly #lifetime: AbortController;
  #opening: Promise<void> | undefined;
  #gaps: Gaps = 'none';

  /** `lifetime` is aborted when the query ends. */
  constructor(
    references: readonly TableReference[],
    lifetime: AbortController,
    context: TablesContext & { readonly fired: Fired },
  ) {
    this.references = references;
    this.#lifetime = lifetime;
    this.#context = context;
  }

  /** True if every source costs only processor time. */
  get areLocal(): boolean {
    return [...this.byKey.values()].every(({ relation }) => relation.local);
  }

  get failures(): number {
    return [...this.byKey.values()].filter(({ failure }) => failure !== undefined).length + this.losses.size;
  }

  allowGaps(gaps: Gaps): void {
    this.#gaps = gaps;
  }

  /** Opens them all at once. */
  open(): Promise<void> {
    const { sourceOf, host, pool, fired, tuning } = this.#context;
    const { signal } = this.#lifetime;
    const openOne = async (reference: TableReference): Promise<void> => {
      const [{ key }, name] = [reference, nameOf(reference)];
      const firedHere: Fired = (rule, reason) => fired(rule, `${name}: ${reason}`);
      try {
        const relation = await sourceOf(reference).open({
          name,
          host,
          budget: pool,
          signal,
          report: (transfer) => this.transfers.set(key, transfer),
          lost: (error, needed = false) => this.#lose(key, error, needed),
          mayRestart: () => !this.delivered,
          fired: firedHere,
        });
        const adaptive = tuning.routing !== 'fixed';
        const lookups = withAlternatives(relation.lookups ?? [], {
          clock: host.clock,
          fired: firedHere,
          signal,
          adaptive,
        });
        if (signal.aborted) relation.close?.();
        else this.byKey.set(key, { name, relation, lookups, hasGap: () => this.losses.has(key) });
      } catch (error) {
        this.byKey.set(key, { name, relation: UNREADABLE });
        this.#failed(key, error);
      }
    };
    return (this.#opening ??= this.#unlessAborted(Promise.all(this.references.map(openOne))).then(() => {}));
  }

  /** Has the sources look further, and widen their columns. Resolves to whether anything changed. */
  async survey(wait: boolean, keys: Iterable<string> = this.byKey.keys()): Promise<boolean> {
    const surveyOne = async (key: string): Promise<boolean | undefined> => {
      const { relation, failure } = this.byKey.get(key) as OpenTable;
      try {
        return failure === undefined && (await relation.survey?.(wait));
      } catch (error) {
        this.#failed(key, error);
        return true;
      }
    };
    return (await this.#unlessAborted(Promise.all(Array.from(keys, surveyOne)))).includes(true);
  }

  /** Notes a source's failure and returns true, if the query may go on. A mistake in the query is no such failure. */
  tolerates(key: string, thrown: unknown): boolean {
    const error = this.errorOf(key, thrown);
    if (this.#gaps !== 'any' || isMistake(error) || this.#context.signal.aborted) return false;
    (this.byKey.get(key) as OpenTable).failure ??= error;
    return true;
  }

  /** Built-in sources throw located errors already. A custom one may throw anything. */
  errorOf(key: string, thrown: unknown): EddylineError {
    if (thrown instanceof EddylineError) return thrown;
    const source = (this.byKey.get(key) as OpenTable).name;
    return new EddylineError(SqlState.ioError, `${source}: ${messageOf(thrown)}`, { source, cause: thrown });
  }

  /** Stops the sources' own work, such as downloads. */
  disconnect(): void {
    this.#lifetime.abort(ENDED);
  }

  close(): void {
    this.disconnect();
    for (const { relation } of this.byKey.values()) relation.close?.();
  }

  #lose(key: string, error: EddylineError, needed: boolean): void {
    if (this.#gaps === 'none' || (needed && this.#gaps !== 'any')) throw error;
    const earlier = this.losses.get(key);
    this.losses.set(key, earlier ? new EddylineError(earlier.code, `${earlier.message}; ${error.message}`) : error);
  }

  #failed(key: string, thrown: unknown): void {
    if (!this.tolerates(key, thrown)) throw this.errorOf(key, thrown);
  }

  #unlessAborted<T>(work: Promise<T>): Promise<T> {
    const { signal } = this.#context;
    return new Promise((resolve, reject) => {
      const unlisten = onAbort(signal, () => reject(signal.reason as Error));
      work.then(resolve, reject).finally(unlisten);
      signal.throwIfAborted();
    });
  }
}

export function nameOf({ kind, name }: TableReference): string {
  return kind === 'file' ? displayName(name) : name;
}
