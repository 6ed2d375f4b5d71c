/** The inline routes of the functions that build text. They work from UTF-8 to UTF-8, with no string between. */
import { Needle } from '../../data/byte-search.ts';
import { newBytes } from '../../data/scratch.ts';
import { copyBytes, decodeUtf8, encodeUtf8 } from '../../data/utf8.ts';
import { allBytes, anyNull, span, type BytesForm, type Emitter, type Inline, type Operand } from '../operand.ts';
import { checkLength } from './support.ts';

const BYTES_PER_ROW = 32;

/** Where one call in an expression puts its results for a batch. None is overwritten, since equal spans pass for equal text. */
class Results {
  readonly #blockBytes: number;
  bytes: Uint8Array;
  /** The latest result's span. */
  start = 0;
  end = 0;

  constructor(rows: number) {
    this.#blockBytes = rows * BYTES_PER_ROW;
    this.bytes = newBytes(this.#blockBytes);
  }

  /** Makes room for the next result. */
  begin(size: number): void {
    if (this.end + size > this.bytes.length) {
      this.bytes = newBytes(Math.max(size, this.#blockBytes));
      this.end = 0;
    }
    this.start = this.end;
  }

  append(bytes: Uint8Array, start: number, end: number): void {
    this.end = copyBytes(bytes, start, end, this.bytes, this.end);
  }
}

/**
 * Calls `build` with the Results, the spans of `texts`, and `constants`. It does not for a row whose spans are those
 * of the row before, since a join may repeat a long text for every row.
 */
function building(
  build: (results: Results, ...args: never[]) => void,
  texts: readonly (Operand & BytesForm)[],
  constants: readonly unknown[],
  emit: Emitter,
): BytesForm {
  const results = emit.hoist(`new ${emit.pass(Results)}(n)`);
  const changed = texts
    .flatMap(({ bytes, start, end }) => [
      [bytes, `${results}.bytes`],
      [start, '-1'],
      [end, '-1'],
    ])
    .map(([now, initial]) => {
      const last = emit.variable(initial);
      return `(${last} !== (${last} = ${now}))`;
    });
  const args = [results, ...texts.map(span), ...constants.map((constant) => emit.pass(constant))];
  // The flag is cleared first, since the call may throw and the loop go on.
  const built = emit.variable('false');
  emit.statement(`if (!${anyNull(texts)} && (${changed.join(' | ')} || !${built})) { // ${build.name}
    ${built} = false; ${emit.pass(build)}(${args.join(', ')}); ${built} = true; }`);
  const [bytes, start, end] = ['bytes', 'start', 'end'].map((field) => emit.let(`${results}.${field}`));
  return { form: 'bytes', bytes, start, end };
}

function concatenate(
  results: Results,
  a: Uint8Array,
  aStart: number,
  aEnd: number,
  b: Uint8Array,
  bStart: number,
  bEnd: number,
): void {
  const size = aEnd - aStart + (bEnd - bStart);
  checkLength(size);
  results.begin(size);
  results.append(a, aStart, aEnd);
  results.append(b, bStart, bEnd);
}

export const inlineConcatenate: Inline = (args, emit) =>
  allBytes(args) ? building(concatenate, args, [], emit) : undefined;

function changeCase(
  results: Results,
  bytes: Uint8Array,
  start: number,
  end: number,
  ascii: Uint8Array,
  convert: (text: string) => string,
): void {
  results.begin(end - start);
  const to = results.bytes;
  let at = results.end;
  let seen = 0;
  for (let i = start; i < end; i++) {
    seen |= bytes[i];
    to[at++] = ascii[bytes[i] & 0x7f];
  }
  if (seen < 0x80) results.end = at;
  else {
    const converted = encodeUtf8(convert(decodeUtf8(bytes, start, end)));
    results.begin(converted.length);
    results.append(converted, 0, converted.length);
  }
}

/** `convert` must keep ASCII within ASCII, character for character. */
export function inlineCase(convert: (text: string) => string): Inline {
  return (args, emit) => {
    if (!allBytes(args)) return undefined;
    const ascii = encodeUtf8(convert(String.fromCharCode(...Array(0x80).keys())));
    return building(changeCase, args, [ascii, convert], emit);
  };
}

function replace(results: Results, bytes: Uint8Array, start: number, end: number, from: Needle, to: Uint8Array): void {
  let size = end - start;
  if (to.length > from.length) {
    for (let at = from.find(bytes, start, end); at >= 0; at = from.find(bytes, at + from.length, end))
      size += to.length - from.length;
    checkLength(size);
  }
  results.begin(size);
  for (let at = from.find(bytes, start, end); at >= 0; at = from.find(bytes, (start = at + from.length), end)) {
    results.append(bytes, start, at);
    results.append(to, 0, to.length);
  }
  results.append(bytes, start, end);
}

export const inlineReplace: Inline = ([text, from, { constant: to }], emit) => {
  const needle = needleOf(from);
  if (text.form !== 'bytes' || needle === undefined || typeof to !== 'string') return undefined;
  return building(replace, [text], [needle, encodeUtf8(to)], emit);
};

/** Undefined unless the operand is constant and not empty. */
export function needleOf({ constant }: Operand): Needle | undefined {
  return typeof constant === 'string' && constant !== '' ? new Needle(encodeUtf8(constant)) : undefined;
}
