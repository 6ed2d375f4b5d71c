/** The codecs that come from a library. Each is given its output, so that it cannot inflate past the declared size. */
import { decompressBrotli, decompressGzip } from 'hyparquet-compressors';
import { wordsOf } from '../../data/words.ts';
import { check } from './damage.ts';
import { crc32, type Decompressor } from './quick-codecs.ts';

/** The library skips the trailer, which holds the checksum and the size of the last member. */
function gunzip(input: Uint8Array, size: number): Uint8Array {
  const output = decompressGzip(input, size);
  const trailer = wordsOf(input.subarray(-8));
  const last = output.subarray(size - trailer.getUint32(4, true));
  check(crc32(last) === trailer.getInt32(0, true), 'compressed data does not match its checksum');
  return output;
}

export const DENSE = new Map<string, Decompressor>([
  ['GZIP', gunzip],
  ['BROTLI', decompressBrotli],
]);
