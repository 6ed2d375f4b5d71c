/** The parser's expressions as ours, with the sugar taken out. */
import type * as Pg from 'libpg-query';
import type { Expression } from './ast.ts';
import { call, convertCall, convertValueFunction } from './call.ts';
import type { Context } from './context.ts';
import { convertConstant, convertType } from './literal.ts';
import { builtInName, itemsOf, unwrap } from './nodes.ts';

type Position = number | undefined;

/** Collations that order by code point, as all text here does. */
const COLLATIONS = new Set(['c', 'posix', 'ucs_basic']);

export function convertExpression(context: Context, node: Pg.Node): Expression {
  const fields: { location?: number } = Object.values(node)[0];
  const position = context.position(fields.location);
  if ('ColumnRef' in node) return columnReference(context, node.ColumnRef, position);
  if ('A_Const' in node) return convertConstant(context, node.A_Const);
  if ('A_Expr' in node) return operation(context, node.A_Expr, position);
  if ('BoolExpr' in node) return logical(context, node.BoolExpr, position);
  if ('FuncCall' in node) return convertCall(context, node.FuncCall);
  if ('NullTest' in node) return nullTest(context, node.NullTest, position);
  if ('BooleanTest' in node) return booleanTest(context, node.BooleanTest, position);
  if ('CaseExpr' in node) return caseExpression(context, node.CaseExpr, position);
  if ('SubLink' in node) return subquery(context, node.SubLink, position);
  if ('A_Indirection' in node) return indirection(context, node.A_Indirection);
  // There are no database users, and much data has a column of that name.
  if ('SQLValueFunction' in node && node.SQLValueFunction.op === 'SVFOP_USER')
    return { kind: 'name', parts: [context.names.at(fields.location, 'user')], position };
  if ('SQLValueFunction' in node) return convertValueFunction(node.SQLValueFunction, position);
  if ('ParamRef' in node) return { kind: 'parameter', number: node.ParamRef.number ?? 0, position };
  if ('SetToDefault' in node) return { kind: 'default', position };
  if ('RowExpr' in node) return { kind: 'row', items: context.expressions(node.RowExpr.args), position };
  if ('A_ArrayExpr' in node) return { kind: 'array', items: context.expressions(node.A_ArrayExpr.elements), position };
  if ('CoalesceExpr' in node) return call('coalesce', context.expressions(node.CoalesceExpr.args), position);
  if ('GroupingFunc' in node) return call('grouping', context.expressions(node.GroupingFunc.args), position);
  if ('MinMaxExpr' in node) {
    const { op, args } = node.MinMaxExpr;
    return call(op === 'IS_GREATEST' ? 'greatest' : 'least', context.expressions(args), position);
  }
  if ('TypeCast' in node) {
    const operand = context.expression(node.TypeCast.arg);
    const type = convertType(context, node.TypeCast.typeName);
    return { kind: 'cast', operand, type, position: position ?? type.position };
  }
  if ('CollateClause' in node) {
    if (COLLATIONS.has(builtInName(node.CollateClause.collname))) return context.expression(node.CollateClause.arg);
    const hint = 'Text compares by code point. To ignore case, compare lower(x).';
    throw context.unsupported('COLLATE other than "C"', { location: fields.location }, hint);
  }
  throw context.unsupported(constructName(context, node, fields.location), node);
}

/** What remains is SQL/XML, SQL/JSON and the like, most of which start with their name. */
function constructName(context: Context, node: Pg.Node, location: number | undefined): string {
  if ('JsonIsPredicate' in node) return 'IS JSON';
  if ('XmlExpr' in node && node.XmlExpr.op === 'IS_DOCUMENT') return 'IS DOCUMENT';
  if ('JsonArrayAgg' in node) return 'JSON_ARRAYAGG';
  if ('JsonObjectAgg' in node) return 'JSON_OBJECTAGG';
  if ('MultiAssignRef' in node) return 'SET (a, b) = ...';
  if ('CurrentOfExpr' in node) return 'WHERE CURRENT OF';
  return context.wordAt(location);
}

function operator(name: string, operands: readonly Expression[], position: Position): Expression {
  return { kind: 'operator', operator: name, operands, position };
}

function negatedIf(negated: boolean, operand: Expression): Expression {
  return negated ? { kind: 'not', operand, position: operand.position } : operand;
}

function columnReference(context: Context, { fields = [], location }: Pg.ColumnRef, position: Position): Expression {
  // Each part past the column is a step into JSON, and so a level of the bound expression.
  const parts = context.nested(fields.length - 1, () =>
    fields.filter((field) => 'String' in field).map((field) => context.names.at(location, field.String.sval)),
  );
  return parts.length < fields.length
    ? { kind: 'star', qualifier: parts, position }
    : { kind: 'name', parts, position };
}

