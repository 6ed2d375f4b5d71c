import { CR, LF } from '../abi';
import { byteAt, repeated, vectorAt } from './input';

/** The most vectors whose matches a lane of bytes can count. */
const RUN = 255 * 16;

/** The line breaks (LF, CRLF or CR) that end before `end`. */
export function countLines(end: i32): i32 {
  const lf = repeated(LF);
  const cr = repeated(CR);
  let lines = 0;
  let at = 0;
  while (at + 16 <= end) {
    let counts = i8x16.splat(0);
    for (const runEnd = min(at + RUN, end - 15); at < runEnd; at += 16) {
      const bytes = vectorAt(at);
      const loneCr = v128.andnot(i8x16.eq(bytes, cr), i8x16.eq(vectorAt(at + 1), lf));
      counts = i8x16.sub(counts, v128.or(i8x16.eq(bytes, lf), loneCr));
    }
    const sums = i32x4.extadd_pairwise_i16x8_u(i16x8.extadd_pairwise_i8x16_u(counts));
    lines += i32x4.extract_lane(sums, 0) + i32x4.extract_lane(sums, 1);
    lines += i32x4.extract_lane(sums, 2) + i32x4.extract_lane(sums, 3);
  }
  for (; at < end; at++) lines += i32(endsLine(at));
  return lines;
}

export function endsLine(at: i32): bool {
  return byteAt(at) === LF || (byteAt(at) === CR && byteAt(at + 1) !== LF);
}
