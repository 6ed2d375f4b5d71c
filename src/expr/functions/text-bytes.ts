/** The inline routes of the functions that build text. They work from UTF-8 to UTF-8, with no string between. */
import { Needle } from '../../data/byte-search.ts';
import { newBytes } from '../../data/scratch.ts';
import { decodeUtf8, encodeUtf8 } from '../../data/utf8.ts';
import { copyWords, wordsOf } from '../../data/words.ts';
import {
  allBytes,
  anyNull,
  span,
  wordsFor,
  type BytesForm,
  type Emitter,
  type Inline,
  type Operand,
} from '../operand.ts';
import { checkLength } from './support.ts';

const BYTES_PER_ROW = 32;

/** Where one call in an expression puts its results for a batch. None is overwritten, since equal spans pass for equal text. */
class Results {
  readonly #blockBytes: number;
  #words: DataView;
  bytes: Uint8Array;
  /** The latest result's span. */
  start = 0;
  end = 0;

  constructor(rows: number) {
    this.#blockBytes = rows * BYTES_PER_ROW;
    this.bytes = newBytes(this.#blockBytes);
    this.#words = wordsOf(this.bytes);
  }

  /** Makes room for the next result. */
  begin(size: number): void {
    if (this.end + size > this.bytes.length) {
      this.bytes = newBytes(Math.max(size, this.#blockBytes));
      this.#words = wordsOf(this.bytes);
      this.end = 0;
    }
    this.start = this.end;
  }

  append(words: DataView, start: number, end: number): void {
    copyWords(words, start, end - start, this.#words, this.end);
    this.end += end - start;
  }
}

/**
 * Calls `build` with the Results and `args`, unless the spans of `texts` are those of the row before, since
 * a join may repeat a long text for every row.
 */
function building(
  build: (results: Results, ...args: never[]) => void,
  texts: readonly (Operand & BytesForm)[],
  args: readonly string[],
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
  // The flag is cleared first, since the call may throw and the loop go on.
  const built = emit.variable('false');
  emit.statement(`if (!${anyNull(texts)} && (${changed.join(' | ')} || !${built})) { // ${build.name}
    ${built} = false; ${emit.pass(build)}(${results}, ${args.join(', ')}); ${built} = true; }`);
  const [bytes, start, end] = ['bytes', 'start', 'end'].map((field) => emit.let(`${results}.${field}`));
  return { form: 'bytes', bytes, start, end };
}

function concatenate(
  results: Results,
  a: DataView,
  aStart: number,
  aEnd: number,
  b: DataView,
  bStart: number,
  bEnd: number,
): void {
  const size = aEnd - aStart + (bEnd - bStart);
  checkLength(size);
  results.begin(size);
  results.append(a, aStart, aEnd);
  results.append(b, bStart, bEnd);
}

export const inlineConcatenate: Inline = (args, emit) => {
  if (!allBytes(args)) return undefined;
  const spans = args.map((text) => span({ ...text, bytes: wordsFor(text, emit) }));
  return building(concatenate, args, spans, emit);
};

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
    results.append(wordsOf(converted), 0, converted.length);
  }
}

/** `convert` must keep ASCII within ASCII, character for character. */
export function inlineCase(convert: (text: string) => string): Inline {
  return (args, emit) => {
    if (!allBytes(args)) return undefined;
    const ascii = encodeUtf8(convert(String.fromCharCode(...Array(0x80).keys())));
    return building(changeCase, args, [span(args[0]), emit.pass(ascii), emit.pass(convert)], emit);
  };
}

function replace(
  results: Results,
  bytes: Uint8Array,
  start: number,
  end: number,
  words: DataView,
  from: Needle,
  to: DataView,
): void {
  let size = end - start;
  if (to.byteLength > from.length) {
    for (let at = from.find(bytes, start, end); at >= 0; at = from.find(bytes, at + from.length, end))
      size += to.byteLength - from.length;
    checkLength(size);
  }
  results.begin(size);
  for (let at = from.find(bytes, start, end); at >= 0; at = from.find(bytes, (start = at + from.length), end)) {
    results.append(words, start, at);
    results.append(to, 0, to.byteLength);
  }
  results.append(words, start, end);
}

export const inlineReplace: Inline = ([text, from, { constant: to }], emit) => {
  const needle = needleOf(from);
  if (text.form !== 'bytes' || needle === undefined || typeof to !== 'string') return undefined;
  const args = [span(text), wordsFor(text, emit), emit.pass(needle), emit.pass(wordsOf(encodeUtf8(to)))];
  return building(replace, [text], args, emit);
};

/** Undefined unless the operand is constant and not empty. */
export function needleOf({ constant }: Operand): Needle | undefined {
  return typeof constant === 'string' && constant !== '' ? new Needle(encodeUtf8(constant)) : undefined;
}
