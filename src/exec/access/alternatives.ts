/**
 * Several look-ups of one key, as one. Keys wait in a single queue, and each method takes some when it has room, so a
 * faster one takes more. A key that is overdue or has failed goes to another method too, and the first reply counts.
 */
import type { Capacity, Fired, Found, Lookup } from '../../catalog/source.ts';
import { grouped } from '../../data/counted.ts';
import { messageOf } from '../../data/errors.ts';
import { Queue } from '../../data/queue.ts';
import type { Type } from '../../data/types.ts';
import type { Value } from '../../data/value.ts';
import type { Clock } from '../../host/host.ts';
import { onAbort } from '../../io/abort.ts';
import { movingAverage } from '../moving-average.ts';
import { DEFAULT_CONCURRENCY } from './race.ts';

const RECENCY = 0.3;
/** A key is overdue after this many times the usual latency and a little more, or before any is known, after a while. */
const PATIENCE = 3;
const SLACK_MS = 50;
const FIRST_PATIENCE_MS = 500;
/** A method that is getting no keys gets one again after the others have had this many requests. */
const EXPLORATION_PERIOD = 32;
/** After this many failures in a row, a method gets only the keys that others have failed. */
const MAX_FAILURES = 3;
/** The best method is said to have changed only by this margin. */
const MARGIN = 1.5;

export interface Surroundings {
  readonly clock: Clock;
  readonly fired: Fired;
  readonly signal: AbortSignal;
  /** Without it, a method is used only when those before it fail. */
  readonly adaptive: boolean;
}

interface Job {
  readonly key: readonly Value[];
  readonly types: readonly Type[];
  readonly columns: readonly string[];
  readonly signal: AbortSignal | undefined;
  readonly resolve: (found: Found) => void;
  readonly reject: (error: unknown) => void;
  readonly tried: Method[];
  done: boolean;
}

class Method {
  readonly lookup: Lookup;
  readonly name: string;
  readonly batch: number;
  /** How many keys it can have in flight. */
  readonly width: number;
  /** When each key in flight was sent, oldest first. */
  readonly flying = new Map<Job, number>();
  latencyMs = Number.NaN;
  failures = 0;
  /** How many keys the others have had since its last. */
  passedOver = Infinity;

  constructor(lookup: Lookup, index: number) {
    const { batch = 1, concurrency = DEFAULT_CONCURRENCY } = lookup.capacity ?? {};
    this.lookup = lookup;
    this.name = lookup.name ?? `look-up ${index + 1}`;
    this.batch = batch;
    this.width = batch * concurrency;
  }

  /** A method that has stalled is slow before it has answered. `guessMs` stands in for a latency not yet measured. */
  expectedMs(now: number, guessMs: number): number {
    const [oldest = now] = this.flying.values();
    return Math.max(Number.isNaN(this.latencyMs) ? guessMs : this.latencyMs, now - oldest, 1e-3);
  }

  sharesApiWith({ lookup }: Method): boolean {
    return lookup.capacity?.api !== undefined && lookup.capacity.api === this.lookup.capacity?.api;
  }
}

/** The look-ups, with the first of each set that need the same columns standing for that whole set. */
export function withAlternatives(lookups: readonly Lookup[], surroundings: Surroundings): Lookup[] {
  const spelt = ({ needs }: Lookup): string => JSON.stringify(needs.toSorted());
  return lookups.map((lookup) => {
    const alike = lookups.filter((other) => spelt(other) === spelt(lookup));
    return alike.length > 1 && alike[0] === lookup ? new Alternatives(alike, surroundings) : lookup;
  });
}

class Alternatives implements Lookup {
  readonly needs: readonly string[];
  readonly capacity: Capacity;
  readonly #methods: readonly Method[];
  readonly #surroundings: Surroundings;
  readonly #queue = new Queue<Job>();
  #best: Method;
  #scheduled = false;
  #cancelTimer: (() => void) | undefined;
  /** The methods whose stall or failure has been reported. */
  readonly #reported = new Set<string>();

