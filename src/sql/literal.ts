/** Constants and type names. */
import type * as Pg from 'libpg-query';
import type { Expression, TypeName } from './ast.ts';
import type { Context } from './context.ts';
import { builtInName } from './nodes.ts';

/** The bit of each field in an interval's first modifier, finest first. */
const INTERVAL_FIELDS = [
  ['second', 1 << 12],
  ['minute', 1 << 11],
  ['hour', 1 << 10],
  ['day', 1 << 3],
  ['month', 1 << 1],
  ['year', 1 << 2],
] as const;
const ALL_FIELDS = 0x7fff;
const MINUTE_TO_SECOND = (1 << 11) | (1 << 12);

export function convertConstant(context: Context, node: Pg.A_Const): Expression {
  context.refuse(node, { bsval: 'a bit string' });
  const position = context.position(node.location);
  if (node.sval) return { kind: 'string', value: node.sval.sval ?? '', position };
  if (node.ival) return { kind: 'number', text: String(node.ival.ival ?? 0), position };
  if (node.fval) return { kind: 'number', text: inDecimal(node.fval.fval ?? ''), position };
  if (node.boolval) return { kind: 'boolean', value: node.boolval.boolval ?? false, position };
  return { kind: 'null', position };
}

/** A number beyond 32 bits comes as it was written: perhaps with underscores, or in base 2, 8 or 16. */
function inDecimal(written: string): string {
  return written.replaceAll('_', '').replace(/0[box].+/i, (digits) => String(BigInt(digits)));
}

export function convertType(context: Context, node: Pg.TypeName = {}): TypeName {
  context.refuse(node, { setof: 'SETOF', pct_type: '%TYPE' });
  const { arrayBounds = [], typmods = [] } = node;
  if (arrayBounds.length > 1) throw context.unsupported('an array of several dimensions', node);
  const modifiers = typmods.map((modifier) => {
    if ('A_Const' in modifier && modifier.A_Const.ival) return modifier.A_Const.ival.ival ?? 0;
    throw context.syntaxError('type modifiers must be whole numbers', modifier);
  });
  const name = builtInName(node.names);
  const type = { name, modifiers, array: arrayBounds.length > 0, position: context.position(node.location) };
  if (name !== 'interval' || modifiers.length === 0) return type;

  const [fields, ...precision] = modifiers;
  // This range alone changes how the fields of '1:30' are read, which its last field does not tell.
  if (fields === MINUTE_TO_SECOND) throw context.unsupported('INTERVAL MINUTE TO SECOND', node);
  const intervalUnit = fields === ALL_FIELDS ? undefined : INTERVAL_FIELDS.find(([, bit]) => fields & bit)?.[0];
  return { ...type, modifiers: precision, intervalUnit };
}
