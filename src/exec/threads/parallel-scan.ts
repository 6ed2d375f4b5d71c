/**
 * Reads a large file on every thread. Whoever is free takes the next split, the main thread included, and the
 * results are admitted in file order. So whatever the query has seen is always a prefix of the file.
 */
import { Batch, BATCH_ROWS } from '../../data/batch.ts';
import { EddylineError } from '../../data/errors.ts';
import type { Host } from '../../host/host.ts';
import type { Split, SplitScan } from '../../sources/split-scan.ts';
import type { Dataflow, Node } from '../dataflow.ts';
import type { Admission } from '../feed.ts';
import { taskOf, type Context, type Output, type Task } from '../operator.ts';
import { moveProfile } from '../profile.ts';
import { detachSteps, fragmentService, type Reach, type SplitResult } from './fragment.ts';
import type { Job, ThreadPool } from './thread-pool.ts';

/** How many rows may wait for an earlier split before no more splits are begun. */
const MAX_WAITING_ROWS = 500_000;
/** Fewer may under a small budget, since they are held outside it. */
const BUDGET_PER_WAITING_ROW = 1024;

/** The threads' fragments may hold this share of the budget between them, and each at least this much. */
const FRAGMENT_SHARE = 1 / 4;
const MIN_ALLOWANCE = 2 << 20;

export interface ParallelOptions {
  readonly dataflow: Dataflow;
  readonly context: Context;
  readonly host: Host;
  readonly threads: ThreadPool;
}

/** A fragment, ready to run here or on workers. */
interface Pipeline {
  readonly reach: Reach;
  readonly endedNodes: number;
  /** Its last step is partial. */
  readonly condenses: boolean;
  readonly run: (split: Split) => Promise<SplitResult>;
  readonly job: Job;
  /** Admits a result where the fragment's work ends. */
  readonly admit: (result: SplitResult) => void;
}

/** With several leaves, which are mentions of one table, `fanOut` gets the scanned rows and the fragment has no steps. */
export async function* parallelScan(
  scan: SplitScan,
  leaves: readonly Node[],
  fanOut: (batch: Batch) => void,
  options: ParallelOptions,
): AsyncGenerator<Admission> {
  const { host, threads } = options;
  const pipelines = [pipelineFor(leaves, fanOut, { multiplying: true, partial: true }, options)];
  const finished = new Map<number, { readonly result: SplitResult; readonly by: Pipeline }>();
  const running = new Map<number, Promise<void>>();
  let [begun, waitingRows] = [0, 0];
  const [allowance, lent] = [allowanceOf(options), options.context.memory.child()];
  const finish = (result: SplitResult, by: Pipeline): void => {
    finished.set(result.receipt.index, { result, by });
    waitingRows += rowsIn(result);
  };
  const mostWaiting = Math.min(MAX_WAITING_ROWS, options.context.memory.limit / BUDGET_PER_WAITING_ROW);
  const mayBegin = (): boolean =>
    begun < scan.count && waitingRows < mostWaiting && scan.pending?.(begun) === undefined;
  const keepWorkersBusy = (by: Pipeline): void => {
    // The first split runs here, alone. It builds the indexes that its joins probe, which the workers then share.
    while (begun > 0 && mayBegin()) {
      const index = begun;
      const result = by.job.offer(() => scan.split(begun++));
      if (result === undefined) return;
      const done = result.then((each) => {
        running.delete(index);
        finish(each, by);
      });
      // A failure is thrown when its split's turn comes.
      done.catch(() => {});
      running.set(index, done);
    }
  };

  threads.prepare(scan.work ?? scan.count);
  try {
    for (let next = 0; next < scan.count;) {
      const current = pipelines[pipelines.length - 1];
      keepWorkersBusy(current);
      const entry = finished.get(next);
      if (entry === undefined) {
        if (begun === next) await scan.pending?.(next);
        if (begun === next || mayBegin()) finish(await current.run(scan.split(begun++)), current);
        else await running.get(next);
        await host.clock.breathe();
        continue;
      }
      const { result, by } = entry;
      finished.delete(next);
      waitingRows -= rowsIn(result);
      // Workers have pools of their own, so the budget is charged for them here.
      lent.reserve(Math.max(0, (threads.count - 1) * Math.min(result.heldBytes, allowance) - lent.bytes));
      const reach = {
        multiplying: current.reach.multiplying && !result.exploded,
        partial: current.reach.partial && !(by.condenses && (condensedLittle(result) || result.heldBytes > allowance)),
      };
      // Once another input has ended, a fragment may reach further, or have a key filter to apply.
      const stale = current.endedNodes !== options.dataflow.endedNodes;
      if (stale || reach.multiplying !== current.reach.multiplying || reach.partial !== current.reach.partial)
        pipelines.push(pipelineFor(leaves, fanOut, reach, options));
      const again = result.exploded ? scan.split(next) : scan.accept(result.receipt);
      if (again !== undefined) {
        const latest = pipelines[pipelines.length - 1];
        finish(await latest.run(again), latest);
        continue;
      }
      next++;
      yield { records: result.receipt.rows, apply: () => by.admit(result) };
    }
  } finally {
    await Promise.all(pipelines.map(({ job }) => job.close()));
    lent.release();
  }
}

