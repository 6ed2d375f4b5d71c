/** The answer so far, again and again, ending with the final one. */
import { Batch } from '../data/batch.ts';
import { typesOf } from '../exec/columns.ts';
import { QUIET } from '../exec/execution.ts';
import type { Clock } from '../host/host.ts';
import { changeAnalysis } from '../plan/changes.ts';
import { columnsOf } from '../plan/tree.ts';
import { Bag } from '../storage/bag.ts';
import type { Attempt, Query } from './query.ts';
import type { Answer, SourceProgress } from './results.ts';

export interface SnapshotOptions {
  /** The least time between snapshots, in milliseconds. */
  readonly every: number;
  readonly maxRows: number;
  /** Also report while nothing changes, and, with no columns, while the sources are being opened. For displays. */
  readonly heartbeat: boolean;
}

/** While no rows come, how often to look for news such as a source being throttled. */
const IDLE_MS = 250;

/** Snapshots take at most one part in ten of the time. */
const REST_PER_COST = 9;

export async function* snapshots(query: Query, options: SnapshotOptions): AsyncGenerator<Answer, void> {
  const { clock } = query.context.host;
  while (options.heartbeat && !(await within(options.every, query.tables.open(), clock))) {
    yield {
      status: 'partial',
      columns: [],
      batches: [],
      rowCount: 0,
      elapsedMs: query.elapsedMs,
      sources: query.progress(),
    };
  }
  let shown: readonly SourceProgress[] = [];
  const attempts = query.attempts(true, (attempt) => refine(query, attempt, options));
  // After a re-plan the sources are replayed, and the answer so far should not be seen to shrink meanwhile.
  const isBehind = ({ rows, prefix }: SourceProgress, i: number): boolean => prefix && rows < (shown[i]?.rows ?? 0);
  for await (const answer of withResult(attempts)) {
    if (answer.status === 'partial' && answer.sources.some(isBehind)) continue;
    shown = answer.sources;
    yield answer;
  }
}

async function* withResult<T>(items: AsyncGenerator<T, T>): AsyncGenerator<T> {
  yield yield* items;
}

async function* refine(
  query: Query,
  { program, columns, execution, memory, errors, awaited }: Attempt,
  options: SnapshotOptions,
): AsyncGenerator<Answer, Answer> {
  const { clock } = query.context.host;
  const rows = new Bag(typesOf(columnsOf(program.root)), changeAnalysis(program.shared)(program.root), memory);
  const answer = (status: Answer['status']): Answer => {
    const batches = [...rows.batches(options.maxRows)].map((batch) => Batch.of(batch.length, batch.columns()));
    return { status, columns, batches, rowCount: rows.size, elapsedMs: query.elapsedMs, sources: query.progress() };
  };
  const position = (): string => {
    const sources = query
      .progress()
      .map(({ rows, state, retries }) => [rows, state.replace('waiting', 'reading'), retries]);
    return [execution.inbox.admitted, ...sources].join();
  };
  let shownAt = position();
  // Over slow sources the first rows are shown at once. Local ones may well be done before anyone could look.
  let due = clock.now() + (query.tables.areLocal ? options.every : 0);
  let cancelTimer: (() => void) | undefined;
  try {
    for await (const event of execution.run()) {
      if (event !== QUIET) {
        rows.add(event);
        continue;
      }
      const start = clock.now();
      if (start >= due && (options.heartbeat || position() !== shownAt)) {
        shownAt = position();
        for await (const batch of execution.flush()) rows.add(batch);
        if (errors?.standing === undefined) yield answer('partial');
        // The reader's own work on the snapshot counts toward its cost.
        await clock.breathe();
        due = clock.now() + Math.max(options.every, REST_PER_COST * (clock.now() - start));
      }
      const ms = options.heartbeat || position() !== shownAt ? due - clock.now() : Math.max(options.every, IDLE_MS);
      cancelTimer?.();
      cancelTimer = clock.after(ms, () => execution.wake());
    }
  } finally {
    cancelTimer?.();
  }
  if (errors?.standing !== undefined && awaited === undefined) throw errors.standing;
  return answer(query.ending().status);
}

function within(ms: number, work: Promise<void>, clock: Clock): Promise<boolean> {
  return new Promise((resolve, reject) => {
    const cancel = clock.after(ms, () => resolve(false));
    work.then(() => resolve(true), reject).finally(cancel);
  });
}

/**
 * Runs `source` at its own pace, and gives a reader who is slower only the newest item. `stop` must make it end, and
 * is called when the reader leaves.
 */
export async function* newest<T>(source: AsyncIterable<T>, stop: () => void): AsyncGenerator<T, void> {
  let item: { readonly value: T } | undefined;
  let ended = false;
  let wake = (): void => {};
  const running = (async () => {
    try {
      for await (const value of source) {
        item = { value };
        wake();
      }
    } finally {
      ended = true;
      wake();
    }
  })();
  const settled = running.catch(() => {});
  try {
    while (item !== undefined || !ended) {
      if (item === undefined) await new Promise<void>((resolve) => (wake = resolve));
      const taken = item;
      item = undefined;
      if (taken !== undefined) yield taken.value;
    }
    await running;
  } finally {
    stop();
    await settled;
  }
}
