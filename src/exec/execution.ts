/** One run of a plan: it waits for the sources, admits what they bring, and lets the dataflow work in time slices. */
import { Restart, SchemaChange } from '../catalog/source.ts';
import type { Batch } from '../data/batch.ts';
import type { Host } from '../host/host.ts';
import { onAbort } from '../io/abort.ts';
import type { OpenTable } from '../plan/bind/binder.ts';
import { estimator } from '../plan/estimate.ts';
import type { Program, Scan } from '../plan/plan.ts';
import { buildDataflow } from './build.ts';
import type { Dataflow, Node } from './dataflow.ts';
import { Feed, type Mark } from './feed.ts';
import type { Context, Task } from './operator.ts';
import { Inbox } from './requests/inbox.ts';
import type { Requests } from './requests/requests.ts';
import { SourceFailure } from './source-failure.ts';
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
  /** Local ones are read in this order. */
  readonly feeds: readonly Feed[];
  readonly #options: ExecutionOptions;
  readonly #stalls: Stalls;
  /** While set, no reply is admitted. */
  #replaying = false;
  #sliceEnd = 0;
  #wake = (): void => {};

  constructor(program: Program, options: ExecutionOptions) {
    const { tables, watched, requests } = options;
    const inbox = new Inbox(program, requests, tables, watched);
    const context: Context = {
      ...options.context,
      inbox,

      wait: (reply, resume) => inbox.wait(reply, resume),
    };
    requests.onArrival = () => this.#wake();
    this.inbox = inbox;
    this.#options = options;
    this.#stalls = new Stalls(options.host.clock);
    this.program = program;
    this.dataflow = buildDataflow(program, context);
    // A snapshot must see a table at one point, however often it is named. Otherwise each mention of a local one
    // is read in its own turn, which costs less than storing one while the other is read.
    const groups = new Map<string | number, Node[]>();
    for (const leaf of readingOrder(this.dataflow.root, program)) {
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
  }

  get finished(): boolean {
    return this.dataflow.root.state === 'ended';
  }

  marks(): Map<number, Mark> {
    return new Map(this.feeds.map((feed) => [feed.ordinal, feed.mark]));
  }

  /** Reads only as far as an earlier run had, or with no marks, to the end. */
  stopAt(marks: ReadonlyMap<number, Mark> | undefined): void {
    this.#replaying = marks !== undefined;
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
        if (this.dataflow.behind && (this.#stalls.due || failure !== undefined || (this.#replaying && this.idle))) {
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
            if (!(error.cause instanceof SchemaChange || error.cause instanceof Restart) && tolerated(error))
              feed.end();
            else failure ??= error;
          }
        }
        if (!this.#replaying) failure ??= this.inbox.admit(tolerated);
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
    const due = this.feeds.filter((feed) => feed.isDue);
    const local = due.find((feed) => feed.table.relation.local);
    const { requests, signal } = this.#options;
    const swamped = requests.unanswered > MAX_UNANSWERED && !this.#replaying;
    const active = swamped ? [] : due.filter((feed) => feed === local || !feed.table.relation.local);
    if (!signal.aborted) {
      const woken = new Promise<void>((resolve) => (this.#wake = resolve));
      for (const feed of active) feed.pull(() => this.#wake());
      if (!active.some((feed) => feed.hasArrival) && (this.#replaying || requests.arrivals.length === 0))
        await (local === undefined && this.dataflow.behind ? this.#stalls.wait(woken, this.#wake) : woken);
    }
    return due.filter((feed) => feed.hasArrival);
  }
}

/** The scans, each join's smaller inputs before its larger ones, so that the largest need not be stored. */
function readingOrder(root: Node, program: Program): Node[] {
  const rowsOf = estimator(program);
  const seen = new Set<Node>();
  const visit = (node: Node): void => {
    if (seen.has(node)) return;
    seen.add(node);
    const joins = node.plan.kind === 'eddy' || node.plan.kind === 'join';
    const inputs = joins ? node.inputs.toSorted((a, b) => rowsOf(a.plan) - rowsOf(b.plan)) : node.inputs;
    // A recursion's first input drives the joins in its step.
    for (const input of node.plan.kind === 'recursive' ? inputs.toReversed() : inputs) visit(input);
  };
  visit(root);
  return [...seen].filter((node) => node.plan.kind === 'scan');
}
