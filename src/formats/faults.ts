/** The faults and limits that both formats share. */
import { SqlState, type SqlStateCode } from '../data/errors.ts';
import type { Fault } from './layout.ts';

export const MAX_RECORD_BYTES = 64 << 20;

/** A fault that has yet to be given its line. */
export interface Problem {
  readonly code: SqlStateCode;
  readonly message: string;
  readonly hint?: string;
}

export function faultAt(line: number, problem: Problem): Fault {
  return { kind: 'fault', ...problem, line };
}

export function badUtf8(byte: number): Problem {
  return {
    code: SqlState.invalidEncoding,
    message: `invalid UTF-8 at byte 0x${byte.toString(16)}`,
    hint: "If the file is in another encoding, name it with an option such as encoding => 'windows-1252'.",
  };
}

export function notUtf8(encoding: string): Problem {
  return {
    code: SqlState.invalidEncoding,
    message: 'the file looks like UTF-16, not UTF-8',
    hint: `Read it with the option encoding => '${encoding}'.`,
  };
}

export function recordTooLong(hint?: string): Problem {
  return { code: SqlState.limitExceeded, message: `a record is longer than ${MAX_RECORD_BYTES >> 20} MB`, hint };
}
