/** From a parsed query to a program that can run. */
import type { EddylineError } from '../data/errors.ts';
import type { Field } from '../data/types.ts';
import type { Expr } from '../expr/expression.ts';
import { isPath } from '../expr/overloading.ts';
import type { Query } from '../sql/ast.ts';
import { Binder, type BindOptions, type OpenTable, type TableReference } from './bind/binder.ts';
import { bindExpression } from './bind/expressions.ts';
import { bindQuery } from './bind/query.ts';
import { tablesRead } from './bind/tables.ts';
import { bindLookUps } from './passes/bind-look-ups.ts';
import { decorrelate } from './passes/decorrelate.ts';
import { divideLast } from './passes/divide-last.ts';
import { foldConstants } from './passes/fold-constants.ts';
import { hoistInvariants } from './passes/hoist-invariants.ts';
import { inlineShared } from './passes/inline-shared.ts';
import { passKeys } from './passes/pass-keys.ts';
import { pruneColumns } from './passes/prune-columns.ts';
import { pushFilters } from './passes/push-filters.ts';
import { pushLimits } from './passes/push-limits.ts';
import { pushSemiJoins } from './passes/push-semi-joins.ts';
import { pushToSources } from './passes/push-to-sources.ts';
import { reevaluateAll, reevaluateParts } from './passes/refinement.ts';
import { routeLookUps } from './passes/route-look-ups.ts';
import type { Program } from './plan.ts';
import { project } from './tree.ts';

type Pass = (program: Program, binder: Binder, snapshots: boolean) => Program;

/** In this order. Pruning comes twice: first to clear the way for semi joins, then to tidy up after them. */
const PASSES: readonly Pass[] = [
  decorrelate,
  inlineShared,
  divideLast,
  foldConstants,
  pushFilters,
  pruneColumns,
  pushSemiJoins,
  pushLimits,
  pruneColumns,
  bindLookUps,
  pushToSources,
  hoistInvariants,
];

/** These come after those for snapshots, since a part that is run afresh each time has nothing to learn from. */
const ADAPTIVE_PASSES: readonly Pass[] = [passKeys, routeLookUps];

export type Refinement = 'differential' | 'reevaluate';

const REFINEMENTS: Readonly<Record<Refinement, Pass>> = { differential: reevaluateParts, reevaluate: reevaluateAll };

export interface PlannedQuery {
  readonly program: Program;
  /** The root's columns, under the names that the query gives them. */
  readonly columns: readonly Field[];
  /** The keys of the tables in which a new column calls for a new plan. */
  readonly watched: ReadonlySet<string>;
  /** Set while a name that the query uses is in no table: the error if it stays so. Until then no row is certain. */
  readonly awaited: EddylineError | undefined;
}

function binderFor(options: BindOptions, tables: ReadonlyMap<string, OpenTable>): Binder {
  return new Binder(options, tables, { query: bindQuery, expression: bindExpression });
}

/** What must be open before the query can be planned. */
export function tablesOf(query: Query, options: BindOptions): TableReference[] {
  return tablesRead(query, binderFor(options, new Map()));
}

/** `refinement` is given only if snapshots are wanted. */
export function planQuery(
  query: Query,
  options: BindOptions,
  tables: ReadonlyMap<string, OpenTable>,
  refinement?: Refinement,
): PlannedQuery {
  const refining = refinement === undefined ? [] : [REFINEMENTS[refinement]];
  return planWith(
    [...PASSES, ...refining, ...(options.adaptive ? ADAPTIVE_PASSES : [])],
    query,
    options,
    tables,
    refinement !== undefined,
  );
}

/** Enough to know the columns, which a query has even if it gives a look-up no key. Its program cannot run. */
export function outlineQuery(query: Query, options: BindOptions, tables: ReadonlyMap<string, OpenTable>): PlannedQuery {
  return planWith([], query, options, tables);
}

function planWith(
  passes: readonly Pass[],
  query: Query,
  options: BindOptions,
  tables: ReadonlyMap<string, OpenTable>,
  snapshots = false,
): PlannedQuery {
  const binder = binderFor(options, tables);
  const { plan, outputs, growing } = binder.statement(query);
  binder.watch(growing);
  const values: Expr[] = outputs.map(({ column }) => column);
  const root = project(
    plan,
    outputs.map(({ name, column }) => binder.columnFor(column, name)),
    values,
  );
  return {
    program: passes.reduce((program, pass) => pass(program, binder, snapshots), {
      root,
      shared: binder.shared,
    } as Program),
    columns: outputs.map(({ name, column }) => ({
      name,
      type: column.type,
      scale: column.scale,
      reached: isPath(column),
    })),
    watched: binder.watched,
    awaited: binder.awaited,
  };
}
