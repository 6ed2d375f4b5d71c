/** What stands between a stream's bytes and UTF-8. */
import { EddylineError, SqlState, unsupported } from '../data/errors.ts';
import { encodeUtf8 } from '../data/utf8.ts';
import type { Compression, Host, HttpResponse } from '../host/host.ts';

/** Text seldom shrinks to a fiftieth. Data that passes both of these was made to fill the disk. */
const MAX_RATIO = 500;
const FREELY_INFLATED_BYTES = 512 << 20;

/** The last three are known only to be refused by name. */
type Packing = Compression | 'zstd' | 'bzip2' | 'xz' | 'compress';

export const MAGIC_BYTES = 10;

const MAGIC: readonly (readonly [Packing, RegExp])[] = [
  ['gzip', /^1f8b/],
  // The second is a skippable frame, with which pzstd begins.
  ['zstd', /^(?:28b52ffd|5.2a4d18)/],
  ['bzip2', /^425a683.314159265359/],
  ['xz', /^fd377a585a00/],
];

export function packingOf(head: readonly number[] | Uint8Array): Packing | undefined {
  const hex = Array.from(head.slice(0, MAGIC_BYTES), (byte) => byte.toString(16).padStart(2, '0')).join('');
  return MAGIC.find(([, magic]) => magic.test(hex))?.[0];
}

function hasZlibHeader(head: ArrayLike<number>): boolean {
  return (head[0] & 0x0f) === 8 && (head[0] * 256 + head[1]) % 31 === 0;
}

/** Tells from a stream's first bytes how it is compressed, if at all. */
type Recognizer = (head: readonly number[]) => Packing | undefined;

/** Servers say gzip of what is not, and deflate of two formats. */
const CODINGS = new Map<string, Recognizer>([
  ['gzip', packingOf],
  ['x-gzip', packingOf],
  ['deflate', (head) => (hasZlibHeader(head) ? 'deflate' : 'deflate-raw')],
  ['br', () => 'brotli'],
  ['zstd', packingOf],
  ['compress', () => 'compress'],
]);

/** In the order in which they were applied. Other words, such as `identity` or a misplaced `utf-8`, mean nothing. */
export function codingsOf(headers: HttpResponse['headers']): string[] {
  const words = headers['content-encoding']?.toLowerCase().split(/\s*,\s*/) ?? [];
  return words.filter((word) => CODINGS.has(word));
}

export function contentDecoded(
  body: AsyncIterable<Uint8Array>,
  headers: HttpResponse['headers'],
  host: Host,
): AsyncIterable<Uint8Array> {
  return codingsOf(headers).reduceRight((stream, coding) => inflated(stream, host, CODINGS.get(coding)), body);
}

/** Inflates the stream if it begins as gzip or zstd does, or as `recognize` says. */
export async function* inflated(
  stream: AsyncIterable<Uint8Array>,
  host: Host,
  recognize: Recognizer = packingOf,
): AsyncGenerator<Uint8Array> {
  const chunks = stream[Symbol.asyncIterator]();
  const peeked: Uint8Array[] = [];
  const head: number[] = [];
  // No magic number holds a line break, so a slow source's short first line is not held up.
  while (head.length < 2 || (head.length < MAGIC_BYTES && !head.includes(0x0a))) {
    const next = await chunks.next();
    if (next.done === true) break;
    peeked.push(next.value);
    head.push(...next.value.subarray(0, MAGIC_BYTES));
  }
  if (head.length === 0) return;
  async function* whole(): AsyncGenerator<Uint8Array> {
    yield* peeked;
    yield* { [Symbol.asyncIterator]: () => chunks };
  }
  try {
    const format = recognize(head);
    yield* format === undefined ? whole() : unpacked(format, whole(), host);
  } finally {
    void chunks.return?.();
  }
}

async function* unpacked(packing: Packing, packed: AsyncIterable<Uint8Array>, host: Host): AsyncGenerator<Uint8Array> {
  if (packing === 'bzip2' || packing === 'xz' || packing === 'compress')
    throw unsupported(packing, undefined, "Use gzip or zstd, or decompress it into a pipe and read FROM 'stdin'.");
  let [taken, given] = [0, 0];
  async function* counted(): AsyncGenerator<Uint8Array> {
    for await (const chunk of packed) {
      taken += chunk.length;
      yield chunk;
    }
  }
  const chunks =
    packing === 'zstd' ? (await import('./zstd.ts')).unzstd(counted()) : host.decompress(packing, counted());
  for await (const chunk of chunks) {
    if ((given += chunk.length) > Math.max(FREELY_INFLATED_BYTES, MAX_RATIO * taken)) {
      const message = `the ${packing} data inflates to over ${FREELY_INFLATED_BYTES >> 20} MB, and over ${MAX_RATIO} times its size`;
      throw new EddylineError(SqlState.limitExceeded, message, {
        hint: 'If that is as it should be, decompress it first.',
      });
    }
    yield chunk;
  }
}

export function joined(chunks: readonly Uint8Array[]): Uint8Array {
  const bytes = new Uint8Array(chunks.reduce((size, chunk) => size + chunk.length, 0));
  let offset = 0;
  for (const chunk of chunks) {
    bytes.set(chunk, offset);
    offset += chunk.length;
  }
  return bytes;
}

/** A strict decoder for the encoding, or undefined for UTF-8, which the formats check for themselves. */
export function decoderFor(encoding: string | undefined): TextDecoder | undefined {
  if (encoding === undefined) return undefined;
  try {
    const decoder = new TextDecoder(encoding, { fatal: true });
    return decoder.encoding === 'utf-8' ? undefined : decoder;
  } catch {
    throw new EddylineError(SqlState.invalidParameterValue, `unknown encoding "${encoding}"`, {
      hint: "Use a name such as 'latin1', 'windows-1251', 'utf-16le' or 'shift_jis'.",
    });
  }
}

/** A decoder does not say where it failed, so it is fed this much at a time. */
const PIECE_BYTES = 16 << 10;

export async function* transcoded(stream: AsyncIterable<Uint8Array>, decoder: TextDecoder): AsyncGenerator<Uint8Array> {
  let offset = 0;
  const convert = (piece: Uint8Array, more: boolean): Uint8Array => {
    try {
      return encodeUtf8(decoder.decode(piece, { stream: more }));
    } catch {
      const place = more ? `here or below, between bytes ${offset} and ${offset + piece.length}` : 'at the very end';
      throw new EddylineError(SqlState.invalidEncoding, `invalid ${decoder.encoding} ${place}`, {
        hint: 'Check the encoding option.',
      });
    }
  };
  for await (const chunk of stream) {
    for (let start = 0; start < chunk.length; start += PIECE_BYTES) {
      const piece = chunk.subarray(start, start + PIECE_BYTES);
      yield convert(piece, true);
      offset += piece.length;
    }
  }
  yield convert(new Uint8Array(), false);
}
