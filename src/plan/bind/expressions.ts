/** Binds and types expressions. */
import { EddylineError, SqlState, unsupported } from '../../data/errors.ts';
import { parseExact, type Exact } from '../../data/exact.ts';
import {
  and,
  constant,
  isLargerThan,
  isNull,
  or,
  reusing,
  TRUE,
  type Constant,
  type Expr,
} from '../../expr/expression.ts';
import { isPath } from '../../expr/overloading.ts';
import { sharedTraits } from '../../expr/result-traits.ts';
import { simplify } from '../../expr/simplify.ts';
import type * as ast from '../../sql/ast.ts';
import { MAX_TERMS, tooComplex } from '../../sql/limits.ts';
import { bindStored } from './assignments.ts';
import type { Binder, Site } from './binder.ts';
import { bindCall } from './calls.ts';
import { bindCast } from './casts.ts';
import { bindFields, bindOperands, compareRows } from './comparisons.ts';
import { bindInList, bindQuantifiedArray } from './in-list.ts';
import { bindName, expandStar, pathStep, reachInto, rowAsJson } from './names.ts';
import { Scope } from './scope.ts';
import { bindArrayQuery, bindExists, bindQuantifiedQuery, bindRowQuery, bindScalarQuery } from './subqueries.ts';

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
      return (node.anyField ? or : and)(bindFields(node.operand, site).map(isNull));
    case 'let':
      return reusing(bind(node.value), (it) => bindExpression(node.body, { ...site, it }));
    case 'it':
      return site.it as Expr;
    case 'condition':
      return bindCondition(node.test, {
        binder: site.binder,
        scope: site.scope,
        attachments: site.attachments,
        clause: 'WHERE',
      });
    case 'stored':
      return bindStored(node, site);
    case 'isDistinct': {
      const [left, right] = [bindOperands(node.left, site), bindOperands(node.right, site)];
      return typer.call('not', [compareRows('is not distinct from', left, right, position, site.binder)]);
    }
    case 'inList':
      return bounded(bindInList(node, site), position);
    case 'quantifiedArray':
      return bindQuantifiedArray(node, site);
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
      return { kind: 'case', args, ...sharedTraits(results) };
    }
    case 'cast':
      return bindCast(bind(node.operand), node.type, false, site.binder);
    case 'array':
      if (node.items.some((item) => item.kind === 'array')) throw unsupported('an array of arrays', position);
      return node.items.length === 0
        ? constant('unknown[]', [])
        : typer.call('array_of', typer.together(node.items.map(bind), 'ARRAY', position), position);
    case 'subscript': {
      const args = [bind(node.operand), bind(node.index)];
      return isPath(args[0]) ? pathStep(args[0], args[1], position, site) : typer.call('subscript', args, position);
    }
    case 'slice': {
      const bounds = [node.from, node.to].map((bound) => (bound ? bind(bound) : constant('bigint', null)));
      return typer.call('slice', [bind(node.operand), ...bounds], position);
    }
    case 'field':
      // (t).a is t.a.
      if (node.operand.kind === 'name') return bindName([...node.operand.parts, node.name], position, site);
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

/** For the comparisons that repeat an operand, and so could double an expression's size at each level. */
function bounded(expr: Expr, position: number | undefined): Expr {
  if (isLargerThan(expr, MAX_TERMS)) throw tooComplex(`a comparison expands to more than ${MAX_TERMS} terms`, position);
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
    const [left, other] = [bindOperands(operands[0], site), operands[1]];
    const right = other.kind === 'scalarQuery' ? bindRowQuery(other.query, position, site) : bindOperands(other, site);
    return bounded(compareRows(operator, left, right, position, binder), position);
  }
  const args = operands.map((operand) => bindExpression(operand, site));
  const call = binder.typer.call(operator, args, position);
  if (args.some(isPath)) bounded(call, position);
  const truncates =
    operator === '/' && binder.options.integerDivision && call.args.every((arg) => arg.type === 'bigint');
  return truncates ? binder.typer.call('div', call.args) : call;
}
