/** What stands between a stream's bytes and UTF-8. */
import { EddylineError, SqlState } from '../data/errors.ts';
import { encodeUtf8 } from '../data/utf8.ts';
import type { Host } from '../host/host.ts';

export function isGzip(head: ArrayLike<number>): boolean {
  return head[0] === 0x1f && head[1] === 0x8b;
}

/** Inflates the stream if it begins as gzip does. */
export async function* inflated(stream: AsyncIterable<Uint8Array>, host: Host): AsyncGenerator<Uint8Array> {
  const chunks = stream[Symbol.asyncIterator]();
  const peeked: Uint8Array[] = [];
  const head: number[] = [];
  while (head.length < 2) {
    const next = await chunks.next();
    if (next.done === true) return yield* peeked;
    peeked.push(next.value);
    head.push(...next.value.subarray(0, 2));
  }
  async function* whole(): AsyncGenerator<Uint8Array> {
    yield* peeked;
    yield* { [Symbol.asyncIterator]: () => chunks };
  }
  yield* isGzip(head) ? host.gunzip(whole()) : whole();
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