  constructor(lookups: readonly Lookup[], surroundings: Surroundings) {
    const methods = lookups.map((lookup, index) => new Method(lookup, index));
    const [widest] = methods.toSorted((a, b) => b.width - a.width);
    const width = methods.reduce(
      (sum, each) => sum + (each.sharesApiWith(widest) || each === widest ? 0 : each.width),
      widest.width,
    );
    this.needs = lookups[0].needs;
    this.capacity =
      width === widest.width
        ? (widest.lookup.capacity ?? {})
        : { batch: widest.batch, concurrency: Math.ceil(width / widest.batch) };
    this.#methods = methods;
    this.#best = surroundings.adaptive ? widest : methods[0];
    this.#surroundings = surroundings;
    onAbort(surroundings.signal, () => this.#cancelTimer?.());
  }

  fetch(
    key: readonly Value[],
    types: readonly Type[],
    columns: readonly string[],
    signal?: AbortSignal,
  ): Promise<Found> {
    return new Promise((resolve, reject) => {
      this.#queue.push({ key, types, columns, signal, resolve, reject, tried: [], done: false });
      this.#schedule();
    });
  }

  reaches(key: readonly Value[], types: readonly Type[]): boolean {
    return this.#methods.every(
      (method) => method.lookup.reaches?.(this.#arranged(key, method), this.#arranged(types, method)) ?? true,
    );
  }

  /** Keys and replies come in bursts, and are best dealt with once the whole burst is in. */
  #schedule(): void {
    if (this.#scheduled) return;
    this.#scheduled = true;
    void this.#surroundings.clock.breathe().then(() => {
      this.#scheduled = false;
      this.#dispatch();
    });
  }

  #dispatch(): void {
    const { clock, signal, adaptive } = this.#surroundings;
    this.#cancelTimer?.();
    if (signal.aborted) return;
    const now = clock.now();
    const sound = this.#methods.filter(({ failures }) => failures < MAX_FAILURES);
    const methods = sound.length > 0 ? sound : this.#methods;
    if (!adaptive) return this.#feed(methods[0], Infinity);

    const guessMs = Math.min(FIRST_PATIENCE_MS, ...methods.map(({ latencyMs }) => latencyMs).filter((ms) => ms >= 0));
    const best = this.#chooseBest(methods, now, guessMs);
    const others = methods.filter((method) => method !== best);
    this.#hedge(methods, now);
    for (const other of others) {
      const mayWin = !other.sharesApiWith(best) || other.batch >= best.batch;
      if (
        mayWin &&
        other.flying.size === 0 &&
        other.passedOver >= EXPLORATION_PERIOD * best.batch &&
        this.#queue.size > 1
      )
        this.#feed(other, 1);
    }
    this.#feed(best, best.width - best.flying.size);
    for (const other of others.filter((method) => !method.sharesApiWith(best))) {
      // It helps only if it would answer before the best could get to the end of the queue.
      const drainMs = best.expectedMs(now, guessMs) * (1 + this.#queue.size / best.width);
      if (other.expectedMs(now, guessMs) <= drainMs) this.#feed(other, other.width - other.flying.size);
    }
    const wait = this.#hedge(methods, now) - now;
    if (wait < Infinity) this.#cancelTimer = clock.after(wait, () => this.#dispatch());
  }

  /** By the time that each would take over the keys in hand. */
  #chooseBest(methods: readonly Method[], now: number, guessMs: number): Method {
    const keys = methods.reduce((sum, { flying }) => sum + flying.size, this.#queue.size);
    const msOf = (method: Method): number => method.expectedMs(now, guessMs) * Math.max(1, keys / method.width);
    const [quickest] = methods.toSorted((a, b) => msOf(a) - msOf(b));
    const old = this.#best;
    if (methods.includes(old) && msOf(quickest) * MARGIN > msOf(old)) return old;
    if (methods.includes(old)) {
      const [ms, oldMs] = [quickest, old].map((method) => grouped(method.expectedMs(now, guessMs)));
      this.#surroundings.fired(
        'prefer look-up',
        `${quickest.name} answers in ${ms} ms, and ${old.name} in ${oldMs} ms`,
      );
    }
    return (this.#best = quickest);
  }

  /** Sends overdue keys to a second method, and returns when the next will be overdue. */
  #hedge(methods: readonly Method[], now: number): number {
    let due = Infinity;
    for (const method of this.#methods) {
      const others = methods.filter((other) => other !== method && !other.sharesApiWith(method));
      // While keys are queued, the others have better things to do than to overtake one that is merely slow.
      const usual = (this.#queue.size > 0 ? [method] : [method, ...others])
        .map(({ latencyMs }) => latencyMs)
        .filter((ms) => ms >= 0);
      const patienceMs = usual.length === 0 ? FIRST_PATIENCE_MS : PATIENCE * Math.min(...usual) + SLACK_MS;
      for (const [job, since] of method.flying) {
        const spare = others.find((other) => !job.tried.includes(other) && other.flying.size < other.width);
        if (job.done || spare === undefined) continue;
        due = Math.min(due, since + patienceMs > now ? since + patienceMs : Infinity);
        if (since + patienceMs > now) break;
        this.#report('hedge', method, `has not answered in ${grouped(now - since)} ms, so ${spare.name} is asked too`);
        this.#send(job, spare);
      }
    }
    return due;
  }

  #feed(method: Method, count: number): void {
    for (let i = 0; i < count && this.#queue.size > 0; i++) this.#send(this.#queue.shift(), method);
  }

  #send(job: Job, method: Method): void {
    const { clock } = this.#surroundings;
    const since = clock.now();
    for (const each of this.#methods) each.passedOver = each === method ? 0 : each.passedOver + 1;
    job.tried.push(method);
    method.flying.set(job, since);
    const [key, types] = [this.#arranged(job.key, method), this.#arranged(job.types, method)];
    const answered = (found: Found): void => {
      const ms = clock.now() - since;
      method.latencyMs = movingAverage(method.latencyMs, ms, RECENCY);
      method.failures = 0;
      job.done = true;
      job.resolve(found);
    };
    void new Promise<Found>((resolve) => resolve(method.lookup.fetch(key, types, job.columns, job.signal)))
      .finally(() => {
        method.flying.delete(job);
        this.#schedule();
      })
      .then(answered, (error: unknown) => this.#failed(job, method, error));
  }

  /** A key's parts, in the method's own order. */
  #arranged<T>(parts: readonly T[], { lookup }: Method): T[] {
    return lookup.needs.map((name) => parts[this.needs.indexOf(name)]);
  }

  #failed(job: Job, method: Method, error: unknown): void {
    if (job.signal?.aborted) return job.reject(error);
    method.failures++;
    if (job.done || this.#methods.some(({ flying }) => flying.has(job))) return;
    const next = this.#methods.find((other) => !job.tried.includes(other));
    if (next === undefined || this.#surroundings.signal.aborted) return job.reject(error);
    this.#report('failover', method, `failed (${messageOf(error)}), so ${next.name} takes its keys`);
    this.#send(job, next);
  }

  #report(rule: string, { name }: Method, what: string): void {
    if (!this.#reported.has(rule + name)) this.#surroundings.fired(rule, `${name} ${what}`);
    this.#reported.add(rule + name);
  }
}
