/** The engine's vectors as Arrow's types and buffers. */
import type { DataType, Field } from '@uwdata/flechette';
import { IntervalUnit, TimeUnit } from '@uwdata/flechette/src/constants.js';
import * as arrow from '@uwdata/flechette/src/data-types.js';
import type { Interval } from '../../data/value.ts';
import { lengthOf, type Nulls, type TextVector } from '../../data/vector.ts';
import { copyWords, wordsOf } from '../../data/words.ts';
import { joined } from '../../io/filters.ts';
import { fixedCells, packBits, textBytes } from '../columnar/cells.ts';
import type { Form, Limits } from '../columnar/forms.ts';
import type { Piece } from '../columnar/groups.ts';
import { EXTENSION } from './scalars.ts';

/** A column's field nodes and buffers, in the order in which they are stored. */
export interface Encoded {
  readonly nodes: { length: number; nullCount: number }[];
  readonly buffers: Uint8Array[];
}

export const LIMITS: Limits = {
  precisions: [38, 76],
  holds: () => true,
  putInterval({ months, days, micros }: Interval, view: DataView, at: number): void {
    view.setInt32(at, months, true);
    view.setInt32(at + 4, days, true);
    view.setBigInt64(at + 8, BigInt(micros) * 1000n, true);
  },
  intervalWidth: 16,
};

function scalarType({ type, precision, scale, width }: Form): DataType {
  switch (type) {
    case 'unknown':
      return arrow.nullType();
    case 'boolean':
      return arrow.bool();
    case 'bigint':
      return arrow.int64();
    case 'numeric':
      return arrow.decimal(precision, scale, width === 16 ? 128 : 256);
    case 'double precision':
      return arrow.float64();
    case 'text':
    case 'json':
      return arrow.utf8();
    case 'date':
      return arrow.dateDay();
    case 'time':
      return arrow.timeMicrosecond();
    case 'timestamp':
    case 'timestamptz':
      return arrow.timestamp(TimeUnit.MICROSECOND, type === 'timestamp' ? null : 'UTC');
    case 'interval':
      return arrow.interval(IntervalUnit.MONTH_DAY_NANO);
  }
}

export function fieldOf(form: Form): Field {
  const metadata =
    form.type === 'json'
      ? new Map([
          [EXTENSION, 'arrow.json'],
          ['ARROW:extension:metadata', ''],
        ])
      : undefined;
  const scalar = arrow.field(form.list ? 'item' : form.name, scalarType(form), true, metadata);
  return form.list ? arrow.field(form.name, arrow.list(scalar)) : scalar;
}

export function encode(form: Form, pieces: readonly Piece[], into: Encoded): void {
  if (form.list) {
    const sizes = pieces.flatMap((piece) => piece.sizes ?? []);
    addNode([{ length: sizes.length, nulls: Uint8Array.from(sizes, (size) => Number(size === null)) }], into);
    const offsets = new Int32Array(sizes.length + 1);
    for (const [i, size] of sizes.entries()) offsets[i + 1] = offsets[i] + (size ?? 0);
    into.buffers.push(new Uint8Array(offsets.buffer));
  }
  const vectors = pieces.map(({ vector }) => vector);
  const length = addNode(
    vectors.map((vector) => ({ length: lengthOf(vector), nulls: vector.nulls })),
    into,
  );
  if (form.type === 'unknown') {
    // The null type has no buffers at all.
    into.buffers.pop();
    into.nodes.splice(-1, 1, { length, nullCount: length });
  } else if (form.type === 'text' || form.type === 'json')
    into.buffers.push(...textBuffers(vectors as TextVector[], length));
  else {
    const cells = joined(vectors.map((vector) => fixedCells(vector, form, LIMITS)));
    into.buffers.push(form.type === 'boolean' ? packBits(cells, 0) : cells);
  }
}

/** Adds a node and its validity, and gives its length. */
function addNode(parts: readonly { length: number; nulls: Nulls }[], { nodes, buffers }: Encoded): number {
  const length = parts.reduce((sum, part) => sum + part.length, 0);
  const nulls = parts.some((part) => part.nulls !== null)
    ? joined(parts.map((part) => part.nulls ?? new Uint8Array(part.length)))
    : new Uint8Array();
  let nullCount = 0;
  for (let i = 0; i < nulls.length; i++) nullCount += nulls[i];
  nodes.push({ length, nullCount });
  buffers.push(nullCount === 0 ? new Uint8Array() : packBits(nulls, 1));
  return length;
}

function textBuffers(vectors: readonly TextVector[], length: number): Uint8Array[] {
  const offsets = new Int32Array(length + 1);
  const values = new Uint8Array(vectors.reduce((sum, vector) => sum + textBytes(vector), 0));
  const to = wordsOf(values);
  let row = 0;
  for (const { bytes, starts, ends } of vectors) {
    const from = wordsOf(bytes);
    for (let i = 0; i < starts.length; i++, row++) {
      copyWords(from, starts[i], ends[i] - starts[i], to, offsets[row]);
      offsets[row + 1] = offsets[row] + ends[i] - starts[i];
    }
  }
  return [new Uint8Array(offsets.buffer), values];
}
