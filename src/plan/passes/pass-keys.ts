/**
 * Sideways information passing: tells each scan which other inputs of the joins above it hold the keys that matter.
 *
 * Those keys become filters on its rows and for its source, and the keys of look-ups that compete with it. None of
 * this is ever waited for, so the pass need not know which side will turn out small.
 */
import type { Relation, SourceFilter } from '../../catalog/source.ts';
import { columnsIn, type Column } from '../../expr/expression.ts';
import type { Binder } from '../bind/binder.ts';
import { estimator } from '../estimate.ts';
import type { Competition, Eddy, Join, KeyFilter, Plan, Program, Scan } from '../plan.ts';
import { callsUser, canThrowAt, columnIdsOf, inputsOf, mapInputs, mapProgram, nodesOf, programNodes } from '../tree.ts';
import { competitionFor, comparable, descend, takesKeys, type Demand, type Giver } from './demands.ts';
import { constantsOf } from './look-up-keys.ts';

/** The most distinct keys that are offered to a source as a filter, and that are looked up beside a scan. */
const MAX_FILTER_KEYS = 10_000;
const MAX_LOOK_UP_KEYS = 250_000;

/** Filtering a local table of fewer rows would save less than it costs to set up. */
const MIN_FILTERED_ROWS = 5000;

export function passKeys(program: Program, binder: Binder, snapshots: boolean): Program {
  const passer = new Passer(program, binder, snapshots);
  return mapProgram(program, (root) => passer.visit(root, []));
}

class Passer {
  readonly #binder: Binder;
  readonly #rowsOf: (plan: Plan) => number;
  /** With snapshots, the mentions of a table are read together, so none can wait its turn to probe. */
  readonly #together: ReadonlySet<string>;

  constructor(program: Program, binder: Binder, snapshots: boolean) {
    const tables = snapshots ? programNodes(program).flatMap((plan) => (plan.kind === 'scan' ? plan.table : [])) : [];
    this.#together = new Set(tables.filter((table, i) => tables.indexOf(table) < i));
    this.#binder = binder;
    this.#rowsOf = estimator(program);
  }

