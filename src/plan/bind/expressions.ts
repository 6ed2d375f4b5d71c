/** Binds and types expressions. */
import { EddylineError, SqlState, unsupported } from '../../data/errors.ts';
import { parseExact, type Exact } from '../../data/exact.ts';
import { and, constant, isNull, or, TRUE, type Constant, type Expr } from '../../expr/expression.ts';
import { sharedScale } from '../../expr/resolve.ts';
import { simplify } from '../../expr/simplify.ts';
import type * as ast from '../../sql/ast.ts';
import type { Binder, Site } from './binder.ts';
import { bindCall } from './calls.ts';
import { bindCast } from './casts.ts';
import { bindInList, bindOperands, compareRows } from './comparisons.ts';
import { bindName, expandStar, reachInto, rowAsJson } from './names.ts';
import { Scope } from './scope.ts';
import { bindArrayQuery, bindExists, bindQuantifiedQuery, bindScalarQuery } from './subqueries.ts';

export function bindExpression(node: ast.Expression, site: Site): Expr {
  const { typer } = site.binder;
  const { position } = node;
  const bind = (each: ast.Expression): Expr => bindExpression(each, site);
  const truth = (each: ast.Expression, what: string): Expr =>
    typer.expect(bind(each), 'boolean', `argument of ${what}`, each.position);
  switch (node.kind) {
    case 'null':
      return constant('unknown', null);
    case 'boolean':
      return constant('boolean', node.value);
    case 'number':
      return numberLiteral(node.text);
    case 'string':
      return { ...constant('text', node.value), untyped: { position } };
    case 'parameter':
      return bindParameter(node.number, position, site.binder);
    case 'name':
      return bindName(node.parts, position, site);
    case 'star':
      return rowAsJson(expandStar(node.qualifier, position, site), site);
    case 'operator':
      return bindOperator(node.operator, node.operands, position, site);
    case 'and':
      return and(node.operands.map((each) => truth(each, 'AND')));
    case 'or':
      return or(node.operands.map((each) => truth(each, 'OR')));
    case 'not':
      return typer.call('not', [truth(node.operand, 'NOT')]);
    case 'isNull':
      if (node.operand.kind === 'row') throw unsupported('IS NULL on a row', position, 'Test each column.');
      return isNull(bind(node.operand));
    case 'isDistinct': {
      const [left, right] = [bindOperands(node.left, site), bindOperands(node.right, site)];
      return typer.call('not', [compareRows('is not distinct from', left, right, position, site.binder)]);
    }
    case 'inList':
      return bindInList(node.operand, node.list, position, site);
    case 'quantifiedArray': {
      const how = [constant('text', node.operator), constant('boolean', node.quantifier === 'all')];
      return typer.call('quantified', [bind(node.operand), bind(node.array), ...how], position);
    }
    case 'quantifiedQuery':
      return bindQuantifiedQuery(node, site);
    case 'scalarQuery':
      return bindScalarQuery(node.query, position, site);
    case 'exists':
      return bindExists(node.query, position, site);
    case 'arrayQuery':
      return bindArrayQuery(node.query, position, site);
    case 'case': {
      const tests = node.branches.map((branch) => truth(branch.when, 'CASE/WHEN'));
      const given = [
        ...node.branches.map((branch) => bind(branch.result)),
        node.otherwise ? bind(node.otherwise) : constant('unknown', null),
      ];
      const results = typer.together(given, 'CASE', position);
      const args = [...tests.flatMap((test, i) => [test, results[i]]), results[tests.length]];
      return { kind: 'case', args, type: results[0].type, scale: sharedScale(results) };
    }
    case 'cast':
      return bindCast(bind(node.operand), node.type, node.assignment ?? false, site.binder);
    case 'array':
      if (node.items.some((item) => item.kind === 'array')) throw unsupported('an array of arrays', position);
      return node.items.length === 0
        ? constant('unknown[]', [])
        : typer.call('array_of', typer.together(node.items.map(bind), 'ARRAY', position), position);
    case 'subscript':
      return typer.call('subscript', [bind(node.operand), bind(node.index)], position);
    case 'slice': {
      const bounds = [node.from, node.to].map((bound) => (bound ? bind(bound) : constant('bigint', null)));
      return typer.call('slice', [bind(node.operand), ...bounds], position);
    }
    case 'field':
      return reachInto(bind(node.operand), [node.name], position, site);
    case 'call':
      return bindCall(node, site);
    case 'row':
      throw unsupported('a row value outside a comparison', position);
    case 'default':
      throw new EddylineError(SqlState.syntaxError, 'DEFAULT is not allowed in this context', { position });
  }
}

/** Binds a condition where only true passes, as in WHERE. There, IN need not tell false from NULL. */
export function bindCondition(node: ast.Expression | undefined, site: Site): Expr {
  if (node === undefined) return TRUE;
  if (node.kind === 'and') return and(node.operands.map((each) => bindCondition(each, site)));
  if (node.kind === 'or') return or(node.operands.map((each) => bindCondition(each, site)));
  if (node.kind === 'quantifiedQuery') return bindQuantifiedQuery(node, site, true);
  return site.binder.typer.expect(bindExpression(node, site), 'boolean', `argument of ${site.clause}`, node.position);
}

/** Binds and evaluates an expression that may not depend on any row. */
export function bindConstant(
  node: ast.Expression,
  binder: Binder,
  clause: string,
  convert = (expr: Expr): Expr => expr,
): Constant {
  const expr = simplify(
    convert(bindExpression(node, { binder, scope: new Scope(), clause })),
    binder.environment,
    true,
  );
  if (expr.kind !== 'constant') throw unsupported(`an expression that is not constant in ${clause}`, node.position);
  return expr;
}

function numberLiteral(text: string): Constant {
  const value = parseExact(text) as Exact;
  if (/^[+-]?\d+$/.test(text)) return constant('bigint', value);
  const [, fraction = '', exponent = '0'] = /(?:\.(\d*))?(?:e(.*))?$/i.exec(text) as RegExpExecArray;
  return { ...constant('numeric', value), scale: Math.max(0, fraction.length - Number(exponent)) };
}

function bindParameter(number: number, position: number | undefined, { options: { params } }: Binder): Expr {
  const param = params[number - 1];
  if (param === undefined) {
    const hint = `${params.length} ${params.length === 1 ? 'value was' : 'values were'} given.`;
    throw new EddylineError(SqlState.undefinedParameter, `there is no parameter $${number}`, { position, hint });
  }
  return param.untyped ? { ...param, untyped: { position } } : param;
}

function bindOperator(
  operator: string,
  operands: readonly ast.Expression[],
  position: number | undefined,
  site: Site,
): Expr {
  const { binder } = site;
  if (operands.length === 2 && operands[0].kind === 'row') {
    return compareRows(operator, bindOperands(operands[0], site), bindOperands(operands[1], site), position, binder);
  }
  const args = operands.map((operand) => bindExpression(operand, site));
  const call = binder.typer.call(operator, args, position);
  const truncates =
    operator === '/' && binder.options.integerDivision && call.args.every((arg) => arg.type === 'bigint');
  return truncates ? binder.typer.call('div', call.args) : call;
}
