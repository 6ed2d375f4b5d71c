/** Expressions as SQL-like text, for EXPLAIN. */
import { formatValue } from '../data/text-form.ts';
import type { Type } from '../data/types.ts';
import type { Value } from '../data/value.ts';
import type { Call, Column, Expr } from './expression.ts';
import { CAST } from './registry.ts';

const WORDS: Readonly<Record<string, string>> = {
  '~~': 'LIKE',
  '~~*': 'ILIKE',
  '!~~': 'NOT LIKE',
  '!~~*': 'NOT ILIKE',
  'is not distinct from': 'IS NOT DISTINCT FROM',
};

const MAX_LISTED = 6;

export function printExpr(root: Expr, nameOf: (column: Column) => string): string {
  const print = (expr: Expr): string => {
    switch (expr.kind) {
      case 'column':
        return nameOf(expr);
      case 'constant':
        return printValue(expr.type, expr.value);
      case 'call':
        return printCall(expr);
      case 'and':
      case 'or':
        return expr.args
          .map((arg) => (arg.kind === 'and' || arg.kind === 'or' ? `(${print(arg)})` : print(arg)))
          .join(` ${expr.kind.toUpperCase()} `);
      case 'case':
        return `CASE ${expr.args.map((arg, i) => `${i % 2 === 1 ? 'THEN' : i + 1 < expr.args.length ? 'WHEN' : 'ELSE'} ${print(arg)}`).join(' ')} END`;
      case 'coalesce':
        return `coalesce(${expr.args.map(print).join(', ')})`;
      case 'isNull':
        return `${operand(expr.args[0])} IS NULL`;
      case 'lenient':
        return `maybe(${print(expr.args[0])})`;
      case 'let':
        return `${print(expr.args[1])} with it = ${print(expr.args[0])}`;
      case 'it':
        return 'it';
      case 'in': {
        const shown = expr.values.slice(0, MAX_LISTED).map((value) => printValue(expr.args[0].type, value));
        const more = expr.values.length - shown.length;
        return `${operand(expr.args[0])} IN (${shown.join(', ')}${more > 0 ? `, and ${more} more` : ''})`;
      }
    }
  };
  const operand = (expr: Expr): string => {
    if (isSilentCast(expr)) return operand(expr.args[0]);
    const bare =
      expr.kind === 'call'
        ? !isOperator(expr)
        : ['column', 'constant', 'coalesce', 'it', 'lenient'].includes(expr.kind);
    return bare ? print(expr) : `(${print(expr)})`;
  };
  const printCall = (call: Call): string => {
    const { name, args, type } = call;
    if (name === CAST) return isSilentCast(call) ? print(args[0]) : `${operand(args[0])}::${type}`;
    if (name === 'json_text') return `${operand(args[0])}::text`;
    if (name === 'json_field' && args[1].kind === 'constant' && typeof args[1].value === 'string')
      return `${operand(args[0])}.${args[1].value}`;
    if (name === 'not')
      return args[0].kind === 'isNull' ? `${operand(args[0].args[0])} IS NOT NULL` : `NOT ${operand(args[0])}`;
    if (!isOperator(call)) return `${name}(${args.map(print).join(', ')})`;
    return args.length === 1 ? name + operand(args[0]) : args.map(operand).join(` ${WORDS[name] ?? name} `);
  };
  return print(root);
}

function isOperator({ name }: Call): boolean {
  return name === 'not' || !/^\w+$/.test(name);
}

function isSilentCast(expr: Expr): expr is Call & { readonly name: typeof CAST } {
  return expr.kind === 'call' && expr.name === CAST && expr.total && expr.type !== 'text';
}

function printValue(type: Type, value: Value): string {
  if (value === null) return 'NULL';
  const text = formatValue(type, value, { timeZone: 'UTC' });
  return ['boolean', 'bigint', 'numeric', 'double precision'].includes(type) ? text : `'${text.replaceAll("'", "''")}'`;
}
