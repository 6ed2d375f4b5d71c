/**
 * Finds keys for the tables that can only be read by look-up: among constants, or in the other side of a join.
 *
 * Where such a table is one side of the join, the join itself becomes a Lookup. Where it lies deeper, under an
 * aggregate say, the other side is shared, and its keys are sent down to take the scan's place.
 */
import type { SourceFilter } from '../../catalog/source.ts';
import { EddylineError, SqlState } from '../../data/errors.ts';
import { columnsIn, constant, readsOnly, type Column } from '../../expr/expression.ts';
import type { Binder } from '../bind/binder.ts';
import type { Eddy, Join, JoinKey, Lookup, Plan, Program, Scan } from '../plan.ts';
import {
  columnIdsOf,
  columnsOf,
  distinctRows,
  extend,
  mapChildren,
  mapProgram,
  nodesOf,
  ONE_ROW,
  programNodes,
  project,
  rewrite,
} from '../tree.ts';
import { constantsOf, isRowByRow, originsOf } from './look-up-keys.ts';

/** A look-up, and for each column that it needs, a column of the other side or some constants. */
interface Binding {
  readonly scan: Scan;
  readonly method: number;
  readonly values: readonly (Column | SourceFilter)[];
}

/** A plan with its look-ups bound, or else the scans in it that still lack a key. */
type Outcome = Plan | readonly Scan[];

export function bindLookUps(program: Program, binder: Binder): Program {
  if (!programNodes(program).some((plan) => plan.kind === 'scan' && binder.relationOf(plan).lookups?.length))
    return program;
  const resolver = new Resolver(binder);
  // Subplans that are shared from here on are bound already, and join the program's own.
  binder.shared.clear();
  for (const [id, plan] of program.shared) binder.shared.set(id, plan);
  return mapProgram({ root: program.root, shared: binder.shared }, (root) => {
    const outcome = resolver.resolve(root);
    if (isBound(outcome)) return outcome;
    throw unbound(outcome[0], binder);
  });
}

function isBound(outcome: Outcome): outcome is Plan {
  return !Array.isArray(outcome);
}

function unbound(scan: Scan, binder: Binder): EddylineError {
  const keys = (binder.relationOf(scan).lookups ?? []).map(({ needs }) =>
    needs.map((name) => `"${name}"`).join(' and '),
  );
  return new EddylineError(
    SqlState.featureNotSupported,
    `${scan.name} can only be read by key, and nothing in the query gives ${keys.join(', or ')}`,
    {
      source: scan.name,
      hint: 'Compare the key itself with = or IN, to constants or to a column of a table that it is joined to.',
    },
  );
}

class Resolver {
  readonly #binder: Binder;
  readonly #outcomes = new Map<Plan, Outcome>();

  constructor(binder: Binder) {
    this.#binder = binder;
  }

  resolve(plan: Plan): Outcome {
    if (!this.#outcomes.has(plan)) this.#outcomes.set(plan, this.#resolve(plan));
    return this.#outcomes.get(plan) as Outcome;
  }

  #resolve(plan: Plan): Outcome {
    if (plan.kind === 'scan') return this.#binder.relationOf(plan).scan === undefined ? [plan] : plan;
    if (plan.kind === 'join') return this.#resolveJoin(plan);
    if (plan.kind === 'eddy') return this.#resolveEddy(plan);
    if (plan.kind === 'filter' && plan.input.kind === 'scan' && !isBound(this.resolve(plan.input))) {
      const binding = this.#bindingFor(plan.input, plan, []);
      if (binding !== undefined) return this.#supplied(plan, binding, ONE_ROW);
    }
    const missing: Scan[] = [];
    const resolved = mapChildren(plan, (child) => {
      const outcome = this.resolve(child);
      if (isBound(outcome)) return outcome;
      missing.push(...outcome);
      return child;
    });
    return missing.length > 0 ? missing : resolved;
  }

