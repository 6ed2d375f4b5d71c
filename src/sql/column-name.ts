/** PostgreSQL's rules for naming a result column that has no alias. */
import type { Expression, Query } from './ast.ts';

export function defaultName(expression: Expression): string {
  return ownName(expression) ?? fallbackName(expression);
}

/** The name of a column or function, which shows through casts, subscripts and ELSE. */
function ownName(expression: Expression): string | undefined {
  if (expression.kind === 'name') return expression.parts.at(-1)?.text;
  if (expression.kind === 'field') return expression.name.text;
  if (expression.kind === 'call') return expression.name;
  if (expression.kind === 'let') return ownName(expression.body);
  if (expression.kind === 'case') return expression.otherwise && ownName(expression.otherwise);
  if (expression.kind === 'scalarQuery') return firstColumnName(expression.query);
  if (expression.kind === 'arrayQuery') return 'array';
  if (expression.kind === 'array' || expression.kind === 'row' || expression.kind === 'exists') return expression.kind;
  const transparent = expression.kind === 'cast' || expression.kind === 'subscript' || expression.kind === 'slice';
  return transparent ? ownName(expression.operand) : undefined;
}

function fallbackName(expression: Expression): string {
  if (expression.kind === 'subscript' || expression.kind === 'slice') return fallbackName(expression.operand);
  if (expression.kind === 'let') return fallbackName(expression.body);
  if (expression.kind === 'cast') return expression.type.name;
  return expression.kind === 'case' ? 'case' : '?column?';
}

function firstColumnName({ body }: Query): string | undefined {
  if (body.kind === 'values') return 'column1';
  if (body.kind !== 'select') return firstColumnName(body.kind === 'insertion' ? body.query : body.left);
  const item = body.items.at(0);
  return item?.alias?.text ?? item?.defaultName;
}
