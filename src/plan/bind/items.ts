/** The select list, and how GROUP BY and ORDER BY refer to it. */
import { EddylineError, SqlState } from '../../data/errors.ts';
import { fingerprint, type Expr } from '../../expr/expression.ts';
import type * as ast from '../../sql/ast.ts';
import { declared, matching, type Named } from '../../sql/matching.ts';
import { spellingOf } from '../../sql/spelling.ts';
import type { Site } from './binder.ts';
import { expandStar } from './names.ts';
import type { Scope } from './scope.ts';

export interface Item extends Named {
  readonly expr: Expr;
  readonly position?: number;
  /** As it was written, unless it comes from a star. */
  readonly node?: ast.Expression;
}

export function bindItems(select: ast.Select, site: Site): { items: Item[]; growing: string[] } {
  const growing: string[] = [];
  const items = select.items.flatMap(({ expression: node, alias, defaultName }): Item[] => {
    const { position } = node;
    if (node.kind === 'star') {
      if (select.from.length === 0 && node.qualifier.length === 0) {
        throw new EddylineError(SqlState.syntaxError, 'SELECT * with no tables specified is not valid', { position });
      }
      const star = expandStar(node.qualifier, position, site);
      growing.push(...star.growing);
      return star.columns.map(({ name, folded, column }) => ({ name, folded, expr: column, position }));
    }
    const expr = site.binder.expression(node, site);
    const named = alias ? declared(alias) : (ownName(node, expr, site.scope) ?? { name: defaultName });
    return [{ ...named, expr, position, node }];
  });
  return { items, growing };
}

/** A selected column keeps its source's spelling. */
function ownName(node: ast.Expression, expr: Expr, scope: Scope): Named | undefined {
  if (node.kind === 'cast' && node.operand.kind === 'name') return declared(node.operand.parts.at(-1) as ast.Name);
  if (node.kind !== 'name') return undefined;
  const last = node.parts.at(-1) as ast.Name;
  const visible = scope.levels().flatMap((level) => [level.visible, ...level.visible.ranges]);
  const [found] = matching(
    last,
    visible.flatMap(({ columns }) => columns.filter(({ column }) => column === expr)),
  );
  return found ? { name: found.name, folded: found.folded } : declared(last);
}

/** The item that a number stands for, or that is written just so: its subqueries and windows must not be bound anew. */
export function itemFor(node: ast.Expression, items: readonly Item[], clause: string): Expr | undefined {
  if (node.kind === 'name') return undefined;
  if (node.kind === 'string' || node.kind === 'null') {
    const hint = 'Single quotes make text. To name a column, use double quotes.';
    throw new EddylineError(SqlState.syntaxError, `non-integer constant in ${clause}`, {
      position: node.position,
      hint,
    });
  }
  if (node.kind !== 'number' || !/^-?\d+$/.test(node.text)) {
    const spelling = spellingOf(node);
    return items.find((item) => item.node?.kind === node.kind && spellingOf(item.node) === spelling)?.expr;
  }
  const item = items[Number(node.text) - 1];
  if (item !== undefined) return item.expr;
  const message = `${clause} position ${node.text} is not in select list`;
  throw new EddylineError(SqlState.invalidColumnReference, message, node);
}

/** The same for ORDER BY, where a bare name also means an item before it means a column. */
export function outputFor(node: ast.Expression, items: readonly Item[]): Expr | undefined {
  if (node.kind !== 'name' || node.parts.length > 1) return itemFor(node, items, 'ORDER BY');
  const found = matching(node.parts[0], items);
  if (new Set(found.map((item) => fingerprint(item.expr))).size > 1) {
    throw new EddylineError(SqlState.ambiguousColumn, `ORDER BY "${node.parts[0].text}" is ambiguous`, node);
  }
  return found[0]?.expr;
}
