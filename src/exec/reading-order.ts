/**
 * The order in which local tables are read: each join's smaller inputs before its larger ones. It decides which side
 * of a join is stored, and whether a subquery is computed whole or only for the keys of the side that was read first.
 * When a size proves far from its estimate, the order of what is still unread is worked out again.
 */
import type { Fired } from '../catalog/source.ts';
import { counted, grouped } from '../data/counted.ts';
import { estimator } from '../plan/estimate.ts';
import type { Plan, Program, Scan } from '../plan/plan.ts';
import { nodesOf } from '../plan/tree.ts';
import type { Dataflow, Node } from './dataflow.ts';

/** A size is wrong if it is off by this factor, and by enough rows to matter. */
const WRONG_FACTOR = 2;
const WRONG_ROWS = 10_000;
/** A filter's selectivity is believed after this many rows. */
const SAMPLE_ROWS = 1000;

export class ReadingOrder {
  /** The scans. */
  leaves: readonly Node[];
  readonly #program: Program;
  readonly #dataflow: Dataflow;
  readonly #measured = new Map<Plan, number>();
  #rowsOf: (plan: Plan) => number;

  constructor(program: Program, dataflow: Dataflow) {
    this.#program = program;
    this.#dataflow = dataflow;
    this.#rowsOf = estimator(program);
    this.leaves = this.#arrange();
  }

  /** At a quiet point. Only the order of the `local` scans matters. */
  revise(local: (leaf: Node) => boolean, fired: Fired | undefined): void {
    const next = (): Node | undefined => this.leaves.find((leaf) => leaf.state === 'open' && local(leaf));
    const before = next();
    for (const node of this.#dataflow.nodes) {
      const [expected, projected] = [this.#rowsOf(node.plan), this.#project(node)];
      if (projected === undefined || Math.abs(projected - expected) < WRONG_ROWS) continue;
      if (Math.max(projected, expected) < WRONG_FACTOR * Math.min(projected, expected)) continue;
      this.#rowsOf = estimator(this.#program, this.#measured.set(node.plan, projected));
      this.leaves = this.#arrange();
      const after = next();
      if (after === before) continue;
      const source = nodesOf(node.plan).find((plan) => plan.kind === 'scan')?.name ?? 'a subquery';
      const size = `${node.state === 'ended' ? 'gave' : 'looks like giving'} ${counted(projected, 'row')}`;
      const names = [after, before].map((leaf) => ((leaf as Node).plan as Scan).name);
      fired?.('wrong size', `${source} ${size}, not ${grouped(expected)}, so ${names[0]} is read before ${names[1]}`);
      return;
    }
  }

  /** How many rows a node will give in all, if there is anything to go by. */
  #project({ plan, state, rows, inputs: [input] }: Node): number | undefined {
    if (state === 'ended') return rows;
    // What has outrun its estimate is taken to go on for as long again.
    if (rows > this.#rowsOf(plan)) return 2 * rows;
    const sampled = plan.kind === 'filter' && input?.rows >= SAMPLE_ROWS;
    return sampled ? (rows / input.rows) * this.#rowsOf(input.plan) : undefined;
  }

  #arrange(): Node[] {
    const left = ({ plan, state, rows }: Node): number => (state === 'ended' ? 0 : this.#rowsOf(plan) - rows);
    const seen = new Set<Node>();
    const visit = (node: Node): void => {
      if (seen.has(node)) return;
      seen.add(node);
      const joins = node.plan.kind === 'eddy' || node.plan.kind === 'join';
      const inputs = joins ? node.inputs.toSorted((a, b) => left(a) - left(b)) : node.inputs;
      // A recursion's first input drives the joins in its step.
      for (const input of node.plan.kind === 'recursive' ? inputs.toReversed() : inputs) visit(input);
    };
    visit(this.#dataflow.root);
    return [...seen].filter((node) => node.plan.kind === 'scan');
  }
}