  #resolveJoin(plan: Join): Outcome {
    const [left, right] = [this.resolve(plan.left), this.resolve(plan.right)];
    const pairs = plan.keys.map((key) => key.columns);
    if (!isBound(left)) {
      // Only the left rows that match are wanted, so the right side can say which.
      const binding =
        plan.type === 'semi' && isBound(right)
          ? this.#anyBinding(
              left,
              plan.left,
              pairs.map((pair) => pair.toReversed()),
            )
          : undefined;
      if (binding === undefined) return isBound(right) ? left : [...left, ...right];
      const giver = this.#binder.share(right as Plan);
      return this.resolve({ ...plan, left: this.#supplied(plan.left, binding, giver), right: giver });
    }
    if (plan.type === 'full') return isBound(right) ? { ...plan, left, right } : right;
    const keyed = nodesOf(plan.right).filter(
      (node): node is Scan => node.kind === 'scan' && !isBound(this.resolve(node)),
    );
    const binding = this.#anyBinding(isBound(right) ? keyed : right, plan.right, pairs);
    if (binding === undefined) return isBound(right) ? { ...plan, left, right } : right;
    if (!isBound(right) && isDirect(plan.right, binding)) return this.#lookup(left, binding, plan.right, plan);
    // A left row waits for its key, so that a snapshot never shows it as unmatched only because the reply is not in.
    const giver = isBound(right) ? left : this.#binder.share(left);
    const waiting = isSingular(binding)
      ? project(this.#lookup(giver, binding, binding.scan, 'input'), columnsOf(left))
      : giver;
    if (isBound(right)) return { ...plan, left: waiting, right };
    const supplied = this.#supplied(plan.right, binding, giver);
    const rest = this.resolve(supplied);
    return isBound(rest)
      ? { ...plan, left: waiting, right: rest }
      : this.resolve({ ...plan, left: waiting, right: supplied });
  }

  #resolveEddy(plan: Eddy): Outcome {
    const outcomes = plan.inputs.map((input) => this.resolve(input));
    const ready = outcomes.filter(isBound);
    if (ready.length === outcomes.length) return { ...plan, inputs: ready };
    const ownerOf = ({ id }: Column): Plan | undefined => ready.find((input) => columnIdsOf(input).has(id));
    for (const [index, outcome] of outcomes.entries()) {
      if (isBound(outcome)) continue;
      const input = plan.inputs[index];
      const pairs = plan.keys.flatMap(({ columns }) => {
        const [given, own] = [columns.find(ownerOf), columns.find(({ id }) => columnIdsOf(input).has(id))];
        return given && own ? [[given, own]] : [];
      });
      const binding = this.#anyBinding(outcome, input, pairs);
      if (binding === undefined) continue;
      // Whatever can be joined to the keys' inputs without a request is joined first, and thins out the keys.
      const group = connected(
        binding.values.flatMap((value) => ('id' in value ? [ownerOf(value) as Plan] : [])),
        ready,
        plan.keys,
      );
      const giver = single(restricted(plan, group));
      const { keys, tests } = restricted(plan, [giver, input]);
      let joined: Plan;
      if (isDirect(input, binding)) joined = this.#lookup(giver, binding, input, { type: 'inner', keys, tests });
      else {
        const shared = this.#binder.share(giver);
        joined = { kind: 'eddy', inputs: [shared, this.#supplied(input, binding, shared)], keys, tests };
      }
      const others = outcomes.flatMap((each, i) =>
        i === index || group.includes(each as Plan) ? [] : [isBound(each) ? each : plan.inputs[i]],
      );
      return this.resolve(single(restricted(plan, [joined, ...others])));
    }
    return outcomes.flatMap((outcome) => (isBound(outcome) ? [] : outcome));
  }

  #anyBinding(scans: readonly Scan[], within: Plan, pairs: readonly (readonly Column[])[]): Binding | undefined {
    const bindings = scans.map((scan) => this.#bindingFor(scan, within, pairs));
    return bindings.find((binding) => binding?.values.some((value) => 'id' in value));
  }

  /** `pairs` are equalities between a column of the other side and one of `within`. */
  #bindingFor(scan: Scan, within: Plan, pairs: readonly (readonly Column[])[]): Binding | undefined {
    const known = new Map<string, Column | SourceFilter>(constantsOf(within, scan));
    for (const [given, own] of pairs) for (const name of originsOf(within, own, scan)) known.set(name, given);
    const lookups = this.#binder.relationOf(scan).lookups ?? [];
    const method = lookups.findIndex(({ needs }) => needs.every((name) => known.has(name)));
    return method < 0
      ? undefined
      : { scan, method, values: lookups[method].needs.map((name) => known.get(name) as Column | SourceFilter) };
  }

  /** Its constants must be single. */
  #lookup(
    input: Plan,
    { scan, method, values }: Binding,
    table: Plan,
    gives: 'input' | 'table' | Pick<Join, 'type' | 'keys' | 'tests' | 'mark'>,
  ): Lookup {
    const constants = values.flatMap((value) => ('id' in value ? [] : [constant(value.type, value.values[0] ?? null)]));
    const added = constants.map((each) => this.#binder.columnFor(each));
    const key = values.map((value) =>
      'id' in value ? value : added[values.filter((each) => !('id' in each)).indexOf(value)],
    );
    const how =
      typeof gives === 'string'
        ? { type: gives, keys: [], tests: [] }
        : { type: gives.type, keys: gives.keys, tests: gives.tests, mark: gives.mark };
    return { kind: 'lookup', input: extend(input, added, constants), scan, method, key, table, ...how };
  }

  /** The plan with the scan replaced by the rows for all of the binding's keys. */
  #supplied(plan: Plan, binding: Binding, giver: Plan): Plan {
    const given = binding.values.filter((value) => 'id' in value);
    const inputs: Plan[] = given.length > 0 ? [distinctRows(project(giver, columnsIn(given)), given)] : [];
    const values = binding.values.map((value) => {
      if ('id' in value) return value;
      const column = this.#binder.column(value.column, value.type);
      inputs.push({ kind: 'values', columns: [column], rows: value.values.map((each) => [each]) });
      return column;
    });
    const keys: Plan = inputs.length === 1 ? inputs[0] : { kind: 'eddy', inputs, keys: [], tests: [] };
    const fetched = this.#lookup(keys, { ...binding, values }, binding.scan, 'table');
    return rewrite(plan, (node) => (node === binding.scan ? fetched : node));
  }
}

