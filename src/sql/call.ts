/** Function calls, with the orderings and windows that they may carry. */
import type * as Pg from 'libpg-query';
import type { Call, Expression, Frame, FrameBound, OrderItem, WindowSpec } from './ast.ts';
import type { Context } from './context.ts';
import { builtInName, unwrap } from './nodes.ts';

/** The bits of a window's `frameOptions`. The bit for a frame's end is the next above that for its start. */
const FRAME = {
  given: 0x1,
  rows: 0x4,
  groups: 0x8,
  startCurrentRow: 0x200,
  startPreceding: 0x800,
  startFollowing: 0x2000,
  excludeCurrentRow: 0x8000,
  excludeGroup: 0x10000,
  excludeTies: 0x20000,
} as const;

export function call(name: string, args: readonly Expression[], position: number | undefined): Call {
  return { kind: 'call', name, args, position };
}

export function convertCall(context: Context, node: Pg.FuncCall): Call {
  context.refuse(node, { func_variadic: 'VARIADIC' });
  const args: Expression[] = [];
  const options = new Map<string, Expression>();
  for (const arg of node.args ?? []) {
    if ('NamedArgExpr' in arg) {
      const name = (arg.NamedArgExpr.name ?? '').toLowerCase();
      if (options.has(name)) throw context.syntaxError(`argument name "${name}" used more than once`, arg);
      options.set(name, context.expression(arg.NamedArgExpr.arg));
    } else {
      if (options.size > 0) throw context.syntaxError('positional argument cannot follow named argument', arg);
      args.push(context.expression(arg));
    }
  }
  return {
    ...call(builtInName(node.funcname), args, context.position(node.location)),
    options: options.size === 0 ? undefined : Array.from(options, ([name, value]) => ({ name, value })),
    distinct: node.agg_distinct,
    orderBy: node.agg_order && convertOrder(context, node.agg_order),
    withinGroup: node.agg_within_group,
    filter: context.optional(node.agg_filter),
    // `OVER w` has only a name, and `OVER (w ...)` only a reference.
    over: node.over && convertWindow(context, { refname: node.over.name, ...node.over }),
  };
}

/** CURRENT_DATE and the others that are written without parentheses, or with only a precision. */
export function convertValueFunction(node: Pg.SQLValueFunction, position: number | undefined): Call {
  const { op = '', typmod = 0 } = node;
  const args: Expression[] = typmod < 0 ? [] : [{ kind: 'number', text: String(typmod), position }];
  return call(op.replace(/^SVFOP_|_N$/g, '').toLowerCase(), args, position);
}

export function convertOrder(context: Context, nodes: readonly Pg.Node[] = []): OrderItem[] {
  return nodes.map((item) => {
    const { node, sortby_dir, sortby_nulls, useOp } = unwrap(item, 'SortBy');
    const using = useOp === undefined ? '<' : builtInName(useOp);
    if (using !== '<' && using !== '>') throw context.unsupported(`ORDER BY ... USING ${using}`, item);
    const descending = sortby_dir === 'SORTBY_DESC' || using === '>';
    const nullsFirst = sortby_nulls === 'SORTBY_NULLS_DEFAULT' ? descending : sortby_nulls === 'SORTBY_NULLS_FIRST';
    return { expression: context.expression(node), descending, nullsFirst };
  });
}

export function convertWindow(context: Context, node: Pg.WindowDef): WindowSpec {
  return {
    base: node.refname,
    partitionBy: context.expressions(node.partitionClause),
    orderBy: convertOrder(context, node.orderClause),
    frame: convertFrame(context, node),
    position: context.position(node.location),
  };
}

function convertFrame(context: Context, node: Pg.WindowDef): Frame<Expression> | undefined {
  const { frameOptions: bits = 0 } = node;
  if (!(bits & FRAME.given)) return undefined;
  return {
    unit: bits & FRAME.rows ? 'rows' : bits & FRAME.groups ? 'groups' : 'range',
    start: convertBound(context, bits, node.startOffset),
    end: convertBound(context, bits >> 1, node.endOffset),
    exclude: exclusionOf(bits),
  };
}

function convertBound(context: Context, bits: number, offset: Pg.Node | undefined): FrameBound<Expression> {
  if (bits & FRAME.startPreceding) return { kind: 'preceding', offset: context.expression(offset) };
  if (bits & FRAME.startFollowing) return { kind: 'following', offset: context.expression(offset) };
  return { kind: bits & FRAME.startCurrentRow ? 'current row' : 'unbounded' };
}

function exclusionOf(bits: number): Frame<Expression>['exclude'] {
  if (bits & FRAME.excludeCurrentRow) return 'current row';
  if (bits & FRAME.excludeGroup) return 'group';
  return bits & FRAME.excludeTies ? 'ties' : 'nothing';
}
