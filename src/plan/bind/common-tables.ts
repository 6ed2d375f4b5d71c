/** WITH and WITH RECURSIVE. */
import { EddylineError, SqlState, unsupported } from '../../data/errors.ts';
import { idsOf } from '../../expr/expression.ts';
import type * as ast from '../../sql/ast.ts';
import { declared, matching } from '../../sql/matching.ts';
import { standsAlone, workingTablesOf } from '../context.ts';
import type { Plan } from '../plan.ts';
import { nodesOf, project } from '../tree.ts';
import type { Binder, Bound } from './binder.ts';
import { NOTHING_VISIBLE, renamed, Scope, type CommonTable } from './scope.ts';
import { align, isBare, outputsFor, valuesOf } from './set-operations.ts';

/** The scope in which the query's common tables can be named. Each is bound when it is first mentioned. */
export function bindWith(query: ast.Query, binder: Binder, outer: Scope): Scope {
  if (query.with.length === 0) return outer;
  const tables: CommonTable<Bound>[] = [];
  const scope = new Scope(NOTHING_VISIBLE, outer, tables);
  for (const node of query.with) {
    if (matching(node.name, tables).length > 0) {
      throw new EddylineError(
        SqlState.duplicateAlias,
        `WITH query name "${node.name.text}" specified more than once`,
        node,
      );
    }
    tables.push(
      commonTable(
        node,
        query.recursive,
        binder,
        query.recursive ? scope : new Scope(NOTHING_VISIBLE, outer, [...tables]),
      ),
    );
  }
  return scope;
}

function commonTable(node: ast.CommonTable, recursive: boolean, binder: Binder, scope: Scope): CommonTable<Bound> {
  let shared: Bound | undefined;
  let binding = false;
  const mention = (position: number | undefined, qualifier: string | undefined): Bound => {
    if (binding) {
      const message = `recursive query "${node.name.text}" must have the form: start UNION [ALL] step, with only the step naming it`;
      throw new EddylineError(SqlState.invalidRecursion, message, { position });
    }
    if (shared === undefined) {
      binding = true;
      const bound = (recursive ? bindRecursive(node, binder, scope) : undefined) ?? binder.query(node.query, scope);
      binding = false;
      const named = { ...bound, outputs: renamed(bound.outputs, node.columns, node.name.text, node.position) };
      if (!standsAlone(named.plan)) return copy(named, qualifier, binder);
      shared = { ...named, plan: binder.share(named.plan) };
    }
    return copy(shared, qualifier, binder);
  };
  return { ...declared(node.name), mention };
}

/** The same rows under new column ids, so that two mentions of a table, or of a column in it, can be told apart. */
export function copy(bound: Bound, qualifier: string | undefined, binder: Binder): Bound {
  const originals = bound.outputs.map((output) => output.column);
  const columns = bound.outputs.map(({ name, column }) => ({ ...binder.columnFor(column, name), qualifier }));
  return { plan: project(bound.plan, columns, originals), outputs: outputsFor(bound, columns), growing: bound.growing };
}

/** A query as an item of FROM, where each output must be a column of its own. */
export function asTable(bound: Bound, qualifier: string | undefined, binder: Binder): Bound {
  const repeats = idsOf(bound.outputs.map((output) => output.column)).size < bound.outputs.length;
  return repeats ? copy(bound, qualifier, binder) : bound;
}

/** Undefined if the table turns out not to name itself. */
function bindRecursive(node: ast.CommonTable, binder: Binder, outer: Scope): Bound | undefined {
  const { query, name, position } = node;
  const { body } = query;
  if (body.kind !== 'union') return undefined;
  const scope = bindWith(query, binder, outer);
  const start = binder.query(body.left, scope);
  const id = binder.newId();
  let columns = start.outputs.map((output) => binder.columnFor(output.column));
  // The step may give wider types than the start, as when a sum of decimals starts at 0. It is then bound again.
  for (;;) {
    const working: Bound = {
      plan: { kind: 'input', id, columns },
      outputs: renamed(outputsFor(start, columns), node.columns, name.text, position),
      growing: start.growing,
    };
    let mentions = 0;
    const mention = (_position: number | undefined, qualifier: string | undefined): Bound => {
      mentions++;
      return copy(working, qualifier, binder);
    };
    const step = binder.query(body.right, new Scope(NOTHING_VISIBLE, scope, [{ ...declared(name), mention }]));
    if (mentions === 0) return undefined;
    if (mentions > 1) {
      throw new EddylineError(
        SqlState.invalidRecursion,
        `recursive reference to query "${name.text}" must not appear more than once`,
        node,
      );
    }
    if (!isBare({ ...query, with: [] })) throw unsupported('ORDER BY, LIMIT or OFFSET in a recursive query', position);
    if (
      nodesOf(step.plan).some(
        (each) => each.kind === 'aggregate' && each.calls.length > 0 && workingTablesOf(each).includes(id),
      )
    ) {
      const message = `recursive query "${name.text}" must not aggregate its own rows`;
      throw new EddylineError(SqlState.invalidRecursion, message, { position });
    }
    binder.watch([...start.growing, ...step.growing]);
    const aligned = align([columns, valuesOf(step), valuesOf(start)], 'a recursive UNION', position, binder);
    if (aligned.columns.every((column, i) => column.type === columns[i].type && column.scale === columns[i].scale)) {
      const [, stepValues, startValues] = aligned.rows.map((row) =>
        body.all ? row : row.map((value) => binder.typer.canonical(value)),
      );
      const inputs = [project(start.plan, columns, startValues)];
      const plan: Plan = {
        kind: 'recursive',
        name: name.text,
        inputs,
        ids: [id],
        step: project(step.plan, columns, stepValues),
        columns,
        distinct: !body.all,
      };
      return { plan, outputs: outputsFor(start, columns), growing: start.growing };
    }
    columns = aligned.columns;
  }
}
