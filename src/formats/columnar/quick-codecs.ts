/** Snappy, Zstandard and LZ4, which run on the kernels. */
import { wordsOf } from '../../data/words.ts';
import { bytesAt, load, type Kernels } from '../kernels/kernels.ts';
import { check } from './damage.ts';

/** The exports of assembly/blocks.ts and assembly/zstd.ts, where each is described. */
interface BlockKernels {
  beginOutput(size: number): number;
  decodeSnappy(): number;
  encodeSnappy(): number;
  decodeLz4(start: number, stop: number, done: number): number;
  decodeZstd(): number;
  crc32(): number;
}

function loaded(input: Uint8Array): BlockKernels {
  return load(input, false) as Kernels & BlockKernels;
}

/** Gives exactly `size` bytes, which the caller must copy before any kernel runs again. */
export type Decompressor = (input: Uint8Array, size: number) => Uint8Array;

export const WRONG_SIZE = 'compressed data does not give the size that it declares';

/** `decode` gives the size of what it wrote at `output`. */
function onKernels(decode: (wasm: BlockKernels, input: Uint8Array, output: Uint8Array) => number): Decompressor {
  return (input, size) => {
    const wasm = loaded(input);
    const output = bytesAt(wasm.beginOutput(size), size);
    check(decode(wasm, input, output) === size, WRONG_SIZE);
    return output;
  };
}

/** Hadoop puts each block behind its two sizes. Other writers gave the same codec's name to a bare block. */
function hadoopLz4(wasm: BlockKernels, input: Uint8Array): number {
  const view = wordsOf(input);
  let [at, done] = [0, 0];
  while (at + 8 <= input.length) {
    const [total, end] = [done + view.getUint32(at), at + 8 + view.getUint32(at + 4)];
    if (end > input.length || wasm.decodeLz4(at + 8, end, done) !== total) break;
    [at, done] = [end, total];
  }
  return at === input.length ? done : wasm.decodeLz4(0, input.length, 0);
}

const LZ4_MAGIC = 0x184d2204;
const [HAS_DICTIONARY, HAS_SIZE, HAS_BLOCK_CHECKSUMS] = [0x01, 0x08, 0x10];

function framedLz4(wasm: BlockKernels, input: Uint8Array, output: Uint8Array): number {
  const view = wordsOf(input);
  const flags = input[4];
  check(view.getUint32(0, true) === LZ4_MAGIC && (flags & HAS_DICTIONARY) === 0, 'a buffer is not an LZ4 frame');
  let done = 0;
  for (let at = flags & HAS_SIZE ? 15 : 7; done >= 0;) {
    const header = view.getInt32(at, true);
    if (header === 0) break;
    const [start, end] = [at + 4, at + 4 + (header & 0x7fffffff)];
    if (end > input.length) return -1;
    // The top bit marks a block that is stored as it is.
    if (header < 0) output.set(input.subarray(start, end), done);
    done = header < 0 ? done + end - start : wasm.decodeLz4(start, end, done);
    at = end + (flags & HAS_BLOCK_CHECKSUMS ? 4 : 0);
  }
  return done;
}

export const QUICK = new Map<string, Decompressor>([
  ['UNCOMPRESSED', (input) => input],
  ['SNAPPY', onKernels((wasm) => wasm.decodeSnappy())],
  ['ZSTD', onKernels((wasm) => wasm.decodeZstd())],
  ['LZ4_RAW', onKernels((wasm, input) => wasm.decodeLz4(0, input.length, 0))],
  ['LZ4', onKernels(hadoopLz4)],
  ['LZ4_FRAME', onKernels(framedLz4)],
]);

/** The result must be copied before any kernel runs again. */
export function compressSnappy(input: Uint8Array): Uint8Array {
  const wasm = loaded(input);
  const output = wasm.beginOutput(32 + Math.ceil((input.length * 7) / 6));
  return bytesAt(output, wasm.encodeSnappy());
}

/** Signed, as Thrift holds it. */
export function crc32(input: Uint8Array): number {
  return loaded(input).crc32();
}
