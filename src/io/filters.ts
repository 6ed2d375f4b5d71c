/** What stands between a stream's bytes and UTF-8. */
import { EddylineError, SqlState, unsupported } from '../data/errors.ts';
import { encodeUtf8 } from '../data/utf8.ts';
import type { Compression, Host, HttpResponse } from '../host/host.ts';

export function isGzip(head: ArrayLike<number>): boolean {
  return head[0] === 0x1f && head[1] === 0x8b;
}

function hasZlibHeader(head: ArrayLike<number>): boolean {
  return (head[0] & 0x0f) === 8 && (head[0] * 256 + head[1]) % 31 === 0;
}

/** Tells from a stream's first two bytes how it is compressed, if at all. */
type Recognizer = (head: ArrayLike<number>) => Compression | undefined;

const gzipIfSo: Recognizer = (head) => (isGzip(head) ? 'gzip' : undefined);

/** Servers say gzip of what is not, and deflate of two formats. */
const CODINGS = new Map<string, Recognizer>([
  ['gzip', gzipIfSo],
  ['x-gzip', gzipIfSo],
  ['deflate', (head) => (hasZlibHeader(head) ? 'deflate' : 'deflate-raw')],
  ['br', () => 'brotli'],
]);
const UNSUPPORTED_CODINGS = new Set(['zstd', 'compress']);

/** In the order in which they were applied. Other words, such as `identity` or a misplaced `utf-8`, mean nothing. */
export function codingsOf(headers: HttpResponse['headers']): string[] {
  const words = headers['content-encoding']?.toLowerCase().split(/\s*,\s*/) ?? [];
  return words.filter((word) => CODINGS.has(word) || UNSUPPORTED_CODINGS.has(word));
}

export function contentDecoded(
  body: AsyncIterable<Uint8Array>,
  headers: HttpResponse['headers'],
  host: Host,
): AsyncIterable<Uint8Array> {
  return codingsOf(headers).reduceRight((stream, coding) => {
    const refuse = (): never => {
      throw unsupported(`Content-Encoding ${coding}`);
    };
    return inflated(stream, host, CODINGS.get(coding) ?? refuse);
  }, body);
}

/** Inflates the stream if it begins as gzip does, or as `recognize` says. */
export async function* inflated(
  stream: AsyncIterable<Uint8Array>,
  host: Host,
  recognize = gzipIfSo,
): AsyncGenerator<Uint8Array> {
  const chunks = stream[Symbol.asyncIterator]();
  const peeked: Uint8Array[] = [];
  const head: number[] = [];
  while (head.length < 2) {
    const next = await chunks.next();
    if (next.done === true) break;
    peeked.push(next.value);
    head.push(...next.value.subarray(0, 2));
  }
  if (head.length === 0) return;
  async function* whole(): AsyncGenerator<Uint8Array> {
    yield* peeked;
    yield* { [Symbol.asyncIterator]: () => chunks };
  }
  try {
    const format = recognize(head);
    yield* format === undefined ? whole() : host.decompress(format, whole());
  } finally {
    void chunks.return?.();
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
