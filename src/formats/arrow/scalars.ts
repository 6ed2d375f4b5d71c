/** The Arrow types that hold one value a row. */
import { DateUnit, IntervalUnit, Type } from '@uwdata/flechette/src/constants.js';
import { unsupported } from '../../data/errors.ts';
import { interval } from '../../data/interval.ts';
import type { Field } from '../../data/types.ts';
import { nullVector, type Vector } from '../../data/vector.ts';
import { check } from '../columnar/damage.ts';
import { BOOLEANS, floats, integers, oneByOne, type IntegerForm } from '../columnar/numbers.ts';
import type { FixedScalar, Nanoseconds } from '../columnar/scalar.ts';
import { BINARY, JSON_TEXT, ofFixedWidth, TEXT, UUID } from '../columnar/strings.ts';
import { calendarIntervals, dates, times } from '../columnar/times.ts';
import type { ArrowArray, ArrowField, ArrowType } from './array.ts';
import { bitsOf, cellsOf, nullsOf, spansOf, viewedSpans } from './buffers.ts';

/** Makes vectors of the arrays of one field. */
export interface Decoder extends Omit<Field, 'name'> {
  read(array: ArrowArray, start: number, end: number): Vector;
}

export const EXTENSION = 'ARROW:extension:name';

export function integerForm({ bitWidth = 0, signed, isSigned }: ArrowType): IntegerForm {
  return { width: bitWidth / 8, unsigned: !(signed ?? isSigned) };
}

export function scalarDecoder({ type, metadata }: ArrowField, nanoseconds: Nanoseconds): Decoder {
  const extension = metadata?.get(EXTENSION);
  const { typeId } = type;
  const isText = typeId === Type.Utf8 || typeId === Type.LargeUtf8 || typeId === Type.Utf8View;
  const strings = isText ? (extension === 'arrow.json' ? JSON_TEXT : TEXT) : BINARY;
  switch (typeId) {
    case Type.Null:
      return { type: 'unknown', read: (_, start, end) => nullVector('unknown', end - start) };
    case Type.Bool:
      return {
        type: 'boolean',
        read: (array, start, end) =>
          BOOLEANS.decode(
            bitsOf(array.values, (array.firstBit ?? 0) + start, end - start, 0),
            nullsOf(array, start, end),
          ),
      };
    case Type.Utf8:
    case Type.Binary:
    case Type.LargeUtf8:
    case Type.LargeBinary: {
      const width = typeId === Type.Utf8 || typeId === Type.Binary ? 4 : 8;
      return {
        type: strings.type,
        read: (array, start, end) => strings.decode(spansOf(array, width, start, end, nullsOf(array, start, end))),
      };
    }
    case Type.Utf8View:
    case Type.BinaryView:
      return {
        type: strings.type,
        read: (array, start, end) => strings.decode(viewedSpans(array, start, end, nullsOf(array, start, end))),
      };
    default: {
      const scalar = fixedScalar(type, extension, nanoseconds);
      check(scalar.width > 0, 'its type has no valid width');
      return {
        type: scalar.type,
        scale: scalar.scale,
        read: (array, start, end) =>
          scalar.decode(cellsOf(array.values, scalar.width, start, end), nullsOf(array, start, end)),
      };
    }
  }
}

function fixedScalar(type: ArrowType, extension: string | undefined, nanoseconds: Nanoseconds): FixedScalar {
  const { typeId, bitWidth = 0, unit = 0, precision = 0 } = type;
  // The units are seconds, milliseconds, microseconds and nanoseconds.
  const digits = 3 * unit;
  switch (typeId) {
    case Type.Int:
      return integers(integerForm(type));
    case Type.Float:
      return floats(2 << precision);
    case Type.Decimal:
      return integers({ width: bitWidth / 8 }, type.scale);
    case Type.Date:
      return dates(unit === DateUnit.DAY ? 4 : 8);
    case Type.Time:
      return times('time', bitWidth / 8, digits, nanoseconds);
    case Type.Timestamp:
      return times(type.timezone ? 'timestamptz' : 'timestamp', 8, digits, nanoseconds);
    case Type.Duration:
      return times('interval', 8, digits, nanoseconds);
    case Type.Interval:
      if (unit === IntervalUnit.MONTH_DAY_NANO) return calendarIntervals(nanoseconds);
      return unit === IntervalUnit.YEAR_MONTH
        ? oneByOne('interval', 4, (view, at) => interval(view.getInt32(at, true), 0, 0))
        : oneByOne('interval', 8, (view, at) =>
            interval(0, view.getInt32(at, true), view.getInt32(at + 4, true) * 1000),
          );
    case Type.FixedSizeBinary: {
      const width = type.stride ?? type.byteWidth ?? 0;
      return extension === 'arrow.uuid' && width === UUID.width ? UUID : ofFixedWidth(BINARY, width);
    }
    default:
      throw unsupported(`the Arrow type numbered ${typeId}`);
  }
}
