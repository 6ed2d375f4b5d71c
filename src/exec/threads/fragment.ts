/**
 * A fragment is the work that can be done on one split of a file without the rest of the query: scan, filter,
 * project, probe SteMs that have ended, and condense. It is plain data, and the same code runs it on every thread.
 */
import { Batch, type BatchData } from '../../data/batch.ts';
import { concatenated, rowsIn, textBytesIn } from '../../data/concatenate.ts';
import { EddylineError, type ErrorData } from '../../data/errors.ts';
import type { FileAccess } from '../../host/host.ts';
import type { Plan } from '../../plan/plan.ts';
import { columnsOf, inputsOf } from '../../plan/tree.ts';
import type { Memory } from '../../storage/pool.ts';
import { readerOf, type Receipt, type Split } from '../../sources/split-scan.ts';
import { createOperator } from '../build.ts';
import { typesOf } from '../columns.ts';
import { Dataflow, Node } from '../dataflow.ts';
import { seeded, taskOf, type Context, type Detached, type Operator, type Output, type Tuning } from '../operator.ts';
import { moveProfile, newProfile, type Profile } from '../profile.ts';

export interface Fragment {
  /** One for each mention of the table that the scan serves. */
  readonly branches: readonly Branch[];
  readonly tuning: Tuning;
  readonly timeZone: string;
  /** The most memory that a branch's joins and partial step may hold on one thread, where nothing can be spilled. */
  readonly allowance: number;
}

export interface Branch {
  readonly scan: Plan;
  /** Its columns among the split's. */
  readonly picks: readonly number[];
  /** Only the last may be partial. */
  readonly steps: readonly FragmentStep[];
}

export interface FragmentStep extends Detached {
  readonly plan: Plan;
  readonly port: number;
}

export interface SplitResult {
  readonly receipt: Receipt;
  readonly branches: readonly BranchResult[];
}

export interface BranchResult {
  readonly batches: readonly BatchData[];
  /** How many rows each step gave, other than a partial one. */
  readonly rows: readonly number[];
  /** For each step. */
  readonly profiles: readonly Profile[];
  /** Like the batches, it counts only if the receipt is accepted. */
  readonly error?: ErrorData;
  /** The split was given up, since its rows multiplied too much to be held or waited for. */
  readonly exploded: boolean;
  /** What it held. Past the allowance, the split was given up too. */
  readonly heldBytes: number;
}

/** What one split may give, and how many steps its tasks may take. Each is a few tenths of a second's work. */
const MAX_OUTPUT_ROWS = 4e6;
const MAX_STEPS = 5000;
const MAX_COALESCED_BYTES = 1 << 20;

/**
 * The first batch goes through in pieces this small. V8 optimises a long loop during its first call, before it has
 * seen the code around it run; that code is then thrown away, and the function is left in a slower form for good.
 */
const WARM_UP_ROWS = 128;

/** Which kinds of step a fragment may have. Both are given up for a scan on which they turn out not to pay. */
export interface Reach {
  readonly multiplying: boolean;
  readonly partial: boolean;
}

/** The longest run of operators above a node that can work on its rows elsewhere, and the nodes that they stand for. */
export function detachSteps(leaf: Node, reach: Reach): { steps: FragmentStep[]; nodes: Node[] } {
  const [steps, nodes]: [FragmentStep[], Node[]] = [[], []];
  for (let below = leaf; below.outputs.length === 1 && !steps.at(-1)?.partial;) {
    const [{ node, port }] = below.outputs;
    const detached = node.plan.kind === 'shared' ? undefined : node.operator?.detach?.(port);
    if (detached === undefined || (detached.multiplies && !reach.multiplying) || (detached.partial && !reach.partial))
      break;
    steps.push({ plan: node.plan, ...detached, port });
    nodes.push((below = node));
  }
  return { steps, nodes };
}

/** One branch's work on one split. */
interface Pass {
  consume(batch: Batch): void;
  finish(): BranchResult;
}

class BranchRunner {
  readonly #picks: readonly number[];
  readonly #context: Context;
  readonly #dataflow: Dataflow;
  /** The partial step. It starts empty for each split, so that a split's result stands or falls alone. */
  readonly #condenser: FragmentStep | undefined;
  readonly #multiplies: boolean;
  readonly #allowance: number;
  #warm = false;

