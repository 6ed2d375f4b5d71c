/** What the Parquet and Arrow writers share: rows gathered into groups, in types that hold every value exactly. */
import type { Batch } from '../../data/batch.ts';
import { EddylineError, SqlState } from '../../data/errors.ts';
import { withHeap } from '../../data/scratch.ts';
import { formatValue } from '../../data/text-form.ts';
import type { Value } from '../../data/value.ts';
import { copyVector, lengthOf, textVector, valuesOf, vectorOf, type Vector } from '../../data/vector.ts';
import type { Rows, Sink } from '../writer.ts';
import { textBytes } from './cells.ts';
import { Extent, type Form, type Limits } from './forms.ts';

/** Some rows of one column. For arrays, the vector holds all the elements, and a NULL array has no size. */
export interface Piece {
  readonly vector: Vector;
  readonly sizes?: readonly (number | null)[];
}

export interface GroupFormat {
  readonly limits: Limits;
  readonly groupRows: number;
  /** Begins a file. Each call of what it returns gives the file's next bytes. */
  begin(forms: readonly Form[]): {
    group(columns: readonly (readonly Piece[])[], rows: number): Uint8Array;
    end(): Uint8Array;
  };
}

interface Written extends Pick<Rows, 'columns'> {
  readonly batches: Rows['batches'] | Iterable<Batch>;
}

/** A Writer that has its options already. */
type Rewrite = (rows: Written, options: unknown, sink: Sink) => Promise<Rewrite | undefined>;

const GROUP_BYTES = 32 << 20;
/** A piece is never divided between pages, so long values come in fewer rows. */
const PIECE_BYTES = 4 << 20;

/**
 * The first group settles the stored types. Should a later value not fit them, the rest is only measured, and the
 * file has to be written once more.
 */
export async function writeGroups(
  { columns, batches }: Written,
  format: GroupFormat,
  sink: Sink,
  extents = columns.map((column) => new Extent(column, format.limits)),
): Promise<Rewrite | undefined> {
  if (columns.length === 0) throw new EddylineError(SqlState.featureNotSupported, 'the result has no columns to write');
  let file: { readonly forms: readonly Form[]; readonly writer: ReturnType<GroupFormat['begin']> } | undefined;
  let outgrown = false;
  let group: Piece[][] = [];
  let [rows, bytes] = [0, 0];
  const flush = async (): Promise<void> => {
    const forms = extents.map(({ form }) => form);
    file ??= { forms, writer: format.begin(forms) };
    outgrown ||= JSON.stringify(forms) !== JSON.stringify(file.forms);
    if (!outgrown && rows > 0) {
      const stored = forms.map((form, i) => group.map((pieces) => inForm(pieces[i], extents[i], form)));
      await sink(file.writer.group(stored, rows));
    }
    [group, rows, bytes] = [[], 0, 0];
  };
  for await (const batch of batches) {
    for (let [start, most] = [0, Infinity]; start < batch.length;) {
      const part = batch.slice(start, start + Math.min(most, format.groupRows - rows));
      const pieces = extents.map((extent, i) => pieceOf(part.column(i), extent));
      const sizes = pieces.map(
        ({ vector }) => (vector.layout === 'text' ? textBytes(vector) : 0) + 8 * lengthOf(vector),
      );
      if (part.length > 1 && sizes.some((size) => size > PIECE_BYTES)) {
        most = part.length >> 1;
        continue;
      }
      for (const [i, { vector }] of pieces.entries()) extents[i].include(vector);
      group.push(pieces.map((piece) => ({ ...piece, vector: withHeap(() => kept(piece.vector)) })));
      start += part.length;
      rows += part.length;
      bytes = sizes.reduce((sum, size) => sum + size, bytes);
      if (rows === format.groupRows || bytes >= GROUP_BYTES) await flush();
    }
  }
  await flush();
  if (outgrown)
    return (again, _, to) => writeGroups(again, format, to, sameTypes(again.columns, columns) ? extents : undefined);
  await sink((file as NonNullable<typeof file>).writer.end());
  return undefined;
}

/** A copy. Text is taken with all its bytes where that is quicker than picking out the values. */
function kept(vector: Vector): Vector {
  if (vector.layout !== 'text' || vector.bytes.length > 2 * textBytes(vector)) return copyVector(vector);
  const { bytes, starts, ends, nulls } = vector;
  return textVector(new Uint8Array(bytes), starts.slice(), ends.slice(), nulls?.slice());
}

function sameTypes(a: Rows['columns'], b: Rows['columns']): boolean {
  return a.length === b.length && a.every(({ name, type }, i) => name === b[i].name && type === b[i].type);
}

function pieceOf(vector: Vector, { type, form }: Extent): Piece {
  if (!form.list) return { vector };
  const arrays = valuesOf(`${type}[]`, vector) as readonly (readonly Value[] | null)[];
  return {
    vector: vectorOf(
      type,
      arrays.flatMap((array) => array ?? []),
    ),
    sizes: arrays.map((array) => array?.length ?? null),
  };
}

function inForm(piece: Piece, { type }: Extent, form: Form): Piece {
  if (form.type !== 'text' || type === 'text') return piece;
  const texts = valuesOf(type, piece.vector).map((value) =>
    value === null ? null : formatValue(type, value, { timeZone: 'UTC' }),
  );
  return { ...piece, vector: vectorOf('text', texts) };
}
