/** The limits on XML, and its errors. Each error has the line of the document, but does not name the source. */
import { EddylineError, SqlState } from '../../data/errors.ts';
import { MAX_RECORD_BYTES } from '../faults.ts';

/** A repeated element is two levels of JSON, whose own limit this keeps within. */
export const MAX_DEPTH = 400;
/** In characters, for a row and for any one text, tag or comment. */
export const MAX_LENGTH = MAX_RECORD_BYTES;
/** In one row, which is held whole. */
export const MAX_ELEMENTS = 1_000_000;

export const DEEPER_HINT = 'Give a path to what is inside it.';

export function malformed(what: string, line: number, hint?: string): EddylineError {
  return new EddylineError(SqlState.badFileFormat, `malformed XML: ${what}`, { line, hint });
}

export function pastLimit(message: string, line: number, hint?: string): EddylineError {
  return new EddylineError(SqlState.limitExceeded, message, { line, hint });
}

export function tooLong(what: string, line: number, hint?: string): EddylineError {
  return pastLimit(`${what} is longer than ${MAX_LENGTH >> 20} MB`, line, hint);
}
