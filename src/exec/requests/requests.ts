/**
 * One query's look-ups and async function calls. Each distinct one is made once, and its reply serves every operator
 * and every plan, misses included.
 *
 * A reply is not seen when it comes, but when the execution admits it at a quiet point, like any other input. So all
 * who wait for it see it together, and a re-plan can be given exactly the replies that the last plan had.
 */
import type { Type } from '../../data/types.ts';
import type { Value } from '../../data/value.ts';
import { formatValue } from '../../data/text-form.ts';

export class Reply<T = unknown> {
  /** Set once it has been admitted. */
  outcome: { readonly value: T } | { readonly error: unknown } | undefined;
  /** The key of the table that was asked, for a look-up. */
  readonly table: string | undefined;
  /** Set if whoever asked has another way to the same rows. It may then cancel, and a failure is not the table's. */
  readonly signal: AbortSignal | undefined;

  constructor(table?: string, signal?: AbortSignal) {
    this.table = table;
    this.signal = signal;
  }
}

export interface Arrival {
  readonly reply: Reply;
  readonly outcome: NonNullable<Reply['outcome']>;
}

export class Requests {
  /** The replies that have come and are not yet admitted, oldest first. */
  readonly arrivals: Arrival[] = [];
  /** Called when one comes. */
  onArrival = (): void => {};
  readonly #replies = new Map<string, Reply>();
  #unanswered = 0;

  get unanswered(): number {
    return this.#unanswered;
  }

  known<T>(name: string): Reply<T> | undefined {
    return this.#replies.get(name) as Reply<T> | undefined;
  }

  /** `make` is called only for the first request of that name, unless that has been canceled. */
  request<T>(name: string, make: () => Promise<T>, table?: string, signal?: AbortSignal): Reply<T> {
    const known = this.known<T>(name);
    if (known !== undefined && (!known.signal?.aborted || (known.outcome && 'value' in known.outcome))) return known;
    const reply = new Reply<T>(table, signal);
    const arrive = (outcome: Arrival['outcome']): void => {
      this.#unanswered--;
      this.arrivals.push({ reply, outcome });
      this.onArrival();
    };
    this.#replies.set(name, reply);
    this.#unanswered++;
    new Promise<T>((resolve) => resolve(make())).then(
      (value) => arrive({ value }),
      (error: unknown) => arrive({ error }),
    );
    return reply;
  }

  /** Keeps a result that needed no waiting. */
  remember<T>(name: string, value: T): void {
    this.#replies.set(name, Object.assign(new Reply<T>(), { outcome: { value } }));
  }
}

/** The same for the same values, whichever of their types a plan gives them. */
export function requestName(target: string, types: readonly Type[], values: readonly Value[]): string {
  return JSON.stringify([
    target,
    ...values.map((value, i) => (value === null ? null : formatValue(types[i], value, { timeZone: 'UTC' }))),
  ]);
}

/** Thrown through a loop by a function whose result is not in yet. It is no Error, since a stack trace would cost. */
export class Suspension {
  readonly reply: Reply;

  constructor(reply: Reply) {
    this.reply = reply;
  }
}
