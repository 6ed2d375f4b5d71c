/**
 * A graph of operators and the scheduler that runs it. It is synchronous: waiting for input is the caller's business.
 *
 * An admitted batch is pushed at once as far as operators hand it straight on. What remains is tasks, kept in one
 * stack for each admitted batch, so that a task's output is finished with before it makes more. Stacks may run in any
 * order. When none is left the dataflow is at a quiet point, and only then does news of ended inputs move downstream:
 * so coverage never overtakes its rows.
 */
import { Batch } from '../data/batch.ts';
import type { Plan } from '../plan/plan.ts';
import type { Memory } from '../storage/pool.ts';
import type { Context, Operator, Output, Task } from './operator.ts';
import { newProfile, type Profile } from './profile.ts';

export class Node {
  readonly plan: Plan;
  /** Absent at a leaf, whose rows are admitted from outside. */
  readonly operator: Operator | undefined;
  readonly memory: Memory | undefined;
  readonly profile: Profile;
  readonly inputs: Node[] = [];
  outputs: { readonly node: Node; readonly port: number }[] = [];
  /** `covered` is a leaf whose last row has been admitted. `abandoned` is a node whose rows nobody wants any more. */
  state: 'open' | 'covered' | 'ended' | 'abandoned' = 'open';
  /** How many rows it has given, retractions included. */
  rows = 0;
  /** How many replies it is waiting for. */
  waiting = 0;

  constructor(plan: Plan, operator?: Operator, own?: Pick<Context, 'memory' | 'profile'>) {
    this.plan = plan;
    this.operator = operator;
    this.memory = own?.memory;
    this.profile = own?.profile ?? newProfile();
  }

  feeds(node: Node, port: number): void {
    this.outputs.push({ node, port });
    node.inputs.push(this);
  }
}

type Stack = { readonly node: Node; readonly task: Task }[];

export class Dataflow {
  /** Each after its inputs. The last is the root. */
  readonly nodes: readonly Node[];
  readonly #context: Pick<Context, 'routing' | 'random' | 'now'>;
  readonly #polled: readonly Node[];
  readonly #stacks: Stack[] = [];
  /** The root's batches, not yet handed over. */
  readonly #ready: Batch[] = [];
  #endsPending = true;

  constructor(nodes: readonly Node[], context: Pick<Context, 'routing' | 'random' | 'now'>) {
    this.nodes = nodes;
    this.#polled = nodes.filter(({ operator }) => operator?.poll !== undefined);
    this.#context = context;
  }

  get root(): Node {
    return this.nodes[this.nodes.length - 1];
  }

  get endedNodes(): number {
    return this.nodes.filter(({ state }) => state === 'ended').length;
  }

  /** Takes output on a node's behalf: a leaf's rows, or what an operator's copy on another thread has made. */
  admit(node: Node, output: Output): void {
    const stack: Stack = [];
    this.#dispatch(node, output, stack);
    if (stack.length > 0) this.#stacks.push(stack);
  }

  cover(leaf: Node): void {
    if (leaf.state === 'open') leaf.state = 'covered';
    this.#endsPending = true;
  }

