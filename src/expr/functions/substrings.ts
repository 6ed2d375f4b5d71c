/** Measuring text and taking parts of it. The commonest of these run on UTF-8 in place. */
import type { Needle } from '../../data/byte-search.ts';
import { EddylineError, SqlState } from '../../data/errors.ts';
import { toDouble, type Exact } from '../../data/exact.ts';
import { encodeUtf8, equalBytes } from '../../data/utf8.ts';
import { scalar, type ScalarFunction } from '../definition.ts';
import { allBytes, numberForm, span, wordsFor, type BytesForm, type Emitter, type Inline } from '../operand.ts';
import {
  advanceUtf8,
  codePoints,
  countCodePoints,
  countUtf8,
  NON_ASCII,
  retreatUtf8,
  sliceCodePoints,
} from './code-points.ts';
import { invalidArgument, joinText, withOptional } from './support.ts';
import { needleOf } from './text-bytes.ts';

function substring(text: string, start: number, count = Infinity): string {
  if (count < 0) throw new EddylineError(SqlState.substringError, 'negative substring length not allowed');
  return sliceCodePoints(text, start - 1, start - 1 + count);
}

/** Calls a function of a span and some constants for the row, and gives the name of the result. */
function onSpan<A extends unknown[]>(
  compute: (bytes: Uint8Array, start: number, end: number, ...constants: A) => number,
  text: BytesForm,
  constants: A,
  emit: Emitter,
): string {
  // The name keeps loops that call different functions apart in the cache, and so each call monomorphic.
  const args = [span(text), ...constants.map((constant) => emit.pass(constant))];
  return emit.let(`${emit.pass(compute)}(${args.join(', ')}) /* ${compute.name} */`);
}

/** The span that is left after skipping some characters, cut to `count` of them. */
function subspan(text: BytesForm, skip: number, count: number, emit: Emitter): BytesForm {
  const after = (start: string, characters: number): string =>
    onSpan(advanceUtf8, { ...text, start }, [characters], emit);
  const start = skip > 0 ? after(text.start, skip) : text.start;
  return { form: 'bytes', bytes: text.bytes, start, end: count === Infinity ? text.end : after(start, count) };
}

const inlineSubstring: Inline = (args, emit) => {
  const [text, { constant: start }] = args;
  const count = args.length > 2 ? args[2].constant : Infinity;
  if (text.form !== 'bytes' || typeof start !== 'number' || typeof count !== 'number' || count < 0) return undefined;
  return subspan(text, start - 1, count + Math.min(start - 1, 0), emit);
};

function startsWithBytes(
  a: Uint8Array,
  aStart: number,
  aEnd: number,
  b: Uint8Array,
  bStart: number,
  bEnd: number,
): boolean {
  return equalBytes(a, aStart, Math.min(aEnd, aStart + bEnd - bStart), b, bStart, bEnd);
}

function trimming(left: boolean, right: boolean): (text: string, characters?: string) => string {
  return (text, characters = ' ') => {
    const points = countCodePoints(characters) === characters.length ? text : codePoints(text);
    let [start, end] = [0, points.length];
    if (left) while (start < end && characters.includes(points[start])) start++;
    if (right) while (start < end && characters.includes(points[end - 1])) end--;
    return typeof points === 'string' ? points.slice(start, end) : points.slice(start, end).join('');
  };
}

function trimStart(bytes: Uint8Array, start: number, end: number, unwanted: Uint8Array): number {
  while (start < end && unwanted[bytes[start]] === 1) start++;
  return start;
}

function trimEnd(bytes: Uint8Array, start: number, end: number, unwanted: Uint8Array): number {
  while (start < end && unwanted[bytes[end - 1]] === 1) end--;
  return end;
}

function inlineTrim(left: boolean, right: boolean): Inline {
  return (args, emit) => {
    const [text, characters] = [args[0], args.length > 1 ? args[1].constant : ' '];
    if (text.form !== 'bytes' || typeof characters !== 'string' || NON_ASCII.test(characters)) return undefined;
    const unwanted = new Uint8Array(256);
    for (const byte of encodeUtf8(characters)) unwanted[byte] = 1;
    const start = left ? onSpan(trimStart, text, [unwanted], emit) : text.start;
    return { ...text, start, end: right ? onSpan(trimEnd, { ...text, start }, [unwanted], emit) : text.end };
  };
}

function splitPart(text: string, delimiter: string, position: Exact): string {
  if (position === 0) throw invalidArgument('field position must not be zero');
  const n = toDouble(position);
  return (delimiter === '' ? [text] : text.split(delimiter)).at(n > 0 ? n - 1 : n) ?? '';
}

/** Where the text after some delimiters starts, or the end if it has fewer. */
function skipFields(bytes: Uint8Array, start: number, end: number, delimiter: Needle, count: number): number {
  for (let n = 0; n < count; n++) {
    const at = delimiter.find(bytes, start, end);
    if (at < 0) return end;
    start = at + delimiter.length;
  }
  return start;
}

function fieldEnd(bytes: Uint8Array, start: number, end: number, delimiter: Needle): number {
  const at = delimiter.find(bytes, start, end);
  return at < 0 ? end : at;
}

const inlineSplitPart: Inline = ([text, separator, { constant: n }], emit) => {
  const delimiter = needleOf(separator);
  if (text.form !== 'bytes' || delimiter === undefined || typeof n !== 'number' || n < 1) return undefined;
  const start = onSpan(skipFields, text, [delimiter, n - 1], emit);
  return { ...text, start, end: onSpan(fieldEnd, { ...text, start }, [delimiter], emit) };
};

function countCharacters(text: BytesForm, emit: Emitter): string {
  return emit.let(`${emit.pass(countUtf8)}(${wordsFor(text, emit)}, ${text.start}, ${text.end})`);
}

