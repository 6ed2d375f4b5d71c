/** What one query's use of a table's endpoints shares: the records, the counts, and the wording of errors. */
import type { Endpoint } from '../../catalog/schema.ts';
import type { Lookup, Relation, SourceContext, Transfer } from '../../catalog/source.ts';
import { placeholdersIn } from '../../catalog/templates.ts';
import { EddylineError } from '../../data/errors.ts';
import { Meter } from '../../io/request.ts';
import { totalOf } from '../../io/transfers.ts';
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
  /** Each endpoint that has been given a caller. */
  readonly methods: NonNullable<Relation['methods']>[number][] = [];
  readonly transfer: Transfer = totalOf(() => this.methods.map(({ transfer }) => transfer));
  readonly lookups: readonly Lookup[];
  readonly #fetchers: readonly KeyFetcher[];
  readonly #secrets: Secrets;
  readonly #context: SourceContext;

  constructor(lookups: readonly Route[], columns: Columns, secrets: Secrets, context: SourceContext) {
    this.store = new RecordStore(columns, context);
    context.report?.(this.transfer);
    this.#secrets = secrets;
    this.#context = context;
    this.#fetchers = lookups.map(
      (route) => new KeyFetcher(route.client, route.endpoint, this.store, this.callerOf(route), context.host.clock),
    );
    this.lookups = this.#fetchers.map((fetcher, index) => ({
      needs: fetcher.needs,
      name: this.methods[index].name,
      capacity: lookups[index].client.capacityOf(lookups[index].endpoint),
      reaches: (key, types) => fetcher.reaches(key, types),
      fetch: async (key, types, _, signal) => {
        const span = await fetcher.fetch(key, types, signal).catch((error: unknown) => this.fail(error));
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

  /** Counts an endpoint's requests on their own. */
  callerOf({ client, endpoint: { path, params = {} } }: Route): Caller {
    const keyed = Object.entries(params).filter(([, value]) => placeholdersIn(String(value)).length > 0);
    const query = keyed.map(([name, value], i) => `${i === 0 ? '?' : '&'}${name}=${String(value)}`).join('');
    const meter = new Meter();
    this.methods.push({ name: this.#secrets.hide(`${client.name} ${path.split('?')[0]}${query}`), transfer: meter });
    return { signal: this.#context.signal, meter };
  }

  /** The look-ups made so far. */
  get asked(): Promise<Span>[] {
    return this.#fetchers.flatMap(({ asked }) => asked);
  }

  /** Throws it again, naming the table and no secret. */
  fail(error: unknown): never {
    this.#context.signal.throwIfAborted();
    throw error instanceof EddylineError ? blame(this.#secrets.hiddenIn(error), this.#context.name) : error;
  }
}