function allowanceOf({ context, threads }: ParallelOptions): number {
  return Math.max(MIN_ALLOWANCE, (FRAGMENT_SHARE * context.memory.limit) / threads.count);
}

/** If most rows are groups of their own, grouping them in each split only does the work twice. */
function condensedLittle(result: SplitResult): boolean {
  return rowsIn(result) > Math.max(BATCH_ROWS, (result.rows.at(-1) as number) / 2);
}

function rowsIn({ batches }: SplitResult): number {
  return batches.reduce((sum, batch) => sum + batch.length, 0);
}

function pipelineFor(
  leaves: readonly Node[],
  fanOut: (batch: Batch) => void,
  reach: Reach,
  options: ParallelOptions,
): Pipeline {
  const { dataflow, context, host, threads } = options;
  const { steps, nodes } = leaves.length === 1 ? detachSteps(leaves[0], reach) : { steps: [], nodes: [] };
  const { routing, seed, batchRows, maxRecursionDepth, maxRecursionRows, environment, memory, now } = context;
  const fragment = {
    scan: leaves[0].plan,
    steps,
    tuning: { routing, seed, batchRows, maxRecursionDepth, maxRecursionRows },
    timeZone: environment.timeZone,
    allowance: allowanceOf(options),
  };
  const last = nodes.at(-1);
  const partial = steps.at(-1)?.partial ?? false;
  const admit = ({ batches, rows, profiles, error }: SplitResult): void => {
    if (error !== undefined) throw new EddylineError(error.code, error.message, error);
    const inputs = batches.map((data) => Batch.fromData(data));
    if (last === undefined) return inputs.forEach(fanOut);
    for (const [i, node] of [leaves[0], ...nodes.slice(0, -1)].entries()) node.rows += rows[i];
    for (const [i, node] of nodes.entries()) moveProfile(profiles[i], node.profile);
    const operator = last.operator;
    dataflow.admit(
      last,
      partial
        ? absorbing(inputs, (batch) => (operator?.absorb ? operator.absorb(batch) : operator?.push(batch, 0)))
        : inputs.values(),
    );
  };
  return {
    reach,
    endedNodes: dataflow.endedNodes,
    condenses: partial,
    run: fragmentService(fragment, host, memory.child(), now),
    job: threads.open(fragment),
    admit,
  };
}

function* absorbing(partials: readonly Batch[], absorb: (partial: Batch) => Output): Task {
  for (const partial of partials) yield* taskOf(absorb(partial));
}
