/**
 * LIKE, on UTF-8. A pattern is cut at each `%` into segments. The first must start the text and the last end it; each
 * other one is best matched as early as it can be. Nothing is retried, so no pattern costs more than its length
 * times the text's.
 */
import { Needle } from '../../data/byte-search.ts';
import { EddylineError, SqlState } from '../../data/errors.ts';
import { decodeUtf8, encodeUtf8, encodeUtf8Into } from '../../data/utf8.ts';
import { scalar, type ScalarFunction } from '../definition.ts';
import { numberForm, span } from '../operand.ts';
import { countCodePoints, isContinuationByte, lowerCase } from './code-points.ts';
import { memoize } from './support.ts';

type Matcher = (bytes: Uint8Array, start: number, end: number) => boolean;

/** Bytes to be matched, with ANY for each `_`. */
type Segment = Int16Array;

const ANY = -1;
/** No text holds this byte. It stands for an escape at the very end of a pattern. */
const NOTHING = 0xff;
const [PERCENT, BACKSLASH, UNDERSCORE] = [0x25, 0x5c, 0x5f];

function segmentsOf(pattern: string): Segment[] {
  const bytes = encodeUtf8(pattern);
  const segments: number[][] = [[]];
  for (let i = 0; i < bytes.length; i++) {
    const segment = segments[segments.length - 1];
    if (bytes[i] === PERCENT) segments.push([]);
    else if (bytes[i] === BACKSLASH) segment.push(bytes[++i] ?? NOTHING);
    else segment.push(bytes[i] === UNDERSCORE ? ANY : bytes[i]);
  }
  return segments.map((segment) => Int16Array.from(segment));
}

/** Where the segment ends if it starts at `at`, or -1. */
function matchForward(segment: Segment, bytes: Uint8Array, at: number, end: number): number {
  for (let i = 0; i < segment.length; i++) {
    if (at === end) return -1;
    if (segment[i] === bytes[at++]) continue;
    if (segment[i] !== ANY) return -1;
    while (at < end && isContinuationByte(bytes[at])) at++;
  }
  return at;
}

/** Where the segment starts if it ends at `at`, or -1. */
function matchBackward(segment: Segment, bytes: Uint8Array, start: number, at: number): number {
  for (let i = segment.length - 1; i >= 0; i--) {
    if (at === start) return -1;
    if (segment[i] === bytes[--at]) continue;
    if (segment[i] !== ANY) return -1;
    while (at > start && isContinuationByte(bytes[at])) at--;
  }
  return at;
}

/** Where the segment's first occurrence ends, or -1. */
function search(segment: Segment | Needle, bytes: Uint8Array, start: number, end: number): number {
  if (segment instanceof Needle) {
    const at = segment.find(bytes, start, end);
    return at < 0 ? -1 : at + segment.length;
  }
  const first = segment[0];
  for (let at = start; at <= end - segment.length; at++) {
    if (bytes[at] !== first && first !== ANY) continue;
    const matched = matchForward(segment, bytes, at, end);
    if (matched >= 0) return matched;
  }
  return -1;
}

function compileLike(pattern: string): Matcher {
  const [prefix, ...rest] = segmentsOf(pattern);
  const suffix = rest.pop();
  if (suffix === undefined) return (bytes, start, end) => matchForward(prefix, bytes, start, end) === end;
  const middle = rest
    .filter((segment) => segment.length > 0)
    .map((segment) => (segment.includes(ANY) ? segment : new Needle(Uint8Array.from(segment))));
  return (bytes, start, end) => {
    let at = matchForward(prefix, bytes, start, end);
    const limit = at < 0 ? -1 : matchBackward(suffix, bytes, at, end);
    if (limit < 0) return false;
    for (let i = 0; i < middle.length && at >= 0; i++) at = search(middle[i], bytes, at, limit);
    return at >= 0;
  };
}

const SCRATCH_BYTES = 4096;
/** Short texts are encoded or lowered into this, which saves an allocation a row. */
const scratch = new Uint8Array(SCRATCH_BYTES);

function matchText(matcher: Matcher, text: string): boolean {
  const bytes = text.length * 3 <= SCRATCH_BYTES ? scratch : new Uint8Array(text.length * 3);
  return matcher(bytes, 0, encodeUtf8Into(text, bytes, 0));
}

/** Gives a matcher its text in lower case, making a string only for text that is long or not ASCII. */
function lowering(matcher: Matcher): Matcher {
  return (bytes, start, end) => {
    for (let i = 0; i < end - start; i++) {
      const byte = bytes[start + i];
      if (byte >= 0x80 || i === SCRATCH_BYTES) return matchText(matcher, lowerCase(decodeUtf8(bytes, start, end)));
      scratch[i] = byte >= 0x41 && byte <= 0x5a ? byte | 0x20 : byte;
    }
    return matcher(scratch, 0, end - start);
  };
}

function like(name: string, doc: string, example: string): ScalarFunction {
  const [negated, caseBlind] = [name.startsWith('!'), name.endsWith('*')];
  const matcherOf = memoize(caseBlind ? (pattern) => compileLike(lowerCase(pattern)) : compileLike);
  return scalar({
    name,
    args: ['text', 'text'],
    returns: 'boolean',
    total: true,
    call: (text, pattern) => matchText(matcherOf(pattern), caseBlind ? lowerCase(text) : text) !== negated,
    inline([text, { constant: pattern }], emit) {
      if (text.form !== 'bytes' || typeof pattern !== 'string') return undefined;
      const matcher = matcherOf(pattern);
      return numberForm(
        emit.let(`${negated ? '!' : ''}${emit.pass(caseBlind ? lowering(matcher) : matcher)}(${span(text)})`),
      );
    },
    doc,
    example,
  });
}

export function checkEscape(escape: string): void {
  if (countCodePoints(escape) > 1)
    throw new EddylineError(SqlState.invalidEscape, 'an escape must be one character, or empty');
}

/** Rewrites a pattern to use the backslash as its escape. */
function likeEscape(pattern: string, escape: string): string {
  checkEscape(escape);
  let escaped = false;
  return pattern.replace(/./gsu, (char) => {
    const literal = escaped;
    escaped = !literal && char === escape;
    return escaped ? '\\' : char === '\\' && !literal ? '\\\\' : char;
  });
}

export const likeFunctions: readonly ScalarFunction[] = [
  like('~~', 'LIKE: in the pattern, `%` stands for any characters and `_` for any one.', "'eddyline' LIKE 'e_dy%'"),
  like('!~~', 'NOT LIKE.', "'eddyline' NOT LIKE '%line'"),
  like('~~*', 'ILIKE: the same as LIKE, without regard to case.', "'Eddyline' ILIKE 'EDDY%'"),
  like('!~~*', 'NOT ILIKE.', "'Eddyline' NOT ILIKE '%X%'"),
  scalar({ name: 'like_escape', args: ['text', 'text'], returns: 'text', call: likeEscape }),
];
