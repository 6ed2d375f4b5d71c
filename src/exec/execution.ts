/** One run of a plan: it waits for the sources, admits what they bring, and lets the dataflow work in time slices. */
import type { Batch } from '../data/batch.ts';
import type { Host } from '../host/host.ts';
import { onAbort } from '../io/abort.ts';
import type { OpenTable } from '../plan/bind/binder.ts';
import type { Program, Scan } from '../plan/plan.ts';
import { programNodes } from '../plan/tree.ts';
import { SplitCache } from '../sources/split-cache.ts';
import { buildDataflow } from './build.ts';
import type { Dataflow, Node } from './dataflow.ts';
import { Feed, type Mark } from './feed.ts';
import { KeySet } from './keys/key-set.ts';
import type { Context, Task } from './operator.ts';
import { ReadingOrder } from './reading-order.ts';
import { Inbox } from './requests/inbox.ts';
import type { Requests } from './requests/requests.ts';
import { callsForNewPlan, SourceFailure } from './source-failure.ts';
import { Stalls } from './spill/stalls.ts';
import type { ThreadPool } from './threads/thread-pool.ts';

/** How long work may go on before I/O, timers and cancellation get a turn. */
const SLICE_MS = 10;

/** With more requests out than this, no more rows are read to make others. */
const MAX_UNANSWERED = 10_000;

/** No work is runnable, and every admitted row has had its full effect: a snapshot can be taken. */
export const QUIET = 'quiet';

export interface ExecutionOptions {
  readonly tables: ReadonlyMap<string, OpenTable>;
  /** The keys of the tables in which a new column must be reported. */
  readonly watched: ReadonlySet<string>;
  /** With `errors`, snapshots can be taken. */
  readonly context: Omit<Context, 'wait' | 'inbox'>;
  readonly requests: Requests;
  /** Whether the query goes on without the rest of a source that has failed. */
  readonly tolerated: (failure: SourceFailure) => boolean;
  readonly host: Host;
  readonly threads: ThreadPool;
  readonly signal: AbortSignal;
}

export class Execution {
  readonly program: Program;
  readonly dataflow: Dataflow;
  readonly inbox: Inbox;
  readonly feeds: readonly Feed[];
  readonly #options: ExecutionOptions;
  readonly #stalls: Stalls;
  readonly #order: ReadingOrder;
  #sliceEnd = 0;
  #wake = (): void => {};

  constructor(program: Program, options: ExecutionOptions) {
    const { tables, watched, requests } = options;
    const inbox = new Inbox(program, requests, tables, watched);
    const collected = programNodes(program).filter((plan) => plan.kind === 'keys');
    const context: Context = {
      ...options.context,
      inbox,
      keySets: new Map(collected.map((plan) => [plan.id, new KeySet(plan, options.context.memory)])),
      wait: (reply, resume) => inbox.wait(reply, resume),
    };
    requests.onArrival = () => this.#wake();
    this.inbox = inbox;
    this.#options = options;
    this.#stalls = new Stalls(options.host.clock);
    this.program = program;
    this.dataflow = buildDataflow(program, context);
    this.#order = new ReadingOrder(program, this.dataflow);
    // A snapshot must see a table at one point, however often it is named. Otherwise each mention of a local one
    // is read in its own turn, which costs less than storing one while the other is read.
    const groups = new Map<string | number, Node[]>();
    for (const leaf of this.#order.leaves) {
      const { table, ordinal } = leaf.plan as Scan;
      const group = context.errors === undefined && tables.get(table)?.relation.local ? ordinal : table;
      groups.set(group, [...(groups.get(group) ?? []), leaf]);
    }
    this.feeds = [...groups.values()].map((leaves) => {
      const { table } = leaves[0].plan as Scan;
      return new Feed(tables.get(table) as OpenTable, leaves, watched.has(table), {
        ...options,
        context,
        dataflow: this.dataflow,
      });
    });
    for (const [key, { relation }] of tables) {
      const feeds = this.feeds.filter((feed) => feed.key === key);
      if (feeds.length < 2) continue;
      const cache = new SplitCache(
        relation,
        feeds.map(({ request }) => request),
        context.memory,
      );
      for (const feed of feeds) feed.cache = cache;
    }
  }

  get finished(): boolean {
    return this.dataflow.root.state === 'ended';
  }

  /** How many records a table has given, by any access method. */
  recordsOf(table: string): number {
    return (this.feeds.find(({ key }) => key === table)?.records ?? 0) + (this.inbox.recordsOf(table) ?? 0);
  }

  marks(): Map<number, Mark> {
    return new Map(this.feeds.map((feed) => [feed.ordinal, feed.mark]));
  }

