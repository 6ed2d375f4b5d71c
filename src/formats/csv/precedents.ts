/** What the files of one glob or list have shown of each column, for those among them that cannot tell alone. */
import { ORDERS, typeOfValues, VALUE_KINDS, widen } from '../inference.ts';
import {
  COMMA_OR_GROUP,
  DECIMAL_COMMA,
  DECIMAL_POINT,
  DOTTED_CODE,
  DOTTED_DATE,
  EITHER_FIRST,
  GROUPED,
  MARKER,
  POINT_OR_GROUP,
  SPACED_CODE,
} from '../kernels/abi.ts';
import type { Column, CsvDialect } from '../layout.ts';

/** The kinds of value that raise a question, and those that answer it. */
const QUESTIONS: readonly (readonly [raising: number, answering: number])[] = [
  [POINT_OR_GROUP | COMMA_OR_GROUP | DOTTED_CODE, DECIMAL_POINT | DECIMAL_COMMA],
  [SPACED_CODE, DECIMAL_POINT | DECIMAL_COMMA | GROUPED],
  [EITHER_FIRST | DOTTED_DATE, ORDERS],
  [MARKER, VALUE_KINDS],
];

/** The kinds that would answer what a column's own values leave open; 0 if they leave nothing. */
export function lackedBy({ seen }: Column): number {
  const open = QUESTIONS.filter(([raising, answering]) => (seen & raising) !== 0 && (seen & answering) === 0);
  return typeOfValues(seen) === 'text' ? 0 : open.reduce((kinds, [, answering]) => kinds | answering, 0);
}

/** Files with different delimiters come from different places, and say nothing of each other. */
export class Precedents {
  readonly #seen = new Map<string, number>();

  /** Returns whether that was news. */
  note({ delimiter }: CsvDialect, { name, seen }: Column): boolean {
    const key = `${delimiter} ${name}`;
    const known = this.#seen.get(key) ?? 0;
    this.#seen.set(key, known | seen);
    return (seen & ~known) !== 0;
  }

  settle({ delimiter }: CsvDialect, column: Column): Column {
    return widen(column, (this.#seen.get(`${delimiter} ${column.name}`) ?? 0) & lackedBy(column));
  }
}