function isSingular({ values }: Binding): boolean {
  return values.every((value) => 'id' in value || value.values.length <= 1);
}

function isDirect(side: Plan, binding: Binding): boolean {
  return isRowByRow(side, binding.scan) && isSingular(binding);
}

/** The starting inputs, and those that keys lead to from them. */
function connected(start: readonly Plan[], inputs: readonly Plan[], keys: readonly JoinKey[]): Plan[] {
  const has = (input: Plan, key: JoinKey): boolean => key.columns.some(({ id }) => columnIdsOf(input).has(id));
  const group = new Set(start);
  for (const member of group) {
    for (const input of inputs) if (keys.some((key) => has(member, key) && has(input, key))) group.add(input);
  }
  return [...group];
}

function single(eddy: Eddy): Plan {
  return eddy.inputs.length === 1 ? eddy.inputs[0] : eddy;
}

/** The join of these inputs under the eddy's conditions: those that span several of them, and read nothing else. */
function restricted({ keys, tests }: Eddy, inputs: readonly Plan[]): Eddy {
  const ids = new Set(inputs.flatMap((input) => [...columnIdsOf(input)]));
  const spanning = tests.filter(
    (test) => readsOnly(test, ids) && !inputs.some((input) => readsOnly(test, columnIdsOf(input))),
  );
  const linking = keys.map((key) => ({
    ...key,
    columns: inputs.flatMap((input) => key.columns.find(({ id }) => columnIdsOf(input).has(id)) ?? []),
  }));
  return { kind: 'eddy', inputs, keys: linking.filter((key) => key.columns.length > 1), tests: spanning };
}