  /** Reads only as far as an earlier run had, or with no marks, to the end. */
  stopAt(marks: ReadonlyMap<number, Mark> | undefined): void {
    this.inbox.replaying = marks !== undefined;
    for (const feed of this.feeds) feed.stopAt = marks && (marks.get(feed.ordinal) ?? { records: 0, ended: false });
  }

  /** True when no feed has anything more to give, as `stopAt` has it. */
  get idle(): boolean {
    return !this.feeds.some((feed) => feed.isDue);
  }

  /** Brings on a quiet point, if the run is only waiting. */
  wake(): void {
    this.#wake();
  }

  /** Gives the root's batches, each valid until the next step, and QUIET between rounds of input. */
  async *run(): AsyncGenerator<Batch | typeof QUIET> {
    const { signal, tolerated } = this.#options;
    const unlisten = onAbort(signal, () => this.#wake());
    try {
      for (let failure: SourceFailure | undefined; ;) {
        yield* this.#work(this.dataflow.run());
        if (this.finished) return;
        // A run that is given up and the one that replays it must both have given every row that their marks imply.
        if (
          this.dataflow.behind &&
          (this.#stalls.due || failure !== undefined || (this.inbox.replaying && this.idle))
        ) {
          yield* this.#stalls.catchUp(this.#work(this.dataflow.catchUp()));
          continue;
        }
        // Only now, so that the rows which came with the failure have had their effect, as the marks say.
        if (failure !== undefined) throw failure;
        yield QUIET;
        for (const feed of await this.#arrivals()) {
          try {
            feed.admit();
          } catch (error) {
            if (!(error instanceof SourceFailure)) throw error;
            if (!callsForNewPlan(error.cause) && tolerated(error)) feed.end();
            else failure ??= error;
          }
        }
        if (!this.inbox.replaying) failure ??= this.inbox.admit(tolerated);
      }
    } finally {
      unlisten();
      await Promise.all(this.feeds.map((feed) => feed.stop()));
    }
  }

  /** At a quiet point: gives the changes that bring the root's rows up to date. */
  flush(): AsyncGenerator<Batch> {
    return this.#work(this.dataflow.flush());
  }

  async *#work(task: Task): AsyncGenerator<Batch> {
    const {
      host: { clock },
      context: { memory },
      signal,
    } = this.#options;
    for (let done = false; !done;) {
      if (clock.now() >= this.#sliceEnd) {
        if (this.#sliceEnd > 0) await clock.breathe();
        this.#sliceEnd = clock.now() + SLICE_MS;
      }
      signal.throwIfAborted();
      if (memory.relieve()) continue;
      const step = task.next();
      done = step.done ?? false;
      if (step.value !== undefined) yield step.value as Batch;
    }
  }

  /** Remote sources are all read at once. Local ones cost only processor time, so they take turns. */
  async #arrivals(): Promise<Feed[]> {
    for (const feed of this.feeds) if (feed.leaves.every((leaf) => leaf.state === 'abandoned')) await feed.stop();
    const { requests, signal, host } = this.#options;
    const { replaying } = this.inbox;
    const now = host.clock.now();
    const due = this.feeds.filter((feed) => feed.isDue);
    const ready = due.filter((feed) => feed.heldUntil <= now);
    const local = this.#nextLocal(ready.filter((feed) => feed.table.relation.local));
    const swamped = requests.unanswered + this.dataflow.backlog > MAX_UNANSWERED && !replaying;
    const active = swamped ? [] : ready.filter((feed) => feed === local || !feed.table.relation.local);
    if (!signal.aborted) {
      const woken = new Promise<void>((resolve) => (this.#wake = resolve));
      for (const feed of active) feed.pull(() => this.#wake());
      if (!due.some((feed) => feed.hasArrival) && (replaying || requests.arrivals.length === 0)) {
        const deadline = Math.min(
          this.dataflow.deadline,
          ...due.map(({ heldUntil: at }) => (at > now ? at : Infinity)),
        );
        const cancel = deadline < Infinity ? host.clock.after(deadline - now, this.#wake) : undefined;
        await (local === undefined && this.dataflow.behind ? this.#stalls.wait(woken, this.#wake) : woken);
        cancel?.();
      }
    }
    return due.filter((feed) => feed.hasArrival);
  }

  #nextLocal(feeds: readonly Feed[]): Feed | undefined {
    if (feeds.length < 2) return feeds.at(0);
    const { routing, fired } = this.#options.context;
    const feedOf = (leaf: Node): Feed | undefined => feeds.find(({ leaves }) => leaves.includes(leaf));
    if (routing !== 'fixed') this.#order.revise((leaf) => feedOf(leaf) !== undefined, fired);
    return this.#order.leaves.map(feedOf).find((feed) => feed !== undefined);
  }
}
