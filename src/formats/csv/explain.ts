/** Puts into words what was detected about a CSV file or a sheet, and why a column of it is text. */
import { SqlState } from '../../data/errors.ts';
import { excerpt } from '../../data/excerpt.ts';
import type { Misfit } from '../../data/misfit.ts';
import type { Type } from '../../data/types.ts';
import type { Problem } from '../faults.ts';
import { conflictsIn, doubtsIn, isUnsettled, ORDERS, typeOfValues, VALUE_KINDS } from '../inference.ts';
import {
  COMMA,
  COMMA_OR_GROUP,
  COMPACT_DATE,
  DAY_FIRST,
  DECIMAL,
  DECIMAL_COMMA,
  DOTTED_CODE,
  DOTTED_DATE,
  EITHER_FIRST,
  FLOAT,
  GROUPED,
  LOCAL_DATE,
  MARKER,
  MONTH_FIRST,
  PADDED,
  POINT_OR_GROUP,
  SHORT_YEAR,
  SPACED_CODE,
  TEXT,
  TYPED_CELLS,
} from '../kernels/abi.ts';
import type { Column, CsvDialect, Example } from '../layout.ts';

const DATE_HINT = "Say which with the option date_format => 'DD/MM/YYYY' or 'MM/DD/YYYY'.";
const NUMBER_HINT = "Name the decimal mark with the option decimal => '.' or ','.";
const CODES = SHORT_YEAR | DOTTED_CODE | SPACED_CODE;

/** What is said of a value with a spelling that nothing settles, and what to do. The first that applies counts. */
const DOUBTS: readonly (readonly [spellings: number, complaint: string, hint: string])[] = [
  [
    SHORT_YEAR,
    'has no four-digit year, so it could be several dates',
    "Say which with the option date_format => 'DD/MM/YY', 'MM/DD/YY' or 'YY/MM/DD'.",
  ],
  [EITHER_FIRST, 'could have the day or the month first', DATE_HINT],
  [POINT_OR_GROUP | COMMA_OR_GROUP, 'could have a decimal mark or a thousands separator', NUMBER_HINT],
  [DOTTED_CODE | SPACED_CODE, 'could be a code or a number with thousands separators', NUMBER_HINT],
];

interface Objection {
  readonly complaint: string;
  readonly hint: string;
}

/** Why a value of some kind cannot be read as a column is spelt, if that is for its own spelling. */
function objectionTo(kind: number, seen: number): Objection | undefined {
  const conflicts = conflictsIn(seen | kind);
  if ((conflicts & kind & ORDERS) !== 0) {
    const complaint = `has the ${(kind & DAY_FIRST) === 0 ? 'month' : 'day'} first, unlike the rest of its column`;
    return { complaint, hint: 'Check the option date_format, or write all the dates in one way.' };
  }
  if ((conflicts & kind) !== 0) {
    const complaint = 'does not have the decimal mark of the rest of its column';
    return { complaint, hint: 'Check the option decimal, or write all the numbers in one way.' };
  }
  const doubt = DOUBTS.find(([spellings]) => (spellings & kind & doubtsIn(seen | kind)) !== 0);
  return doubt && { complaint: doubt[1], hint: doubt[2] };
}

/** For a declared column. */
export function spellingProblem({ name, seen }: Column, kind: number, text: string): Problem | undefined {
  const objection = objectionTo(kind, seen);
  return (
    objection && {
      code: (kind & LOCAL_DATE) === 0 ? SqlState.invalidText : SqlState.invalidDatetime,
      message: `${excerpt(text)} in column ${excerpt(name)} ${objection.complaint}`,
      hint: objection.hint,
    }
  );
}

/** For an inferred text column. `examples` are its own, in the file's order. */
export function misfitOf(
  column: Column,
  examples: readonly Example[],
  { given, habits }: CsvDialect,
): Omit<Misfit, 'source'> | undefined {
  const { name, seen } = column;
  const because = ({ text, line }: Example, rest: string): Pick<Misfit, 'line' | 'reason'> => ({
    line,
    reason: `column ${excerpt(name)} is text because ${excerpt(text)} ${rest}`,
  });
  if (isUnsettled(column) && typeOfValues(seen) !== 'unknown') {
    const conflicts = conflictsIn(seen) & ~given;
    const culprit =
      examples.findLast(({ fresh }) => (fresh & conflicts) !== 0) ??
      examples.find(({ kind }) => (kind & doubtsIn(seen)) !== 0);
    const objection = culprit && objectionTo(culprit.kind, seen);
    const doubt = (doubtsIn(seen) & CODES) !== 0 && (seen & EITHER_FIRST) === 0 ? 'codes' : 'ordered';
    return objection && { ...because(culprit, objection.complaint), hint: objection.hint, doubt };
  }

  let kinds = 0;
  const culprit = examples.find(({ kind }) => typeOfValues((kinds |= kind)) === 'text') ?? examples.at(0);
  if (culprit === undefined) return undefined;
  const { kind, text } = culprit;
  let complaint = /^-?0\d+$/.test(text) ? 'has a leading zero' : 'is not a number or a date';
  if ((kind & VALUE_KINDS & ~TEXT) !== 0) complaint = 'is not of a kind with the values above it';
  return { ...because(culprit, complaint), hint: adviceOn(culprit, name, habits) };
}

