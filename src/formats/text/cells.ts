import { formatValue, jsonOf } from '../../data/text-form.ts';
import type { Field } from '../../data/types.ts';
import { encodeUtf8 } from '../../data/utf8.ts';
import { valuesOf, vectorOf, type Nulls, type TextVector, type Vector } from '../../data/vector.ts';
import { hasFourDigitYears, MAX_DIGIT_BYTES } from './digits.ts';

export type Syntax = 'csv' | 'json';

interface Layout {
  readonly syntax: Syntax;
  /** What comes before each cell. */
  readonly prefix: string;
  readonly timeZone: string;
  /** Even a number, date or boolean may need quotes. */
  readonly wary: boolean;
}

type Kind = 'decimal' | 'date' | 'timestamp' | 'boolean' | 'text' | 'json';

const NO_VALUES = new Float64Array(0);
const NO_SPANS = new Int32Array(0);
const NO_TEXT = new DataView(new ArrayBuffer(0));

/** One column of a batch, ready to write. All kinds have the same fields, so that the loop over them sees one class. */
export class Cells {
  readonly kind: Kind;
  readonly prefix: Uint8Array;
  readonly nulls: Nulls;
  readonly values: Float64Array = NO_VALUES;
  readonly scale: number = 0;
  /** The digits that a decimal shows after the point, even if they are zeros. */
  readonly places: number;
  readonly text: DataView = NO_TEXT;
  readonly starts: Int32Array = NO_SPANS;
  readonly ends: Int32Array = NO_SPANS;
  /** No cell needs more than this, with its prefix. */
  readonly maxBytes: number;

  constructor(column: Field, original: Vector, layout: Layout) {
    const direct = directKind(column, original, layout);
    const vector = direct === undefined ? formatted(column, original, layout) : original;
    this.kind = direct ?? (layout.syntax === 'json' ? 'json' : 'text');
    this.prefix = encodeUtf8(layout.prefix);
    this.nulls = vector.nulls;
    this.places = column.type === 'numeric' ? (column.scale ?? 0) : 0;
    this.maxBytes = this.prefix.length + MAX_DIGIT_BYTES + this.places;
    if (vector.layout === 'number') {
      this.values = vector.values;
      this.scale = vector.scale;
    } else if (vector.layout === 'text') {
      this.text = new DataView(vector.bytes.buffer, vector.bytes.byteOffset, vector.bytes.length);
      this.starts = vector.starts;
      this.ends = vector.ends;
      // At worst a quote is doubled, or a byte becomes \u001f.
      this.maxBytes += longestSpan(vector) * (layout.syntax === 'csv' ? 2 : 6);
    }
  }
}

/** How the vector can be written as it is, if it can. */
function directKind({ type, reached }: Field, vector: Vector, { syntax, wary }: Layout): Kind | undefined {
  if (reached === true && syntax === 'csv') return undefined;
  if (vector.layout === 'text') return type === 'json' && syntax === 'json' ? 'json' : 'text';
  if (vector.layout === 'object' || wary) return undefined;
  if (type === 'bigint' || type === 'numeric') return 'decimal';
  if (type === 'timestamp' || type === 'date') return hasFourDigitYears(type, vector.values) ? type : undefined;
  return type === 'boolean' ? type : undefined;
}

/** The general path, which makes a string for each cell. */
function formatted({ type, scale, reached }: Field, vector: Vector, { syntax, timeZone }: Layout): Vector {
  const style = { timeZone, scale, reached, iso: true };
  const format = syntax === 'json' ? jsonOf : formatValue;
  const strings = valuesOf(type, vector).map((value) => (value === null ? null : format(type, value, style)));
  return vectorOf('text', strings);
}

function longestSpan({ starts, ends }: TextVector): number {
  let longest = 0;
  for (let i = 0; i < starts.length; i++) if (ends[i] - starts[i] > longest) longest = ends[i] - starts[i];
  return longest;
}