  visit(plan: Plan, demands: readonly Demand[]): Plan {
    if (plan.kind === 'scan') return this.#atScan(plan, plan, demands);
    const inherited = (input: Plan): Demand[] => demands.flatMap((demand) => descend(demand, plan, input) ?? []);
    if (plan.kind === 'filter' && plan.input.kind === 'scan') {
      const input = this.#atScan(plan.input, plan, inherited(plan.input));
      // A row that calls an async function is tested several times, and must fare alike each time.
      return input.kind === 'filter' && !callsUser(plan) ? { ...input, tests: plan.tests } : { ...plan, input };
    }
    if (plan.kind !== 'eddy' && plan.kind !== 'join')
      return mapInputs(plan, (input) => this.visit(input, inherited(input)));

    const givers = inputsOf(plan).map((input): Giver => ({ plan: input, taken: new Map() }));
    const order = this.#orderOfAsking(plan, givers);
    const visited = mapInputs(plan, (input, i) => {
      const own = givers.flatMap((giver, j) => demandOf(plan, givers, j, i, order.indexOf(j) < order.indexOf(i)) ?? []);
      const worthwhile = own.map((each) => ({ ...each, prunes: this.#prunes(each.giver.plan, input, plan) }));
      return this.visit(input, [...worthwhile, ...inherited(input)]);
    });
    return mapInputs(visited, (input, i) =>
      [...givers[i].taken.values()].reduce<Plan>((below, keys) => ({ ...keys, kind: 'keys', input: below }), input),
    );
  }

  /**
   * An input may wait for keys to look up only from those before it, or two could wait for each other. So first come
   * those with nothing to look up, and then, as far as possible, those that the earlier ones give keys to.
   */
  #orderOfAsking(plan: Eddy | Join, givers: readonly Giver[]): number[] {
    const bySize = [...givers.keys()].toSorted((a, b) => this.#rowsOf(givers[a].plan) - this.#rowsOf(givers[b].plan));
    const competes = (input: number): boolean =>
      nodesOf(givers[input].plan).some((node) => node.kind === 'scan' && this.#binder.relationOf(node).lookups?.length);
    const order = bySize.filter((input) => !competes(input));
    const binds = (from: number, to: number): boolean => {
      const demand = demandOf(plan, givers, from, to, true);
      return demand !== undefined && takesKeys(givers[to].plan, demand, this.#binder);
    };
    for (let rest = bySize.filter(competes); rest.length > 0; rest = rest.filter((each) => !order.includes(each))) {
      const bound = rest.find((to) => order.some((from) => binds(from, to)));
      order.push(bound ?? rest.find((to) => !rest.some((from) => binds(from, to))) ?? rest[0]);
    }
    return order;
  }

  /**
   * The rows of a plain local scan gain from a filter only if the giver ends first, and they will then be stored, or
   * must go to the main thread to mark their matches. Otherwise a probe drops them as quickly.
   */
  #prunes(giver: Plan, taker: Plan, join: Plan): boolean {
    const nodes = nodesOf(taker);
    const isPlain = nodes.every(
      (node) =>
        node.kind === 'filter' ||
        node.kind === 'project' ||
        (node.kind === 'scan' && this.#binder.relationOf(node).local && !this.#together.has(node.table)),
    );
    const rows = this.#rowsOf(taker);
    const marks = join.kind === 'join' && taker === join.right;
    return (
      !isPlain || (this.#rowsOf(giver) < rows && (marks || inputsOf(join).some((input) => this.#rowsOf(input) > rows)))
    );
  }

  /** The scan, under whatever makes use of the demands. `within` is the scan or the filter above it. */
  #atScan(scan: Scan, within: Plan, all: readonly Demand[]): Plan {
    const relation = this.#binder.relationOf(scan);
    const { pushdown } = this.#binder.options;
    const demands = all
      .map((demand) => ({ ...demand, links: demand.links.filter(comparable) }))
      .filter(({ links }) => links.length > 0);
    const offered = demands.flatMap(({ giver, links }) =>
      links
        .filter(({ own, given, nullsMatch }) => pushdown && !nullsMatch && acceptsKeys(relation, own.name, given))
        .map(({ own, given }) => ({ keys: this.#take(giver, [given], MAX_FILTER_KEYS), columns: [own] })),
    );
    const input = offered.length === 0 ? scan : { ...scan, keyFilters: offered };
    const competition = this.#competition(input, constantsOf(within, scan), demands, relation);
    const applies = pushdown && (!relation.local || scan.estimatedRows >= MIN_FILTERED_ROWS);
    const keyFilters = demands.flatMap(({ giver, links, prunes }): KeyFilter[] => {
      // A NULL of no type does not hash as others do.
      if (!applies || !prunes || links.some(({ own }) => own.type === 'unknown')) return [];
      const given = links.map((link) => link.given);
      return [{ keys: this.#take(giver, given, 0), columns: links.map(({ own }) => own) }];
    });
    const rows = competition ?? input;
    return keyFilters.length === 0 ? rows : { kind: 'filter', input: rows, tests: [], keyFilters };
  }

  /** Takes its keys from constants, or else from the giver that looks the smallest. */
  #competition(
    input: Scan,
    constants: ReadonlyMap<string, SourceFilter>,
    demands: readonly Demand[],
    relation: Relation,
  ): Competition | undefined {
    const bySize = demands.toSorted((a, b) => this.#rowsOf(a.giver.plan) - this.#rowsOf(b.giver.plan));
    for (const demand of [undefined, ...bySize]) {
      const found = competitionFor(input, relation, constants, demand);
      if (found === undefined) continue;
      const { given, ...rest } = found;
      if (demand === undefined) return { ...rest, lateKeys: 0 };
      const { giver } = demand;
      const keys = this.#take(giver, given, MAX_LOOK_UP_KEYS);
      return { ...rest, keys, lateKeys: nodesOf(giver.plan).some(blocks) ? this.#rowsOf(giver.plan) : 0 };
    }
    return undefined;
  }

  /** The id of the Keys node that collects these columns of the giver. */
  #take({ taken }: Giver, key: readonly Column[], listed: number): number {
    const name = key.map(({ id }) => id).join();
    const { id, listed: before } = taken.get(name) ?? { id: this.#binder.newId(), listed: 0 };
    taken.set(name, { id, key, listed: Math.max(listed, before) });
    return id;
  }
}

/** What one input of a join asks of another, if rows that match none of its own cannot matter. */
function demandOf(
  plan: Eddy | Join,
  givers: readonly Giver[],
  from: number,
  to: number,
  asks: boolean,
): Demand | undefined {
  if (from === to || (plan.kind === 'join' && (plan.type === 'full' || (to === 0 && plan.type !== 'semi'))))
    return undefined;
  const columnIn = (columns: readonly Column[], input: number): Column | undefined =>
    columnsIn(columns).find(({ id }) => columnIdsOf(givers[input].plan).has(id));
  const links = plan.keys.flatMap(({ columns, nullsMatch }) => {
    const [given, own] =
      plan.kind === 'join' ? [columns[from], columns[to]] : [from, to].map((i) => columnIn(columns, i));
    return given && own ? [{ given, own, nullsMatch }] : [];
  });
  return links.length === 0 ? undefined : { giver: givers[from], links, asks, prunes: true, fragile: canThrowAt(plan) };
}

function blocks(plan: Plan): boolean {
  return plan.kind === 'sort' || plan.kind === 'window' || (plan.kind === 'aggregate' && plan.calls.length > 0);
}

/** The keys are not known yet, so the source is asked about a stand-in. */
function acceptsKeys(relation: Relation, column: string, { type }: Column): boolean {
  if (!['bigint', 'numeric', 'text', 'date', 'timestamp', 'timestamptz'].includes(type)) return false;
  const values = [type === 'text' ? 'a' : 1];
  return (['=', '>=', '<='] as const).some((operator) =>
    relation.accepts?.({ column, operator, type, values, derived: true }),
  );
}
