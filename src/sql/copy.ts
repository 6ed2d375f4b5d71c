/** COPY ... TO. */
import type * as Pg from 'libpg-query';
import type { Statement } from './ast.ts';
import type { Context } from './context.ts';
import { COPY_FORMAT } from './dialect.ts';
import { unwrap } from './nodes.ts';

type Copy = Statement & { kind: 'copy' };

export function copy(context: Context, node: Pg.CopyStmt): Copy {
  const whole = { location: 0 };
  if (node.is_from) throw context.unsupported('COPY ... FROM', whole, "Write INSERT INTO t SELECT * FROM 'file'.");
  if (node.is_program) throw context.unsupported('COPY ... TO PROGRAM', whole);
  if (node.filename === undefined)
    throw context.unsupported('COPY ... TO STDOUT', whole, 'Run the query itself, and choose its --format.');
  const options = new Map<string, Copy['options'][string]>();
  for (const option of node.options ?? []) {
    const { defname: written = '', arg } = unwrap(option, 'DefElem');
    const name = written === COPY_FORMAT ? 'format' : written;
    if (options.has(name)) throw context.syntaxError(`the option ${name} is given twice`, option);
    const value = arg === undefined || valueOf(arg);
    if (value === undefined) throw context.unsupported(`COPY's option ${name}`, option);
    options.set(name, value);
  }
  const query = context.query(node.query ?? selectOf(node));
  return { kind: 'copy', query, path: node.filename, options: Object.fromEntries(options) };
}

function valueOf(node: Pg.Node): Copy['options'][string] | undefined {
  if ('Integer' in node) return node.Integer.ival ?? 0;
  if ('Boolean' in node) return node.Boolean.boolval ?? false;
  return 'String' in node ? (node.String.sval ?? '') : undefined;
}

function selectOf({ relation = {}, attlist = [{ A_Star: {} }] }: Pg.CopyStmt): Pg.Node {
  const { location } = relation;
  const targetList = attlist.map((field) => ({
    ResTarget: { val: { ColumnRef: { fields: [field], location } }, location },
  }));
  return { SelectStmt: { targetList, fromClause: [{ RangeVar: relation }], op: 'SETOP_NONE' } };
}
