/** What a Parquet column is to the engine. */
import { unsupported } from '../../data/errors.ts';
import { interval } from '../../data/interval.ts';
import type { Field } from '../../data/types.ts';
import { nullVector } from '../../data/vector.ts';
import { check } from '../columnar/damage.ts';
import { BOOLEANS, floats, integers, oneByOne, spanDecimals } from '../columnar/numbers.ts';
import type { Nanoseconds, Scalar } from '../columnar/scalar.ts';
import { BINARY, JSON_TEXT, ofFixedWidth, TEXT, UUID } from '../columnar/strings.ts';
import { dates, julianTimestamps, times } from '../columnar/times.ts';
import type { SchemaNode } from './footer.ts';

/** A column's structure, with the groups that only spell out a list or a map taken away. */
export type Shape =
  | { readonly kind: 'scalar'; readonly node: SchemaNode; readonly scalar: Scalar }
  | { readonly kind: 'struct'; readonly node: SchemaNode; readonly fields: readonly Shape[] }
  | { readonly kind: 'list'; readonly node: SchemaNode; readonly entry: SchemaNode; readonly element: Shape }
  | { readonly kind: 'map'; readonly node: SchemaNode; readonly entry: SchemaNode; readonly pair: readonly Shape[] };

export function leavesOf(node: SchemaNode): SchemaNode[] {
  return node.leaf === undefined ? node.children.flatMap(leavesOf) : [node];
}

/** Inside JSON a time is text anyway, so there it keeps all its digits. */
export function shapeOf(column: SchemaNode, nanoseconds: Nanoseconds): Shape {
  const shape = memberOf(column, nanoseconds);
  return nanoseconds === 'exact' && isJson(shape) ? memberOf(column, 'text') : shape;
}

function isJson(shape: Shape): boolean {
  return (shape.kind === 'list' ? shape.element : shape).kind !== 'scalar';
}

export function typeOf(shape: Shape): Omit<Field, 'name'> {
  if (shape.kind === 'scalar') return { type: shape.scalar.type, scale: shape.scalar.scale };
  return { type: shape.kind === 'list' && shape.element.kind === 'scalar' ? `${shape.element.scalar.type}[]` : 'json' };
}

/** A repeated field outside a list is a list of itself, and is never NULL. */
function memberOf(node: SchemaNode, nanoseconds: Nanoseconds): Shape {
  const element = valueOf(node, nanoseconds);
  return node.repeated ? { kind: 'list', node: { ...node, definition: 0 }, entry: node, element } : element;
}

/** The rules for lists are those of the format's LogicalTypes.md, older forms included. */
function valueOf(node: SchemaNode, nanoseconds: Nanoseconds): Shape {
  if (node.leaf !== undefined) return { kind: 'scalar', node, scalar: scalarOf(node, nanoseconds) };
  const members = ({ children }: SchemaNode): Shape[] => children.map((child) => memberOf(child, nanoseconds));
  const [entry] = node.children;
  const kind = node.children.length === 1 && entry.repeated ? node.annotation.name : undefined;
  const isMap = kind === 'MAP' || kind === 'MAP_KEY_VALUE';
  if (isMap && entry.children.length === 2) return { kind: 'map', node, entry, pair: members(entry) };
  if (!isMap && kind !== 'LIST') return { kind: 'struct', node, fields: members(node) };
  const wraps =
    entry.children.length === 1 &&
    !entry.children[0].repeated &&
    entry.name !== 'array' &&
    entry.name !== `${node.name}_tuple`;
  return { kind: 'list', node, entry, element: wraps ? members(entry)[0] : valueOf(entry, nanoseconds) };
}

/** Its parts would read as a struct of bytes, which is not the value. */
export function checkReadable(node: SchemaNode): void {
  if (node.annotation.name === 'VARIANT')
    throw unsupported('the type VARIANT', undefined, 'Leave the column out, or write it as JSON.');
  node.children.forEach(checkReadable);
}

const WIDTHS: Readonly<Record<string, number>> = { BOOLEAN: 1, INT32: 4, INT64: 8, INT96: 12, FLOAT: 4, DOUBLE: 8 };

function scalarOf({ name, physical = '', length = 0, annotation }: SchemaNode, nanoseconds: Nanoseconds): Scalar {
  const { name: logical, scale = 0, digits = 6, unsigned } = annotation;
  const strings = logical === 'JSON' ? JSON_TEXT : logical === 'UTF8' || logical === 'ENUM' ? TEXT : BINARY;
  if (physical === 'BYTE_ARRAY') return logical === 'DECIMAL' ? spanDecimals(scale) : strings;
  const width = physical === 'FIXED_LEN_BYTE_ARRAY' ? length : WIDTHS[physical];
  check(width > 0, `column "${name}" has no valid type`);
  if (logical === 'NULL')
    return { type: 'unknown', width, decode: (cells) => nullVector('unknown', cells.length / width) };
  switch (physical) {
    case 'BOOLEAN':
      return BOOLEANS;
    case 'FLOAT':
    case 'DOUBLE':
      return floats(width);
    case 'INT96':
      return julianTimestamps(nanoseconds);
    case 'INT32':
    case 'INT64':
      if (logical === 'DATE') return dates(width);
      if (logical === 'TIME') return times('time', width, digits, nanoseconds);
      if (logical === 'TIMESTAMP')
        return times(annotation.utc ? 'timestamptz' : 'timestamp', width, digits, nanoseconds);
      return integers({ width, unsigned }, logical === 'DECIMAL' ? scale : undefined);
    default:
      if (logical === 'DECIMAL') return integers({ width, bigEndian: true }, scale);
      if (logical === 'UUID' && width === 16) return UUID;
      if (logical === 'FLOAT16' && width === 2) return floats(width);
      return logical === 'INTERVAL' && width === 12 ? INTERVALS : ofFixedWidth(strings, width);
  }
}

const INTERVALS = oneByOne('interval', 12, (view, at) =>
  interval(view.getInt32(at, true), view.getInt32(at + 4, true), view.getUint32(at + 8, true) * 1000),
);
