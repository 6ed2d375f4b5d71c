/**
 * Reads a large file on every thread. Whoever is free takes the next split, the main thread included, and the
 * results are admitted in file order. So whatever the query has seen is always a prefix of the file.
 */
import { Batch, BATCH_ROWS } from '../../data/batch.ts';
import { rowsIn } from '../../data/concatenate.ts';
import { EddylineError } from '../../data/errors.ts';
import type { Host } from '../../host/host.ts';
import type { Split, SplitScan } from '../../sources/split-scan.ts';
import type { Dataflow, Node } from '../dataflow.ts';
import type { Admission } from '../feed.ts';
import { taskOf, type Context, type Output, type Task } from '../operator.ts';
import { moveProfile } from '../profile.ts';
import {
  detachSteps,
  fragmentService,
  type Branch,
  type BranchResult,
  type Reach,
  type SplitResult,
} from './fragment.ts';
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
  readonly outlets: readonly Outlet[];
  readonly endedNodes: number;
  readonly run: (split: Split) => Promise<SplitResult>;
  readonly job: Job;
}

/** A branch, and where its work ends in the dataflow. */
interface Outlet {
  readonly branch: Branch;
  readonly reach: Reach;
  /** Its last step is partial. */
  readonly condenses: boolean;
  readonly admit: (result: BranchResult) => void;
}

/** The leaves are mentions of one table, and `picks` their columns among the scan's. They get each split together. */
export async function* parallelScan(
  scan: SplitScan,
  leaves: readonly Node[],
  picks: readonly (readonly number[])[],
  options: ParallelOptions,
): AsyncGenerator<Admission> {
  const { dataflow, host, threads } = options;
  const allowance = allowanceOf(options) / leaves.length;
  const pipelineOf = (reaches: readonly Reach[]): Pipeline =>
    pipelineFor(
      leaves.map((leaf, i) => outletFor(leaf, picks[i], reaches[i], dataflow)),
      allowance,
      options,
    );
  const pipelines = [pipelineOf(leaves.map(() => ({ multiplying: true, partial: true })))];
  const finished = new Map<number, { readonly result: SplitResult; readonly by: Pipeline }>();
  const running = new Map<number, Promise<void>>();
  let [begun, waitingRows] = [0, 0];
  const lent = options.context.memory.child();
  const finish = (result: SplitResult, by: Pipeline): void => {
    finished.set(result.receipt.index, { result, by });
    waitingRows += rowsGiven(result.branches);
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
      waitingRows -= rowsGiven(result.branches);
      // Workers have pools of their own, so the budget is charged for them here.
      const held = result.branches.reduce((sum, { heldBytes }) => sum + Math.min(heldBytes, allowance), 0);
      lent.reserve(Math.max(0, (threads.count - 1) * held - lent.bytes));
      const reaches = result.branches.map((branch, i): Reach => {
        const { multiplying, partial } = current.outlets[i].reach;
        const wasteful = by.outlets[i].condenses && (condensedLittle(branch) || branch.heldBytes > allowance);
        return { multiplying: multiplying && !branch.exploded, partial: partial && !wasteful };
      });
      const shortened = current.outlets.some(
        ({ reach }, i) => reach.multiplying !== reaches[i].multiplying || reach.partial !== reaches[i].partial,
      );
      // Once another input has ended, a fragment may reach further, or have a key filter to apply.
      if (shortened || current.endedNodes !== dataflow.endedNodes) pipelines.push(pipelineOf(reaches));
      const again = result.branches.some(({ exploded }) => exploded) ? scan.split(next) : scan.accept(result.receipt);
      if (again !== undefined) {
        const latest = pipelines[pipelines.length - 1];
        finish(await latest.run(again), latest);
        continue;
      }
      next++;
      yield {
        records: result.receipt.rows,
        apply: () => by.outlets.forEach(({ admit }, i) => admit(result.branches[i])),
      };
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
function condensedLittle(result: BranchResult): boolean {
  return rowsGiven([result]) > Math.max(BATCH_ROWS, (result.rows.at(-1) as number) / 2);
}

function rowsGiven(results: readonly BranchResult[]): number {
  return rowsIn(results.flatMap(({ batches }) => batches));
}

function pipelineFor(outlets: readonly Outlet[], allowance: number, options: ParallelOptions): Pipeline {
  const { dataflow, context, host, threads } = options;
  const { routing, seed, batchRows, maxRecursionDepth, maxRecursionRows, environment, memory, now } = context;
  const fragment = {
    branches: outlets.map(({ branch }) => branch),
    tuning: { routing, seed, batchRows, maxRecursionDepth, maxRecursionRows },
    timeZone: environment.timeZone,
    allowance,
  };
  return {
    outlets,
    endedNodes: dataflow.endedNodes,
    run: fragmentService(fragment, host, memory.child(), now),
    job: threads.open(fragment),
  };
}

function outletFor(leaf: Node, picks: readonly number[], reach: Reach, dataflow: Dataflow): Outlet {
  const { steps, nodes } = detachSteps(leaf, reach);
  const last = nodes.at(-1) ?? leaf;
  const partial = steps.at(-1)?.partial ?? false;
  const admit = ({ batches, rows, profiles, error }: BranchResult): void => {
    if (leaf.state !== 'open') return;
    if (error !== undefined) throw new EddylineError(error.code, error.message, error);
    const inputs = batches.map((data) => Batch.fromData(data));
    for (const [i, node] of [leaf, ...nodes].slice(0, -1).entries()) node.rows += rows[i];
    for (const [i, node] of nodes.entries()) moveProfile(profiles[i], node.profile);
    const operator = last.operator;
    dataflow.admit(
      last,
      partial
        ? absorbing(inputs, (batch) => (operator?.absorb ? operator.absorb(batch) : operator?.push(batch, 0)))
        : inputs.values(),
    );
  };
  return { branch: { scan: leaf.plan, picks, steps }, reach, condenses: partial, admit };
}

function* absorbing(partials: readonly Batch[], absorb: (partial: Batch) => Output): Task {
  for (const partial of partials) yield* taskOf(absorb(partial));
}