function adviceOn({ text, quoted }: Example, column: string, habits: number): string {
  if (/^(?:grand |sub)?totals?\b/i.test(text))
    return 'If that row is a total, remove it, or leave it out with WHERE and CAST the rest.';
  if (/^[+-]?inf(?:inity)?$/i.test(text))
    return `To read it as a number, use the option columns => '{${excerpt(column).replaceAll("'", "''")}: "double"}'.`;
  const fromSheet = (habits & TYPED_CELLS) !== 0;
  const isError = /^#[A-Z/0]+[!?]$/.test(text);
  if (isError && fromSheet) return 'The option null_errors => true makes such cells NULL.';
  if (!isError && !/^[^'"\p{C}\p{N}]{1,20}$/u.test(text))
    return 'Correct it, declare the type with the columns option, or CAST the column, after replace() for any unit.';
  const written = quoted && !fromSheet ? `"${text}"` : text;
  return `If it stands for no value, use the option null_text => '${written}'. Otherwise correct it.`;
}

/** Empty for a column that is written plainly. */
export function describeSpelling(column: Column, examples: readonly Example[], dialect: CsvDialect): string {
  const { type, seen } = column;
  if (type === 'text') return isUnsettled(column) ? describeDoubt(column, examples, dialect) : '';
  const shown = examples.reduce((kinds, { kind }) => kinds | kind, 0);
  const example = (kinds: number): string => excerpt(examples.find(({ kind }) => (kind & kinds) !== 0)?.text ?? '');
  const comma = (seen & DECIMAL_COMMA) !== 0;
  const groups = GROUPED | DOTTED_CODE | SPACED_CODE | (comma ? POINT_OR_GROUP : COMMA_OR_GROUP);
  const ordered = ORDERS | EITHER_FIRST | DOTTED_DATE;
  const notes = [
    comma && isNumeric(type) && (shown & (DECIMAL | FLOAT | COMMA_OR_GROUP)) !== 0 && 'decimal comma',
    (shown & groups) !== 0 && `thousands separators, as in ${example(groups)}`,
    (shown & ordered) === 0
      ? !isNumeric(type) && (shown & (LOCAL_DATE | COMPACT_DATE)) !== 0 && `as in ${example(LOCAL_DATE | COMPACT_DATE)}`
      : `${(seen & MONTH_FIRST) === 0 ? 'day' : 'month'} first, as in ${example(shown & ORDERS || ordered)}`,
    (shown & MARKER) !== 0 && `markers such as ${example(MARKER)} are NULL`,
  ];
  return notes.filter((note) => note !== false).join('; ');
}

function isNumeric(type: Type): boolean {
  return type === 'bigint' || type === 'numeric' || type === 'double precision';
}

function describeDoubt(column: Column, examples: readonly Example[], dialect: CsvDialect): string {
  const misfit = misfitOf(column, examples, dialect);
  return misfit?.doubt === undefined ? '' : `line ${misfit.line}: ${misfit.reason}. ${misfit.hint}`;
}

/** Empty for commas, a header on the first line and nothing else of note. */
export function describeDialect(dialect: CsvDialect): string {
  const { delimiter, habits, width, otherWidth, skipped, headerRows, headings, nullText } = dialect;
  const notes = [
    delimiter !== COMMA && `delimiter ${excerpt(String.fromCharCode(delimiter))}`,
    skipped > 0 && `${skipped} ${skipped === 1 ? 'line' : 'lines'} skipped`,
    width > 0 && headerRows !== 1 && (headerRows === 0 ? 'no header' : 'header of two rows'),
    nullText !== '' && `${nullText} is NULL`,
    headings.length > 0 && 'repeated headings skipped',
    (habits & PADDED) !== 0 && 'spaces around fields dropped',
    otherWidth > 0 && `rows of ${otherWidth} fields under a header of ${width}`,
  ];
  return notes.filter((note) => note !== false).join('; ');
}