  /** Takes what a node gives now that a reply which it waited for is in. */
  resume(node: Node, resume: () => Output): void {
    if (--node.waiting === 0) this.#endsPending = true;
    if (node.state === 'open') this.admit(node, this.#timed(node, resume));
  }

  /** Runs to a quiet point, giving the root's batches. Each is valid only until the next step. */
  *run(): Task {
    do {
      yield* this.#drain();
      if (!this.#endsPending) continue;
      for (const node of this.nodes) {
        if (node.state === 'covered' || (node.state === 'open' && isExhausted(node))) yield* this.#end(node);
      }
      this.#endsPending = false;
    } while (this.#poll());
  }

  /** Returns whether that has made more work. */
  #poll(): boolean {
    let acted = false;
    for (const node of this.#polled) {
      if (node.state !== 'open') continue;
      const output = this.#timed(node, () => node.operator?.poll?.());
      this.admit(node, output);
      if (node.operator?.satisfied === true) this.#disconnect(node);
      acted ||= output !== undefined || this.#endsPending;
    }
    return acted;
  }

  /** When an operator must next be polled. */
  get deadline(): number {
    return Math.min(...this.#polled.map(({ state, operator }) => (state === 'open' && operator?.deadline) || Infinity));
  }

  get backlog(): number {
    return this.nodes.reduce((sum, { state, operator }) => sum + ((state === 'open' && operator?.backlog) || 0), 0);
  }

  /** At a quiet point, has every operator give what has changed, upstream first. */
  *flush(): Task {
    for (const node of this.nodes) {
      if (node.state !== 'open') continue;
      this.admit(
        node,
        this.#timed(node, () => node.operator?.flush?.(false)),
      );
      yield* this.#drain();
    }
  }

  get behind(): boolean {
    return this.nodes.some(isBehind);
  }

  /** At a quiet point, has operators do the work that they put off by spilling, upstream first. */
  *catchUp(): Task {
    for (const node of this.nodes) {
      if (!isBehind(node)) continue;
      this.admit(node, node.operator?.catchUp?.());
      yield* this.#drain();
    }
  }

  *#end(node: Node): Task {
    this.admit(
      node,
      this.#timed(node, () => node.operator?.flush?.(true)),
    );
    yield* this.#drain();
    // The flush may itself have made requests, and then there will be another.
    if (node.state === 'abandoned' || node.waiting > 0) return;
    node.state = 'ended';
    node.memory?.release();
    for (const { node: reader, port } of node.outputs) {
      this.admit(reader, reader.operator?.end?.(port));
      yield* this.#drain();
    }
  }

  *#drain(): Task {
    const stacks = this.#stacks;
    const { routing, random } = this.#context;
    for (;;) {
      while (this.#ready.length > 0) yield this.#ready.shift();
      if (stacks.length === 0) return;
      const index = routing === 'lottery' ? Math.floor(random() * stacks.length) : 0;
      const stack = stacks[index];
      const { node, task } = stack[stack.length - 1];
      const step = node.state === 'abandoned' ? undefined : this.#timed(node, () => task.next());
      if (step === undefined || step.done) stack.pop();
      else this.#dispatch(node, step.value, stack);
      if (stack.length === 0) stacks.splice(index, 1);
      if (this.#ready.length === 0) yield undefined;
    }
  }

  #dispatch(node: Node, output: Output, stack: Stack): void {
    if (output === undefined) return;
    if (!(output instanceof Batch)) return void stack.push({ node, task: output });
    if (output.length === 0) return;
    node.rows += output.length;
    if (node === this.root) this.#ready.push(output);
    for (const { node: reader, port } of node.outputs) {
      const operator = reader.operator as Operator;
      this.#dispatch(
        reader,
        this.#timed(reader, () => operator.push(output, port)),
        stack,
      );
      if (operator.satisfied) this.#disconnect(reader);
    }
  }

  #timed<T>({ profile }: Node, work: () => T): T {
    const start = this.#context.now();
    const result = work();
    profile.ms += this.#context.now() - start;
    return result;
  }

  /** Cuts a node off from its inputs, and abandons those that nothing else reads. */
  #disconnect(node: Node): void {
    this.#endsPending = true;
    for (const input of node.inputs.splice(0)) {
      input.outputs = input.outputs.filter((output) => output.node !== node);
      if (input.outputs.length > 0 || input.state === 'ended' || input.state === 'covered') continue;
      input.state = 'abandoned';
      this.#disconnect(input);
    }
  }
}

function isBehind({ state, operator }: Node): boolean {
  return state === 'open' && operator?.behind === true;
}

function isExhausted({ operator, inputs, waiting }: Node): boolean {
  if (operator === undefined || waiting > 0) return false;
  return operator.satisfied === true || inputs.every((input) => input.state === 'ended');
}
