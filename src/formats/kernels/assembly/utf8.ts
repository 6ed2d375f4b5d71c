import { BAD_UTF8 } from '../abi';
import { ascii, byteAt, fail, vectorAt } from './input';

/** Reports the first ill-formed sequence that starts before `end`. */
export function checkUtf8(end: i32): void {
  let at = 0;
  while (at < end && !ascii) {
    const any = v128.or(v128.or(vectorAt(at), vectorAt(at + 16)), v128.or(vectorAt(at + 32), vectorAt(at + 48)));
    if (i8x16.bitmask(any) === 0) {
      at += 64;
      continue;
    }
    for (const blockEnd = min(at + 64, end); at < blockEnd;) {
      if (byteAt(at) < 0x80) {
        at += ctz(i8x16.bitmask(vectorAt(at)) | 0x10000);
        continue;
      }
      const size = inline.always(sequenceSize(at));
      if (size === 0) {
        fail(BAD_UTF8, at);
        return;
      }
      at += size;
    }
  }
}

/** Of the sequence of several bytes at `at`; 0 if it is cut, overlong, a surrogate or beyond U+10FFFF. */
function sequenceSize(at: i32): i32 {
  const lead = byteAt(at);
  const second = byteAt(at + 1);
  if (lead < 0xc2 || lead > 0xf4 || !continues(second)) return 0;
  if (lead < 0xe0) return 2;
  if (!continues(byteAt(at + 2))) return 0;
  if (lead < 0xf0) return (lead === 0xe0 && second < 0xa0) || (lead === 0xed && second > 0x9f) ? 0 : 3;
  if (!continues(byteAt(at + 3))) return 0;
  return (lead === 0xf0 && second < 0x90) || (lead === 0xf4 && second > 0x8f) ? 0 : 4;
}

function continues(byte: i32): bool {
  return (byte & 0xc0) === 0x80;
}
