/** Conversions by template. */
import { parseExact } from '../../data/exact.ts';
import { zoneNamed } from '../../data/time-zone.ts';
import { scalar, type ScalarFunction } from '../definition.ts';
import { scanDate, scanInstant } from './datetime-scan.ts';
import { writeInterval, writeTimestamp } from './datetime-template.ts';
import { scanNumber, writeNumber } from './number-template.ts';
import { DOUBLE } from './support.ts';

const toChar = { name: 'to_char', returns: 'text' } as const;

export const templateFunctions: readonly ScalarFunction[] = [
  scalar({
    ...toChar,
    args: ['timestamp', 'text'],
    total: true,
    call: (local, template) => writeTimestamp(local, template),
    doc: "Writes a time, interval or number by a template of PostgreSQL's patterns, in English.",
    example: "to_char(date '2024-05-31', 'Dy, FMMonth DDth YYYY')",
  }),
  scalar({
    ...toChar,
    args: ['timestamptz', 'text'],
    specialize:
      ({ timeZone }) =>
      (instant, template) =>
        writeTimestamp(instant, template, zoneNamed(timeZone)),
  }),
  scalar({ ...toChar, args: ['interval', 'text'], call: writeInterval }),
  scalar({ ...toChar, args: ['numeric', 'text'], call: writeNumber }),
  scalar({ ...toChar, args: [DOUBLE, 'text'], call: (x, template) => writeNumber(parseExact(String(x)), template) }),
  scalar({
    name: 'to_date',
    args: ['text', 'text'],
    returns: 'date',
    call: scanDate,
    doc: 'Reads a date by a template.',
    example: "to_date('31/05/2024', 'DD/MM/YYYY')",
  }),
  scalar({
    name: 'to_timestamp',
    args: ['text', 'text'],
    returns: 'timestamptz',
    specialize:
      ({ timeZone }) =>
      (text, template) =>
        scanInstant(text, template, zoneNamed(timeZone)),
    doc: "Reads a time by a template, in the session's zone unless the template reads one.",
    example: "to_timestamp('31 May 2024 8:15 PM', 'DD Mon YYYY HH:MI AM')",
  }),
  scalar({
    name: 'to_number',
    args: ['text', 'text'],
    returns: 'numeric',
    call: scanNumber,
    doc: 'Reads a number by a template.',
    example: "to_number('$1,234.56', 'L9,999.99')",
  }),
];
