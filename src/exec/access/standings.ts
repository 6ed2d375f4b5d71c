import type { Found } from '../../catalog/source.ts';
import type { Value } from '../../data/value.ts';
import { lifetimeWithin } from '../../io/abort.ts';
import type { Reply } from '../requests/requests.ts';
import type { Race } from './race.ts';

interface Asked {
  readonly key: readonly Value[];
  readonly since: number;
  /** How many keys were in flight with it. */
  readonly among: number;
}

/** What of a Competition outlasts its plan, so that the next one takes each key from the same method. */
export class Standings {
  /** But for those whose replies came too late to count. */
  readonly asked = new Map<Reply<Found>, Asked>();
  leader: Race['leader'] = 'look-ups';
  /** The most keys that any plan has wanted. */
  wanted = 0;
  /** The scan alone does the rest. */
  decided = false;
  readonly #query: AbortSignal;
  #flight: AbortController;

  constructor(query: AbortSignal) {
    this.#query = query;
    this.#flight = lifetimeWithin(query);
  }

  /** For the look-ups in flight. */
  get signal(): AbortSignal {
    return this.#flight.signal;
  }

  cancel(): void {
    this.#flight.abort();
    this.#flight = lifetimeWithin(this.#query);
  }
}