function operation(context: Context, node: Pg.A_Expr, position: Position): Expression {
  const { kind = 'AEXPR_OP', lexpr, rexpr } = node;
  if (kind.includes('BETWEEN')) return between(context, node, position);
  const name = builtInName(node.name);
  if (lexpr === undefined) return operator(name, [context.expression(rexpr)], position);
  const left = context.expression(lexpr);
  if (kind === 'AEXPR_IN') {
    const list = context.expressions(itemsOf(rexpr));
    return negatedIf(name === '<>', { kind: 'inList', operand: left, list, position });
  }
  const right = context.expression(rexpr);
  if (kind === 'AEXPR_NULLIF') return call('nullif', [left, right], position);
  if (kind === 'AEXPR_DISTINCT' || kind === 'AEXPR_NOT_DISTINCT') {
    return negatedIf(kind === 'AEXPR_NOT_DISTINCT', { kind: 'isDistinct', left, right, position });
  }
  if (kind === 'AEXPR_OP_ANY' || kind === 'AEXPR_OP_ALL') {
    const quantifier = kind === 'AEXPR_OP_ANY' ? 'any' : 'all';
    const comparison = { operand: left, operator: name, quantifier, position } as const;
    // ANY (ARRAY(query)) means ANY (query), which is a join instead of a search of the array for each row.
    return right.kind === 'arrayQuery'
      ? { kind: 'quantifiedQuery', query: right.query, ...comparison }
      : { kind: 'quantifiedArray', array: right, ...comparison };
  }
  // The grammar has already turned LIKE, ESCAPE and SIMILAR TO into operators and calls.
  return operator(name, [left, right], position);
}

function between(
  context: Context,
  { kind = 'AEXPR_BETWEEN', lexpr, rexpr }: Pg.A_Expr,
  position: Position,
): Expression {
  const [subject, low, high] = context.nested(1, () => [lexpr, ...itemsOf(rexpr)].map((node) => context.shared(node)));
  const negated = kind.includes('NOT');
  const range = (operand: () => Expression, from: Expression, to: Expression): Expression => ({
    kind: negated ? 'or' : 'and',
    operands: [
      operator(negated ? '<' : '>=', [operand(), from], position),
      operator(negated ? '>' : '<=', [operand(), to], position),
    ],
    position,
  });
  return evaluatedOnce(subject, (operand) => {
    const ascending = range(operand, low(), high());
    if (!kind.endsWith('SYM')) return ascending;
    return { kind: negated ? 'and' : 'or', operands: [ascending, range(operand, high(), low())], position };
  });
}

/** Builds an expression that uses an operand several times. One that may hold a call or a subquery is named first. */
function evaluatedOnce(use: () => Expression, build: (use: () => Expression) => Expression): Expression {
  const value = use();
  if (['name', 'number', 'string', 'row'].includes(value.kind)) return build(use);
  const body = build(() => ({ kind: 'it', position: value.position }));
  return { kind: 'let', value, body, position: body.position };
}

/** The grammar has flattened chains of AND and of OR. */
function logical(context: Context, { boolop, args }: Pg.BoolExpr, position: Position): Expression {
  const operands = context.expressions(args);
  if (boolop === 'NOT_EXPR') return { kind: 'not', operand: operands[0], position };
  return { kind: boolop === 'AND_EXPR' ? 'and' : 'or', operands, position };
}

function nullTest(context: Context, { arg, nulltesttype }: Pg.NullTest, position: Position): Expression {
  const anyField = nulltesttype === 'IS_NOT_NULL';
  return negatedIf(anyField, { kind: 'isNull', operand: context.expression(arg), anyField, position });
}

function booleanTest(
  context: Context,
  { arg, booltesttype = 'IS_TRUE' }: Pg.BooleanTest,
  position: Position,
): Expression {
  const operand = context.expression(arg);
  const negated = booltesttype.includes('NOT');
  if (booltesttype.endsWith('UNKNOWN')) return negatedIf(negated, { kind: 'isNull', operand, position });
  const right: Expression = { kind: 'boolean', value: booltesttype.endsWith('TRUE'), position };
  return negatedIf(!negated, { kind: 'isDistinct', left: operand, right, position });
}

function caseExpression(context: Context, { arg, args = [], defresult }: Pg.CaseExpr, position: Position): Expression {
  const build = (subject?: () => Expression): Expression => {
    const branches = args.map((node) => {
      const { expr, result } = unwrap(node, 'CaseWhen');
      const test = context.expression(expr);
      const when = subject === undefined ? test : operator('=', [subject(), test], test.position);
      return { when, result: context.expression(result) };
    });
    return { kind: 'case', branches, otherwise: context.optional(defresult), position };
  };
  return arg === undefined ? build() : evaluatedOnce(context.shared(arg), build);
}

function subquery(context: Context, node: Pg.SubLink, position: Position): Expression {
  const { subLinkType: type } = node;
  const operand = context.optional(node.testexpr);
  const query = context.query(node.subselect);
  if (operand === undefined) {
    const kind = type === 'EXISTS_SUBLINK' ? 'exists' : type === 'ARRAY_SUBLINK' ? 'arrayQuery' : 'scalarQuery';
    return { kind, query, position };
  }
  const name = node.operName === undefined ? '=' : builtInName(node.operName);
  const quantifier = type === 'ALL_SUBLINK' ? 'all' : 'any';
  return { kind: 'quantifiedQuery', operand, operator: name, quantifier, query, position };
}

function indirection(context: Context, { arg, indirection: steps = [] }: Pg.A_Indirection): Expression {
  return context.nested(steps.length - 1, () =>
    steps.reduce((operand: Expression, step): Expression => {
      const { position } = operand;
      if ('String' in step)
        return { kind: 'field', operand, name: context.names.after(arg, step.String.sval), position };
      if (!('A_Indices' in step)) throw context.unsupported('(expression).*', arg);
      const { is_slice, lidx, uidx } = step.A_Indices;
      return is_slice
        ? { kind: 'slice', operand, from: context.optional(lidx), to: context.optional(uidx), position }
        : { kind: 'subscript', operand, index: context.expression(uidx), position };
    }, context.expression(arg)),
  );
}
