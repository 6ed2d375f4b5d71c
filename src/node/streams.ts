/** Node's streams as the engine's: async iterables of bytes. */
import { constants, createReadStream, openSync } from 'node:fs';
import type { Readable } from 'node:stream';
import { EddylineError, messageOf, SqlState } from '../data/errors.ts';
import type { Compression } from '../host/host.ts';

let stdinTaken = false;

export function stdin(): AsyncIterable<Uint8Array> {
  if (stdinTaken) {
    throw new EddylineError(SqlState.ioError, 'standard input has already been read', {
      hint: "To use it again, keep it first: CREATE TABLE input AS SELECT * FROM 'stdin'.",
    });
  }
  stdinTaken = true;
  return chunksOf(Promise.resolve(process.stdin));
}

/** Polled like a socket: a blocking open or read would hold the process for as long as the writer stayed silent. */
export function pipeStream(path: string): AsyncIterable<Uint8Array> {
  const fd = openSync(path, constants.O_RDONLY | constants.O_NONBLOCK);
  return chunksOf(import('node:net').then(({ Socket }) => new Socket({ fd, readable: true, writable: false })));
}

export function deviceStream(path: string): AsyncIterable<Uint8Array> {
  return chunksOf(Promise.resolve(createReadStream(path, { fd: openSync(path, 'r') })));
}

export async function* decompress(
  format: Compression,
  compressed: AsyncIterable<Uint8Array>,
): AsyncIterable<Uint8Array> {
  const [zlib, { pipeline }] = await Promise.all([import('node:zlib'), import('node:stream')]);
  const create = {
    gzip: zlib.createGunzip,
    deflate: zlib.createInflate,
    'deflate-raw': zlib.createInflateRaw,
    brotli: zlib.createBrotliDecompress,
  }[format];
  const damaged = (why: string): EddylineError =>
    new EddylineError(SqlState.badFileFormat, `damaged or incomplete ${format} data (${why})`);
  const inflater = create({ chunkSize: 256 << 10 });
  /** How many bytes have come, and how many up to the last that is not zero. */
  let [taken, filled] = [0, 0];
  const chunks = (async function* (): AsyncGenerator<Uint8Array> {
    for await (const chunk of compressed) {
      const end = chunk.findLastIndex((byte) => byte !== 0) + 1;
      if (end > 0) filled = taken + end;
      taken += chunk.length;
      yield chunk;
    }
  })();
  try {
    // The pipeline's errors also come out of its last stream. It is not given the means to close the chunks.
    yield* pipeline({ [Symbol.asyncIterator]: () => ({ next: () => chunks.next() }) }, inflater, () => {});
    if (format !== 'gzip') return;
    // zlib takes a zero after a member for padding, and drops whatever follows. A crash leaves such holes in logs.
    const used = inflater.bytesWritten;
    for await (const _ of chunks) if (filled > used) break;
    if (filled > used) throw damaged('more follows a run of zeros');
  } catch (error) {
    if (error instanceof EddylineError || (error as NodeJS.ErrnoException).errno === undefined) throw error;
    throw damaged(messageOf(error));
  } finally {
    chunks.return(undefined).catch(() => {});
  }
}

/** A stream's own iterator is a generator, whose `return` would queue behind a read that may never end. */
function chunksOf(opening: Promise<Readable>): AsyncIterable<Uint8Array> {
  const chunks = opening.then((stream) => stream[Symbol.asyncIterator]() as AsyncIterator<Uint8Array>);
  return {
    [Symbol.asyncIterator]: () => ({
      next: async () => (await chunks).next(),
      async return() {
        (await opening).destroy();
        return { done: true, value: undefined };
      },
    }),
  };
}
