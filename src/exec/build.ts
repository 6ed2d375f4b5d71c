/** Makes the operators of a plan, and wires them into a dataflow. */
import { changeAnalysis, retracts, type Changes } from '../plan/changes.ts';
import { estimator } from '../plan/estimate.ts';
import type { Plan, Program } from '../plan/plan.ts';
import { callsUser, columnsOf, inputsOf, project } from '../plan/tree.ts';
import { Competition } from './access/competition.ts';
import { Aggregate } from './aggregates/aggregate.ts';
import { Dataflow, Node } from './dataflow.ts';
import { Eddy } from './eddy/eddy.ts';
import type { Context, Operator } from './operator.ts';
import { Distinct } from './operators/distinct.ts';
import { Expand } from './operators/expand.ts';
import { Filter } from './operators/filter.ts';
import { Limit } from './operators/limit.ts';
import { OuterJoin } from './operators/outer-join.ts';
import { Project } from './operators/project.ts';
import { Recursive } from './operators/recursive.ts';
import { Reevaluate, type Nested } from './operators/reevaluate.ts';
import { Sort } from './operators/sort.ts';
import { Values } from './operators/values.ts';
import { newProfile } from './profile.ts';
import { Lookup } from './requests/lookup.ts';
import { Reducer } from './requests/reducer.ts';
import { Suspending } from './requests/suspending.ts';
import { Window } from './window/window.ts';

const PASS_ON: Operator = { push: (batch) => batch, detach: () => ({}) };

/**
 * Snapshots are possible only if `context` has somewhere to put provisional errors. Without, nothing is retracted.
 * `tables` is how the scans' rows change.
 */
export function buildDataflow(program: Program, context: Context, tables: Changes = 'append'): Dataflow {
  const changesOf = context.errors === undefined ? (): Changes => 'append' : changeAnalysis(program.shared, tables);
  const rowsOf = estimator(program);
  const nodes: Node[] = [];
  const shared = new Map<number, Node>();
  const add = (plan: Plan): Node => {
    if (plan.kind !== 'shared') return connect(plan, plan, inputsOf(plan).map(add));
    const definition = program.shared.get(plan.id) as Plan;
    if (!shared.has(plan.id)) shared.set(plan.id, add(definition));
    return connect(plan, project(definition, columnsOf(plan)), [shared.get(plan.id) as Node]);
  };
  const connect = (plan: Plan, running: Plan, inputs: readonly Node[]): Node => {
    const changes = inputsOf(running).map(changesOf);
    const own: Context = {
      ...context,
      rowsOf,
      wait: (reply, resume) => {
        if (!context.hasty) node.waiting++;
        context.wait(reply, () => {
          dataflow.resume(node, resume);
          return undefined;
        });
      },
      memory: context.memory.child(),
      profile: newProfile(),
      errors: changes.some(retracts) || plan.kind === 'reevaluate' ? context.errors : undefined,
    };
    const node: Node = new Node(plan, createOperator(running, changes, own), own);
    for (const [port, input] of inputs.entries()) input.feeds(node, port);
    for (const id of keysTakenBy(plan)) context.keySets?.get(id)?.takers.push(node);
    nodes.push(node);
    return node;
  };
  add(program.root);
  const dataflow = new Dataflow(nodes, context);
  return dataflow;
}

function keysTakenBy(plan: Plan): number[] {
  if (plan.kind === 'competition') return plan.keys === undefined ? [] : [plan.keys];
  return plan.kind === 'scan' || plan.kind === 'filter' ? (plan.keyFilters ?? []).map(({ keys }) => keys) : [];
}

/** Undefined for a leaf. `changes` says how each input changes. */
export function createOperator(plan: Plan, changes: readonly Changes[], context: Context): Operator | undefined {
  const nested: Nested = (program, changed) => buildDataflow(program, { ...context, ...changed, errors: undefined });
  switch (plan.kind) {
    case 'scan':
    case 'input':
    case 'shared':
      return undefined;
    case 'values':
      return new Values(plan, context);
    case 'filter':
    case 'project': {
      const operator = plan.kind === 'filter' ? new Filter(plan, context) : new Project(plan, context);
      return callsUser(plan) ? new Suspending(plan, operator, context) : operator;
    }
    case 'lookup':
      return new Lookup(plan, changes[0], context);
    case 'reducer':
      return new Reducer(plan, context);
    case 'competition':
      return new Competition(plan, context);
    case 'keys':
      return context.keySets?.get(plan.id) ?? PASS_ON;
    case 'expand':
      return new Expand(plan, context);
    case 'join':
      return new OuterJoin(plan, changes, context);
    case 'eddy':
      return new Eddy(plan, context);
    case 'aggregate':
      return plan.keys.length > 0 && plan.calls.length === 0
        ? new Distinct(plan, changes[0], context)
        : new Aggregate(plan, changes[0], context);
    case 'window':
      return new Window(plan, context);
    case 'sort':
      return new Sort(plan, changes[0], context);
    case 'limit':
      return new Limit(plan);
    case 'union':
      return PASS_ON;
    case 'recursive':
      return new Recursive(plan, nested, context);
    case 'reevaluate':
      return new Reevaluate(plan, changes, nested, context);
  }
}
