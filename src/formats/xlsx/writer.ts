/** Streams a result into a workbook of one sheet. A value that a cell would change is written as text instead. */
import { BATCH_ROWS } from '../../data/batch.ts';
import { dateOf, timeOf } from '../../data/calendar.ts';
import { EddylineError, SqlState } from '../../data/errors.ts';
import { formatExact, type Exact } from '../../data/exact.ts';
import { excerpt } from '../../data/excerpt.ts';
import { formatValue } from '../../data/text-form.ts';
import { toInstant, toLocal, zoneNamed } from '../../data/time-zone.ts';
import type { Field } from '../../data/types.ts';
import type { Value } from '../../data/value.ts';
import { valuesOf } from '../../data/vector.ts';
import type { Rows, Writer } from '../writer.ts';
import {
  columnLetters,
  EPOCH_1900,
  escapeText,
  FIRST_TRUE_SERIAL,
  isNoisy,
  LAST_DAY,
  MAX_COLUMNS,
  MAX_ROWS,
  MS_PER_DAY,
  SHOWN_DIGITS,
  significantDigits,
} from './cells.ts';
import { partsAround, SHEET_PATH, SHEET_START, STYLE } from './package.ts';
import { ZipWriter } from './zip.ts';

/** In UTF-16 units. */
const MAX_CELL_LENGTH = 32_767;
/** Past this many places on either side of the point, a double is in danger. */
const MAX_NUMBER_LENGTH = 300;
const PIECE_LENGTH = 256 << 10;
/** In characters. A date in too narrow a column is shown as ####. */
const NARROWEST = 12;
const TIMESTAMP_WIDTH = 20;
const WIDEST = 50;

/** The rest of a cell, after its reference; undefined if the value must be text. */
type Encoder = (value: NonNullable<Value>) => string | undefined;

export const write: Writer<'xlsx'> = async (rows, { sheet = 'Sheet1', header = true }, sink) => {
  if (rows.columns.length > MAX_COLUMNS) throw pastLimit(`a sheet holds at most ${MAX_COLUMNS} columns`);
  const zip = new ZipWriter(sink);
  for (const [path, xml] of partsAround(sheet)) await zip.add(path, [xml]);
  await zip.add(SHEET_PATH, sheetXml(rows, header));
  await zip.end();
};

function pastLimit(message: string): EddylineError {
  return new EddylineError(SqlState.limitExceeded, message, { hint: 'Write less, or write Parquet or CSV instead.' });
}

async function* sheetXml({ columns, batches, timeZone }: Rows, header: boolean): AsyncGenerator<string> {
  const starts = columns.map((_, index) => `<c r="${columnLetters(index)}`);
  const encoders = columns.map((column) => encoderOf(column, timeZone));
  let row = 0;
  const textCell = (text: string, { name }: Field, style = STYLE.text): string => {
    if (text.length > MAX_CELL_LENGTH) {
      const place = `column ${excerpt(name)} has ${text.length} in row ${row}`;
      throw pastLimit(`a cell holds at most ${MAX_CELL_LENGTH} characters, and ${place}`);
    }
    const space = text.trim().length < text.length || text.includes('\n') ? ' xml:space="preserve"' : '';
    return ` s="${style}" t="inlineStr"><is><t${space}>${escapeText(text)}</t></is></c>`;
  };

  let xml = `${SHEET_START}${widthsOf(columns)}<sheetData>`;
  if (header) {
    row++;
    const names = columns.map((column, index) => `${starts[index]}1"${textCell(column.name, column, STYLE.name)}`);
    xml += `<row r="1">${names.join('')}</row>`;
  }
  for await (const whole of batches) {
    if (row + whole.length > MAX_ROWS) throw pastLimit(`a sheet holds at most ${MAX_ROWS} rows, its header included`);
    for (let start = 0; start < whole.length; start += BATCH_ROWS) {
      const batch = whole.slice(start, Math.min(start + BATCH_ROWS, whole.length));
      const values = columns.map(({ type }, index) => valuesOf(type, batch.column(index)));
      for (let i = 0; i < batch.length; i++) {
        const number = `${++row}"`;
        xml += `<row r="${number}>`;
        for (let index = 0; index < columns.length; index++) {
          const [column, value] = [columns[index], values[index][i]];
          if (value === null) continue;
          const cell = encoders[index](value) ?? textCell(formatValue(column.type, value, { timeZone }), column);
          xml += starts[index] + number + cell;
        }
        xml += '</row>';
        if (xml.length < PIECE_LENGTH) continue;
        yield xml;
        xml = '';
      }
    }
  }
  yield `${xml}</sheetData></worksheet>`;
}

function widthsOf(columns: readonly Field[]): string {
  const widths = columns.map(({ name, type }, index) => {
    const width = Math.max(
      Math.min(name.length + 2, WIDEST),
      type.startsWith('timestamp') ? TIMESTAMP_WIDTH : NARROWEST,
    );
    return `<col min="${index + 1}" max="${index + 1}" width="${width}" customWidth="1"/>`;
  });
  return widths.length === 0 ? '' : `<cols>${widths.join('')}</cols>`;
}

function encoderOf({ type }: Field, timeZone: string): Encoder {
  switch (type) {
    case 'boolean':
      return (value) => ` t="b"><v>${Number(value)}</v></c>`;
    case 'bigint':
    case 'numeric':
      return (value) => exactCell(formatExact(value as Exact));
    case 'double precision':
      return (value) => doubleCell(value as number);
    case 'date':
      return (value) => datedCell(value as number, 0, STYLE.date);
    case 'time':
      return (value) => serialCell(0, value as number, STYLE.time);
    case 'timestamp':
      return (value) => timestampCell(value as Exact);
    case 'timestamptz': {
      const zone = zoneNamed(timeZone);
      return (value) => {
        const local = toLocal(value as Exact, zone);
        // When the clocks go back, only its offset tells an hour from the next.
        return toInstant(local, zone) === value ? timestampCell(local) : undefined;
      };
    }
    default:
      return () => undefined;
  }
}

function exactCell(digits: string): string | undefined {
  const fits =
    digits.length <= SHOWN_DIGITS ||
    (digits.length <= MAX_NUMBER_LENGTH &&
      significantDigits(digits) <= SHOWN_DIGITS &&
      Math.abs(Number(digits)) < 2 ** 53);
  return fits ? `><v>${digits}</v></c>` : undefined;
}

/** Scientific notation tells the reader that every digit is meant. */
function doubleCell(value: number): string | undefined {
  const shortest = String(value);
  return Number.isFinite(value) ? `><v>${isNoisy(shortest) ? value.toExponential() : shortest}</v></c>` : undefined;
}

function timestampCell(local: Exact): string | undefined {
  return datedCell(dateOf(local), timeOf(local), STYLE.timestamp);
}

function datedCell(days: number, micros: number, style: number): string | undefined {
  const serial = days + EPOCH_1900;
  return serial >= FIRST_TRUE_SERIAL && days <= LAST_DAY ? serialCell(serial, micros, style) : undefined;
}

function serialCell(days: number, micros: number, style: number): string | undefined {
  const ms = micros / 1000;
  return Number.isInteger(ms) && ms < MS_PER_DAY ? ` s="${style}"><v>${days + ms / MS_PER_DAY}</v></c>` : undefined;
}
