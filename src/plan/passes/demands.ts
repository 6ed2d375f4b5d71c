/** A join's statement that only the rows with certain keys matter, on its way down to a scan. */
import type { Relation, SourceFilter } from '../../catalog/source.ts';
import { idsOf, type Column } from '../../expr/expression.ts';
import type { Binder } from '../bind/binder.ts';
import type { Competition, Keys, Plan, Scan } from '../plan.ts';
import { canThrowAt, columnIdsOf, inputsOf } from '../tree.ts';
import { columnsBelow, constantsOf } from './look-up-keys.ts';
import { rejectsNulls } from './push-filters.ts';

/** An input of a join, and the sets of its keys that scans have asked for. */
export interface Giver {
  readonly plan: Plan;
  readonly taken: Map<string, Pick<Keys, 'id' | 'key' | 'listed'>>;
}

/** A column of the giver, and the one here that must equal it. */
interface Link {
  readonly given: Column;
  readonly own: Column;
  readonly nullsMatch: boolean;
}

export interface Demand {
  readonly giver: Giver;
  readonly links: readonly Link[];
  /** A scan may wait for the giver's keys, so as to look them up. */
  readonly asks: boolean;
  /** Filtering the rows by them would save work. */
  readonly prunes: boolean;
  /** Something between here and the join can throw. */
  readonly fragile: boolean;
}

/** The demand on one input of a node, if it holds there. */
export function descend(demand: Demand, plan: Plan, input: Plan): Demand | undefined {
  // A filter may catch only some of a group's rows. What is left matches nothing, but could divide by zero.
  if (demand.fragile && (plan.kind === 'aggregate' || plan.kind === 'window')) return undefined;
  const links = demand.links.flatMap((link) => {
    const own = columnsBelow(plan, link.own).find(({ id }) => columnIdsOf(input).has(id));
    if (own === undefined) return [];
    // Decorrelation joins on IS NOT DISTINCT FROM, above a test that no NULL passes.
    const notNull = plan.kind === 'filter' && plan.tests.some((test) => rejectsNulls(test, idsOf([own])));
    return [{ ...link, own, nullsMatch: link.nullsMatch && !notNull }];
  });
  return links.length === 0 ? undefined : { ...demand, links, fragile: demand.fragile || canThrowAt(plan) };
}

/** Whether equal values of the two columns are stored and hashed alike. */
export function comparable({ given, own }: Pick<Link, 'own'> & { given: Pick<Column, 'type'> }): boolean {
  return own.type === given.type || own.type === 'unknown' || (own.type === 'bigint' && given.type === 'numeric');
}

/** Whether the demand gives some scan in the plan keys to look up. */
export function takesKeys(plan: Plan, demand: Demand, binder: Binder, parent = plan): boolean {
  if (plan.kind === 'scan')
    return competitionFor(plan, binder.relationOf(plan), constantsOf(parent, plan), demand) !== undefined;
  return inputsOf(plan).some((input) => {
    const below = descend(demand, plan, input);
    return below !== undefined && takesKeys(input, below, binder, plan);
  });
}

/** A look-up whose whole key is bound, by the demand or without one by constants, and the giver's columns that it needs. */
export function competitionFor(
  input: Scan,
  relation: Relation,
  constants: ReadonlyMap<string, SourceFilter>,
  demand: Demand | undefined,
): (Omit<Competition, 'keys' | 'lateKeys'> & { readonly given: readonly Column[] }) | undefined {
  // Against a table that costs only processor time, a key filter does as well.
  if (relation.local === true || demand?.asks === false) return undefined;
  for (const [method, { needs }] of (relation.lookups ?? []).entries()) {
    const given: Column[] = [];
    const parts = needs.flatMap((name) => {
      const own = input.columns.find((column) => column.name === name);
      const link = demand?.links.find((each) => each.own.id === own?.id);
      if (own === undefined) return [];
      if (link !== undefined && !link.nullsMatch && comparable(link))
        return [{ own, type: link.given.type, value: (given.push(link.given) - 1) as Competition['values'][number] }];
      const constant = constants.get(name);
      const fits = constant && comparable({ own, given: constant }) && (!demand || constant.values.length === 1);
      return fits ? [{ own, type: constant.type, value: constant.values }] : [];
    });
    if (parts.length < needs.length || (demand !== undefined && given.length === 0)) continue;
    return {
      kind: 'competition',
      input: { ...input, limit: Infinity },
      method,
      key: parts.map(({ own }) => own),
      types: parts.map(({ type }) => type),
      values: parts.map(({ value }) => value),
      unique: Boolean(relation.key?.length && relation.key.every((name) => needs.includes(name))),
      given,
    };
  }
  return undefined;
}
