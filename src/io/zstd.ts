/** Zstandard, on the reference decoder compiled to WebAssembly. */
import { ZSTDDecoder } from 'zstddec/stream';
import { EddylineError, SqlState } from '../data/errors.ts';

interface Library {
  readonly memory: WebAssembly.Memory;
  malloc(size: number): number;
  free(pointer: number): void;
  ZSTD_createDCtx(): number;
  ZSTD_freeDCtx(context: number): void;
  /** Gives 0 between frames, more within one, and an error's code negated. */
  ZSTD_decompressStream(context: number, output: number, input: number): number;
}

const BUFFER_BYTES = 128 << 10;
/** ZSTD_inBuffer and ZSTD_outBuffer are each three words: a pointer, a size and a position. */
const STRUCT_BYTES = 12;
const WINDOW_TOO_LARGE = -16;

let library: Library;

/** The package's own loop cannot wait for input and overlooks errors, so the C functions are called directly. */
class Loader extends ZSTDDecoder {
  override _init(result: WebAssembly.WebAssemblyInstantiatedSource): void {
    super._init(result);
    library = result.instance.exports as unknown as Library;
  }
}

/** There may be several frames. Fails if the data is damaged or cut short. */
export async function* unzstd(compressed: AsyncIterable<Uint8Array>): AsyncGenerator<Uint8Array> {
  await new Loader().init();
  const context = library.ZSTD_createDCtx();
  const input = library.malloc(2 * (STRUCT_BYTES + BUFFER_BYTES));
  const [output, from] = [input + STRUCT_BYTES, input + 2 * STRUCT_BYTES];
  const to = from + BUFFER_BYTES;
  // Views are made afresh, since the memory may grow.
  const words = (struct: number): Uint32Array => new Uint32Array(library.memory.buffer, struct, 3);
  let status = 0;
  try {
    for await (const chunk of compressed) {
      for (let start = 0; start < chunk.length; start += BUFFER_BYTES) {
        const piece = chunk.subarray(start, start + BUFFER_BYTES);
        new Uint8Array(library.memory.buffer).set(piece, from);
        words(input).set([from, piece.length, 0]);
        for (let full = false; full || words(input)[2] < piece.length;) {
          words(output).set([to, BUFFER_BYTES, 0]);
          status = library.ZSTD_decompressStream(context, output, input);
          if (status < 0) throw failure(status);
          const size = words(output)[2];
          full = size === BUFFER_BYTES && status > 0;
          if (size > 0) yield new Uint8Array(library.memory.buffer, to, size).slice();
        }
      }
    }
    if (status > 0) throw failure(status);
  } finally {
    library.ZSTD_freeDCtx(context);
    library.free(input);
  }
}

function failure(status: number): EddylineError {
  if (status === WINDOW_TOO_LARGE) {
    return new EddylineError(SqlState.limitExceeded, 'the zstd data needs a window of more than 128 MB', {
      hint: "Decompress it first with zstd -d --long=31, or pipe that into FROM 'stdin'.",
    });
  }
  const detail = status > 0 ? 'unexpected end of file' : `error ${-status}`;
  return new EddylineError(SqlState.badFileFormat, `damaged or incomplete zstd data (${detail})`);
}