const inlinePosition: Inline = ([text, part], emit) => {
  const needle = needleOf(part);
  if (text.form !== 'bytes' || needle === undefined) return undefined;
  const end = onSpan(fieldEnd, text, [needle], emit);
  return numberForm(emit.let(`${end} === ${text.end} ? 0 : ${countCharacters({ ...text, end }, emit)} + 1`));
};

const measure = { args: ['text'], returns: 'bigint', total: true } as const;
const take = { args: ['text', 'bigint'], returns: 'text', total: true } as const;
const trim = { args: ['text', 'text'], returns: 'text', total: true } as const;

export const substringFunctions: readonly ScalarFunction[] = [
  scalar({
    ...measure,
    name: 'length',
    aliases: ['char_length', 'character_length'],
    call: (text) => countCodePoints(text),
    inline: (args, emit) => (allBytes(args) ? numberForm(countCharacters(args[0], emit)) : undefined),
    doc: 'The number of characters, each a Unicode code point.',
    example: "length('naïve')",
  }),
  scalar({
    ...measure,
    name: 'octet_length',
    call: (text) => encodeUtf8(text).length,
    inline: (args) => (allBytes(args) ? numberForm(`(${args[0].end} - ${args[0].start})`) : undefined),
    doc: 'The number of bytes in UTF-8.',
    example: "octet_length('naïve')",
  }),
  scalar({
    ...measure,
    name: 'bit_length',
    call: (text) => encodeUtf8(text).length * 8,
    doc: 'The number of bits in UTF-8.',
    example: "bit_length('naïve')",
  }),
  ...withOptional(
    1,
    scalar({
      name: 'substring',
      aliases: ['substr'],
      args: ['text', 'bigint', 'bigint'],
      returns: 'text',
      call: (text, start, count = Infinity) => substring(text, toDouble(start), toDouble(count)),
      inline: inlineSubstring,
      doc: 'The characters from a position, counted from 1: all of them, or as many as given.',
      example: "substring('eddyline' FROM 5 FOR 3)",
    }),
  ),
  scalar({
    ...take,
    name: 'left',
    call: (text, n) => sliceCodePoints(text, 0, toDouble(n) + (toDouble(n) < 0 ? countCodePoints(text) : 0)),
    inline: ([text, { constant: n }], emit) =>
      text.form === 'bytes' && typeof n === 'number' && n >= 0 ? subspan(text, 0, n, emit) : undefined,
    doc: 'The first n characters, or all but the last -n.',
    example: "left('eddyline', 4)",
  }),
  scalar({
    ...take,
    name: 'right',
    call: (text, n) => sliceCodePoints(text, (toDouble(n) < 0 ? 0 : countCodePoints(text)) - toDouble(n)),
    inline: ([text, { constant: n }], emit) =>
      text.form === 'bytes' && typeof n === 'number' && n >= 0
        ? { ...text, start: onSpan(retreatUtf8, text, [n], emit) }
        : undefined,
    doc: 'The last n characters, or all but the first -n.',
    example: "right('eddyline', 4)",
  }),
  scalar({
    name: 'starts_with',
    aliases: ['^@'],
    args: ['text', 'text'],
    returns: 'boolean',
    total: true,
    call: (text, prefix) => text.startsWith(prefix),
    inline: (args, emit) =>
      allBytes(args) ? numberForm(emit.let(`${emit.pass(startsWithBytes)}(${args.map(span).join(', ')})`)) : undefined,
    doc: 'Whether the first text begins with the second.',
    example: "starts_with('eddyline', 'eddy')",
  }),
  scalar({
    name: 'strpos',
    aliases: ['position'],
    args: ['text', 'text'],
    returns: 'bigint',
    total: true,
    call: (text, part) => countCodePoints(text, text.indexOf(part)) + 1,
    inline: inlinePosition,
    doc: 'Where the second text first occurs in the first, or 0; also written `position(part IN text)`.',
    example: "strpos('eddyline', 'line')",
  }),
  ...withOptional(
    1,
    scalar({
      ...trim,
      name: 'btrim',
      aliases: ['trim'],
      call: trimming(true, true),
      inline: inlineTrim(true, true),
      doc: 'Removes spaces, or any of the given characters, from both ends.',
      example: "btrim('--a-b--', '-')",
    }),
  ),
  ...withOptional(
    1,
    scalar({
      ...trim,
      name: 'ltrim',
      call: trimming(true, false),
      inline: inlineTrim(true, false),
      doc: 'Removes spaces, or any of the given characters, from the start.',
      example: "ltrim('00120', '0')",
    }),
  ),
  ...withOptional(
    1,
    scalar({
      ...trim,
      name: 'rtrim',
      call: trimming(false, true),
      inline: inlineTrim(false, true),
      doc: 'Removes spaces, or any of the given characters, from the end.',
      example: "rtrim('1.500', '0')",
    }),
  ),
  scalar({
    name: 'split_part',
    args: ['text', 'text', 'bigint'],
    returns: 'text',
    call: splitPart,
    inline: inlineSplitPart,
    doc: 'The nth of the fields that a delimiter separates; a negative n counts from the end.',
    example: "split_part('a/b/c', '/', -1)",
  }),
  ...withOptional(
    1,
    scalar({
      name: 'overlay',
      args: ['text', 'text', 'bigint', 'bigint'],
      returns: 'text',
      call: (text, part, start, count = countCodePoints(part)) =>
        joinText([substring(text, 1, toDouble(start) - 1), part, substring(text, toDouble(start) + toDouble(count))]),
      doc: 'Writes the second text over the first at a position, in place of as many characters as it has or as given.',
      example: "overlay('2024-xx-31' PLACING '05' FROM 6)",
    }),
  ),
];
