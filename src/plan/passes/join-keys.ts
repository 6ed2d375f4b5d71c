/** Finds the equalities that a join can hash on, and computes their sides as columns of its inputs. */
import {
  and,
  canThrow,
  columnsIn,
  conjunctsOf,
  or,
  readsOnly,
  TRUE,
  type Column,
  type Expr,
} from '../../expr/expression.ts';
import { Computed, type PlanContext } from '../context.ts';
import type { Join, JoinKey, Plan } from '../plan.ts';
import { columnIdsOf, filter } from '../tree.ts';

interface Equality {
  readonly sides: readonly { readonly input: number; readonly expr: Expr }[];
  readonly nullsMatch: boolean;
}

/** Recognises a test that equates something of one input with something of another. */
export function equalityOf(test: Expr, inputs: readonly Plan[]): Equality | undefined {
  if (test.kind !== 'call' || (test.name !== '=' && test.name !== 'is not distinct from')) return undefined;
  const ownerOf = (expr: Expr): number =>
    columnsIn([expr]).length === 0 ? -1 : inputs.findIndex((input) => readsOnly(expr, columnIdsOf(input)));
  const sides = test.args.map((expr) => ({ input: ownerOf(expr), expr })).toSorted((a, b) => a.input - b.input);
  return sides[0].input >= 0 && sides[0].input !== sides[1].input
    ? { sides, nullsMatch: test.name !== '=' }
    : undefined;
}

/** (a.x = 1 AND b.y = 2) OR (a.x = 3 AND b.y = 4) lets through only the rows of a where a.x = 1 OR a.x = 3. */
export function impliedTests(test: Expr, inputs: readonly Plan[]): Expr[] {
  if (test.kind !== 'or') return [];
  return inputs.flatMap((input) => {
    const own = test.args.map((alternative) =>
      conjunctsOf(alternative).filter((term) => readsOnly(term, columnIdsOf(input))),
    );
    return own.every((terms) => terms.length > 0) ? [or(own.map(and))] : [];
  });
}

export function withKeys(plan: Join, context: PlanContext): Join {
  const inputs = [plan.left, plan.right];
  const computed = inputs.map(() => new Computed(context));
  const keys: JoinKey[] = [];
  let tests: Expr[] = [];
  for (const test of plan.tests) {
    const equality = equalityOf(test, inputs);
    if (equality === undefined) tests.push(test);
    else
      keys.push({
        nullsMatch: equality.nullsMatch,
        columns: equality.sides.map(({ input, expr }) => computed[input].add(expr)),
      });
  }
  const onLeft =
    keys.length > 0 ? [] : tests.filter((test) => readsOnly(test, columnIdsOf(plan.left)) && !canThrow(test));
  if (onLeft.length > 0) {
    // As a key, this keeps the left rows that fail it from being paired with every right row first.
    keys.push({ nullsMatch: false, columns: [computed[0].add(and(onLeft)), computed[1].add(TRUE)] });
    tests = tests.filter((test) => !onLeft.includes(test));
  }
  return { ...plan, left: computed[0].over(plan.left), right: computed[1].over(plan.right), keys, tests };
}

/** Equalities that share a column form one key, so that any two of its inputs can be joined directly. */
export function toEddy(
  inputs: readonly Plan[],
  equalities: readonly Expr[],
  tests: readonly Expr[],
  context: PlanContext,
): Plan {
  const computed = inputs.map(() => new Computed(context));
  const owners = new Map<number, number>();
  let keys: JoinKey[] = [];
  for (const { sides, nullsMatch } of equalities.map((test) => equalityOf(test, inputs) as Equality)) {
    const columns = sides.map(({ input, expr }) => computed[input].add(expr));
    columns.forEach(({ id }, i) => owners.set(id, sides[i].input));
    const linked = keys.filter(
      (key) => key.nullsMatch === nullsMatch && key.columns.some((a) => columns.some((b) => a.id === b.id)),
    );
    keys = [
      ...keys.filter((key) => !linked.includes(key)),
      { nullsMatch, columns: columnsIn([...linked.flatMap((key) => key.columns), ...columns]) },
    ];
  }
  // Two columns of one input in a key must be equal, which that input can check alone.
  const own = inputs.map((): Expr[] => []);
  keys = keys.map(({ nullsMatch, columns }) => {
    const first = new Map<number, Column>();
    for (const column of columns) {
      const input = owners.get(column.id) as number;
      const twin = first.get(input);
      if (twin === undefined) first.set(input, column);
      else own[input].push(context.typer.call(nullsMatch ? 'is not distinct from' : '=', [twin, column]));
    }
    return { nullsMatch, columns: [...first.values()] };
  });
  return { kind: 'eddy', inputs: inputs.map((input, i) => filter(computed[i].over(input), own[i])), keys, tests };
}
