/** What one query's use of a table's endpoints shares: the records, the counts, and the wording of errors. */
import type { Endpoint } from '../../catalog/schema.ts';
import type { Lookup, SourceContext } from '../../catalog/source.ts';
import { EddylineError } from '../../data/errors.ts';
import { Meter } from '../../io/request.ts';
import { blame } from '../blame.ts';
import type { ApiClient, Caller } from './client.ts';
import { KeyFetcher } from './lookup.ts';
import { RecordStore, type Columns, type Span } from './record-store.ts';
import type { Secrets } from './secrets.ts';

export interface Route {
  readonly client: ApiClient;
  readonly endpoint: Endpoint;
}

export class ApiAccess {
  readonly store: RecordStore;
  readonly caller: Caller;
  readonly lookups: readonly Lookup[];
  readonly #fetchers: readonly KeyFetcher[];
  readonly #secrets: Secrets;
  readonly #name: string;

  constructor(lookups: readonly Route[], columns: Columns, secrets: Secrets, context: SourceContext) {
    this.store = new RecordStore(columns, context);
    this.caller = { signal: context.signal, meter: new Meter() };
    context.report?.(this.caller.meter);
    this.#secrets = secrets;
    this.#name = context.name;
    this.#fetchers = lookups.map(
      ({ client, endpoint }) => new KeyFetcher(client, endpoint, this.store, this.caller, context.host.clock),
    );
    this.lookups = this.#fetchers.map((fetcher) => ({
      needs: fetcher.needs,
      fetch: async (key, types) => {
        const span = await fetcher.fetch(key, types).catch((error: unknown) => this.fail(error));
        return (planned, watchNewColumns) => {
          try {
            return this.store.decode(span, planned, watchNewColumns && columns.mayGrow);
          } catch (error) {
            return this.fail(error);
          }
        };
      },
    }));
  }

  /** The look-ups made so far. */
  get asked(): Promise<Span>[] {
    return this.#fetchers.flatMap(({ asked }) => asked);
  }

  /** Throws it again, naming the table and no secret. */
  fail(error: unknown): never {
    this.caller.signal.throwIfAborted();
    throw error instanceof EddylineError ? blame(this.#secrets.hiddenIn(error), this.#name) : error;
  }
}
