import { SchemaChange } from '../../catalog/source.ts';
import type { Batch } from '../../data/batch.ts';
import { lifetimeWithin } from '../../io/abort.ts';
import { Gauge } from '../../io/gauge.ts';
import type { Member } from './member.ts';
import type { Watch } from './watch.ts';

export type Rows = (member: Member, signal: AbortSignal) => AsyncIterable<Batch>;

/** What is asked of a member: its rows, or only that something be done. */
export type Work = (member: Member, signal: AbortSignal) => AsyncIterable<Batch> | Promise<unknown>;

/** One member's work, which is looked at but never waited for. A failure is left with the member. */
export class Reading {
  readonly member: Member;
  /** In rows, or in bytes if the work gives none. Bytes that make no row yet end a silence too. */
  readonly gauge: Gauge;
  /** How many have been taken. */
  rows = 0;
  state: 'running' | 'ended' | 'failed' = 'running';
  readonly #watch: Watch;
  readonly #lifetime: AbortController;
  readonly #batches: AsyncGenerator<Batch, void>;
  #batch: Batch | undefined;
  #change: SchemaChange | undefined;
  #pulling = false;
  #givesRows = true;
  #bytes: number;

  constructor(member: Member, work: Work, watch: Watch) {
    this.member = member;
    this.gauge = new Gauge(watch.clock, member.openingMs / 2);
    this.#watch = watch;
    this.#lifetime = lifetimeWithin(watch.signal);
    this.#bytes = member.transfer.bytes;
    this.#batches = this.#perform(work);
    member.rest(false);
  }

  /** At most `most` of the rows that have arrived. If none have, it asks for more, and the watch is notified when they do. */
  take(most = Infinity): Batch | undefined {
    if (this.#change !== undefined) throw this.#change;
    const arrived = this.#batch;
    if (arrived === undefined) return this.#pull();
    const batch = arrived.slice(0, most);
    this.#batch = batch.length < arrived.length ? arrived.slice(most, arrived.length) : undefined;
    this.rows += batch.length;
    return batch;
  }

  /** Has it fetch on, for a later reading that will find the rows at hand. */
  discard(): void {
    while (this.take() !== undefined);
  }

  close(): void {
    this.#lifetime.abort();
    this.#batches.return().catch(() => {});
  }

  async *#perform(work: Work): AsyncGenerator<Batch, void> {
    const begun = work(this.member, this.#lifetime.signal);
    this.#givesRows = !(begun instanceof Promise);
    if (begun instanceof Promise) await begun;
    else yield* begun;
  }

  #pull(): undefined {
    if (this.state !== 'running') return;
    const { bytes } = this.member.transfer;
    if (bytes > this.#bytes && this.#pulling) this.gauge.arrived(this.#givesRows ? 0 : bytes - this.#bytes);
    this.#bytes = bytes;
    this.gauge.wait();
    if (!this.#pulling) void this.#next();
  }

  async #next(): Promise<void> {
    this.#pulling = true;
    try {
      const next = await this.#batches.next();
      if (next.done === true) this.state = 'ended';
      else this.#batch = next.value;
    } catch (error) {
      if (error instanceof SchemaChange) this.#change = error;
      else if (!this.#lifetime.signal.aborted) {
        this.member.fail(error);
        this.state = 'failed';
      }
    }
    this.gauge.arrived(this.#batch?.length ?? 0);
    this.#pulling = false;
    this.#watch.notify();
  }
}