  constructor(
    { scan, picks, steps }: Branch,
    { tuning, timeZone, allowance }: Fragment,
    memory: Memory,
    now: () => number,
  ) {
    this.#allowance = allowance;
    this.#picks = picks;
    this.#context = { ...tuning, environment: { timeZone }, memory, random: seeded(tuning.seed), now, wait: () => {} };
    this.#condenser = steps.find((step) => step.partial);
    this.#multiplies = steps.some((step) => step.multiplies);
    const nodes = [new Node(scan)];
    for (const step of steps.filter((each) => !each.partial)) {
      const own = { memory, profile: newProfile() };
      const node = new Node(step.plan, this.#operator(step, own), own);
      nodes[nodes.length - 1].feeds(node, step.port);
      nodes.push(node);
    }
    this.#dataflow = new Dataflow(nodes, this.#context);
  }

  /** After a result with an error, or one that exploded, the runner is in no state to be used again. */
  begin(): Pass {
    const { nodes } = this.#dataflow;
    const memory = this.#context.memory.child();
    const condenser = this.#condenser && this.#operator(this.#condenser, { memory });
    const condensing = newProfile();
    const condense = (operator: Operator, batch: Batch): void => {
      const start = this.#context.now();
      keep(operator.push(batch, 0));
      condensing.ms += this.#context.now() - start;
    };
    const batches: BatchData[] = [];
    let [rows, steps, error]: [number, number, ErrorData?] = [0, 0];
    let [heldBytes, joinedBytes] = [0, 0];
    const exploded = (): boolean =>
      heldBytes > this.#allowance || (this.#multiplies && (rows > MAX_OUTPUT_ROWS || steps > MAX_STEPS));
    const keep = (output: Output): void => {
      for (const batch of taskOf(output)) {
        if (batch === undefined || batch.length === 0) continue;
        batches.push(batch.toData());
        rows += batch.length;
        if (this.#multiplies && condenser === undefined) joinedBytes += 8 * batch.length * batch.width;
      }
    };
    const guarded = (work: () => void): void => {
      try {
        if (error === undefined && !exploded()) work();
      } catch (thrown) {
        error = EddylineError.from(thrown).toData();
      }
    };
    const consume = (input: Batch): void => {
      const size = Math.min(this.#context.batchRows, this.#warm ? Infinity : WARM_UP_ROWS);
      this.#warm = true;
      for (const chunk of input.chunks(size)) {
        this.#dataflow.admit(nodes[0], chunk);
        for (const batch of this.#dataflow.run()) {
          if (batch !== undefined && condenser !== undefined) condense(condenser, batch);
          else keep(batch);
          steps++;
          if (this.#multiplies || condenser !== undefined) heldBytes = this.#context.memory.bytes + joinedBytes;
          if (exploded()) return;
        }
      }
    };
    for (const node of nodes) node.rows = 0;
    const finish = (): BranchResult => {
      guarded(() => keep(condenser?.flush?.(true)));
      memory.release();
      return {
        batches: exploded() ? [] : condenser === undefined ? this.#coalesced(batches) : batches,
        rows: nodes.map((node) => node.rows),
        profiles: [...nodes.slice(1).map(({ profile }) => moveProfile(profile)), condensing],
        error,
        exploded: exploded(),
        heldBytes,
      };
    };
    return { consume: (batch) => guarded(() => consume(batch.pick(this.#picks))), finish };
  }

  /** What a selective step leaves of each batch is too little to be worth sending and scheduling on its own. */
  #coalesced(batches: readonly BatchData[]): readonly BatchData[] {
    const small = rowsIn(batches) <= this.#context.batchRows && batches.every(({ weights }) => weights === null);
    if (!small || batches.length < 2) return batches;
    const parts = batches.map((data) => Batch.fromData(data));
    if (textBytesIn(parts) > MAX_COALESCED_BYTES) return batches;
    const whole = concatenated(parts, typesOf(columnsOf(this.#dataflow.root.plan)));
    return [{ length: whole.length, columns: whole.columns(), weights: null }];
  }

  #operator({ plan, port, state }: FragmentStep, own: Pick<Context, 'memory' | 'profile'>): Operator {
    const operator = createOperator(
      plan,
      inputsOf(plan).map(() => 'append'),
      { ...this.#context, ...own },
    ) as Operator;
    operator.attach?.(port, state);
    return operator;
  }
}

/** Runs splits of one fragment, making new runners whenever one has failed. */
export function fragmentService(
  fragment: Fragment,
  files: FileAccess,
  memory: Memory,
  now: () => number,
): (split: Split) => Promise<SplitResult> {
  let [runners, own]: [BranchRunner[] | undefined, Memory] = [undefined, memory.child()];
  return async (split) => {
    const read = await readerOf(split);
    runners ??= fragment.branches.map((branch) => new BranchRunner(branch, fragment, own.child(), now));
    const passes = runners.map((runner) => runner.begin());
    const receipt = read(files, (batch) => passes.forEach((pass) => pass.consume(batch)));
    const branches = passes.map((pass) => pass.finish());
    if (branches.some(({ error, exploded }) => error !== undefined || exploded)) {
      own.release();
      [runners, own] = [undefined, memory.child()];
    }
    return { receipt, branches };
  };
}
