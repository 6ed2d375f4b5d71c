/** GROUP BY, with ROLLUP, CUBE and GROUPING SETS multiplied out into a list of sets. */
import type * as Pg from 'libpg-query';
import type { Expression } from './ast.ts';
import type { Context } from './context.ts';
import { MAX_GROUPING_SETS, tooComplex } from './limits.ts';
import { spellingOf } from './spelling.ts';

/** Each key is called once for every set that it ends up in: see `Context.shared`. */
type KeySet = readonly (() => Expression)[];

export function convertGrouping(context: Context, items: readonly Pg.Node[], distinct = false): Expression[][] {
  const factors = items.map((item) => setsOf(context, item));
  const sets = product(factors);
  return distinct ? withoutRepeats(sets) : sets;
}

function setsOf(context: Context, node: Pg.Node): KeySet[] {
  if (!('GroupingSet' in node)) return [keysOf(context, node)];
  const { kind, content = [] } = node.GroupingSet;
  if (kind === 'GROUPING_SET_SETS') {
    const sets: KeySet[] = [];
    for (const item of content) checkCount(sets.push(...context.nested(1, () => setsOf(context, item))));
    return sets;
  }
  const units = content.map((item) => keysOf(context, item));
  const cube = kind === 'GROUPING_SET_CUBE';
  const length = checkCount(cube ? 2 ** units.length : units.length + 1);
  // Both start with the full set. A cube's ith set leaves out the units whose bits are set in i.
  return Array.from({ length }, (_, i) =>
    (cube ? units.filter((_unit, j) => !((i >> (units.length - 1 - j)) & 1)) : units.slice(0, units.length - i)).flat(),
  );
}

/** Here `(a, b)` is two keys, though `ROW(a, b)` is one. */
function keysOf(context: Context, node: Pg.Node): KeySet {
  if (!('RowExpr' in node) || node.RowExpr.row_format !== 'COERCE_IMPLICIT_CAST') return [context.shared(node)];
  return context.nested(1, () => (node.RowExpr.args ?? []).flatMap((item) => keysOf(context, item)));
}

/** Every way to take one set from each factor. */
function product(factors: readonly (readonly KeySet[])[]): Expression[][] {
  const length = factors.reduce((count, factor) => checkCount(count * factor.length), 1);
  return Array.from({ length }, (_, i) => {
    let stride = length;
    return factors.flatMap((factor) => {
      stride /= factor.length;
      return factor[Math.floor(i / stride) % factor.length].map((key) => key());
    });
  });
}

function checkCount(count: number): number {
  if (count > MAX_GROUPING_SETS) throw tooComplex(`GROUP BY has more than ${MAX_GROUPING_SETS} grouping sets`);
  return count;
}

/** Sets are equal when their keys are written alike, in any order and however often. */
function withoutRepeats(sets: readonly Expression[][]): Expression[][] {
  const seen = new Set<string>();
  return sets.filter((set) => {
    const signature = [...new Set(set.map(spellingOf))].toSorted().join();
    return !seen.has(signature) && seen.add(signature);
  });
}
