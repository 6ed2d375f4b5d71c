/** Text as UTF-8 bytes. Byte order is code point order, which is how Eddyline sorts text. */

const encoder = new TextEncoder();
const decoder = new TextDecoder('utf-8', { ignoreBOM: true });

export function encodeUtf8(text: string): Uint8Array {
  return encoder.encode(text);
}

/** Writes `text` at `offset`, where there must be room for three bytes a UTF-16 unit, and returns the end. */
export function encodeUtf8Into(text: string, bytes: Uint8Array, offset: number): number {
  // A call into the encoder costs more than copying short ASCII by hand.
  let i = 0;
  if (text.length <= 64)
    for (; i < text.length && text.charCodeAt(i) < 0x80; i++) bytes[offset + i] = text.charCodeAt(i);
  return offset + (i === text.length ? i : encoder.encodeInto(text, bytes.subarray(offset)).written);
}

export function decodeUtf8(bytes: Uint8Array, start = 0, end = bytes.length): string {
  return decoder.decode(bytes.subarray(start, end));
}

export function equalBytes(
  a: Uint8Array,
  aStart: number,
  aEnd: number,
  b: Uint8Array,
  bStart: number,
  bEnd: number,
): boolean {
  const length = aEnd - aStart;
  if (length !== bEnd - bStart) return false;
  for (let i = 0; i < length; i++) if (a[aStart + i] !== b[bStart + i]) return false;
  return true;
}

export function compareBytes(
  a: Uint8Array,
  aStart: number,
  aEnd: number,
  b: Uint8Array,
  bStart: number,
  bEnd: number,
): number {
  const length = Math.min(aEnd - aStart, bEnd - bStart);
  for (let i = 0; i < length; i++) {
    const order = a[aStart + i] - b[bStart + i];
    if (order !== 0) return order;
  }
  return aEnd - aStart - (bEnd - bStart);
}

/** Copies a span and returns the end of the copy. Short spans go by hand, since a subarray costs more. */
export function copyBytes(from: Uint8Array, start: number, end: number, to: Uint8Array, offset: number): number {
  if (end - start > 64) to.set(from.subarray(start, end), offset);
  else for (let i = start, j = offset; i < end; i++, j++) to[j] = from[i];
  return offset + end - start;
}

/** By code point. JavaScript's `<` goes by UTF-16 unit, which puts U+FF5A after U+1F332. */
export function compareStrings(a: string, b: string): number {
  const length = Math.min(a.length, b.length);
  for (let i = 0; i < length; i++) {
    if (a.charCodeAt(i) !== b.charCodeAt(i)) return (a.codePointAt(i) ?? 0) - (b.codePointAt(i) ?? 0);
  }
  return a.length - b.length;
}
