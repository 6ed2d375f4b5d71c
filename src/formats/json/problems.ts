/** Words for what the JSON kernel reports. */
import { SqlState } from '../../data/errors.ts';
import { decodeUtf8 } from '../../data/utf8.ts';
import type { Problem } from '../faults.ts';
import * as abi from '../kernels/abi.ts';

const EXPECTATIONS: Readonly<Record<number, string>> = {
  [abi.EXPECTED_VALUE]: 'a value',
  [abi.EXPECTED_KEY]: 'a key in double quotes',
  [abi.EXPECTED_COLON]: '":"',
  [abi.EXPECTED_MEMBER_END]: '"," or "}"',
  [abi.EXPECTED_ELEMENT_END]: '"," or "]"',
  [abi.EXPECTED_DIGIT]: 'a digit',
  [abi.EXPECTED_NUMBER_END]: 'no digit after a leading zero',
  [abi.EXPECTED_SPACE]: 'white space after a value',
  [abi.EXPECTED_ESCAPE]: 'a valid escape',
};

const NO_SUCH_NUMBER = 'JSON has no NaN or Infinity';
const TRAILING_COMMA = 'JSON allows no comma before a closing bracket';

/** What a character most likely begins, where a key or a value should. */
const CAUSES: Readonly<Record<string, string>> = {
  N: `${NO_SUCH_NUMBER}, and writes None as null`,
  I: NO_SUCH_NUMBER,
  '/': 'JSON has no comments',
  '#': 'JSON has no comments',
  '`': 'a Markdown fence is no part of JSON',
  "'": 'JSON strings take double quotes',
  '<': 'this may be HTML or XML',
};

const CUT_HINT = 'The file may have been cut short.';

export function describeProblem(problem: number, bytes: Uint8Array, position: number): Problem {
  const malformed = (what: string, hint?: string): Problem => ({
    code: SqlState.badFileFormat,
    message: `malformed JSON: ${what}`,
    hint,
  });
  const found = characterAt(bytes, position);
  switch (problem) {
    case abi.TOO_DEEP:
      return { code: SqlState.limitExceeded, message: `JSON is nested more than ${abi.MAX_DEPTH} levels deep` };
    case abi.CONTROL_CHARACTER:
      return malformed(`a string holds ${found}`, 'Close the string, or write the character as an escape.');
    case abi.UNFINISHED_RECORD:
      return malformed('the input ends inside a record', CUT_HINT);
    case abi.UNFINISHED_ARRAY:
      return malformed('the input ends before its array is closed', CUT_HINT);
    case abi.UNFINISHED_DOCUMENT:
      return malformed('the input ends before the document does', CUT_HINT);
    case abi.TEXT_AFTER_ARRAY:
      return malformed(
        `${found} follows the end of the array`,
        'If each line is a record, use the option lines => true.',
      );
    default: {
      const cause = causeAt(bytes, position);
      return malformed(`expected ${EXPECTATIONS[problem]} but found ${found}${cause ? `; ${cause}` : ''}`);
    }
  }
}

function causeAt(bytes: Uint8Array, position: number): string | undefined {
  const byte = bytes[position];
  if (byte !== abi.CLOSE_BRACE && byte !== abi.CLOSE_BRACKET) return CAUSES[String.fromCharCode(byte)];
  return bytes.subarray(0, position).findLast((each) => each > abi.SPACE) === abi.COMMA ? TRAILING_COMMA : undefined;
}

function characterAt(bytes: Uint8Array, position: number): string {
  const [character = ' '] = decodeUtf8(bytes, position, position + 4);
  if (character === '\n' || character === '\r') return 'a line break';
  if (character === '"') return 'a quote';
  if (/[\p{L}\p{N}\p{P}\p{S}]/u.test(character)) return `"${character}"`;
  return `U+${character.codePointAt(0)?.toString(16).toUpperCase().padStart(4, '0')}`;
}
