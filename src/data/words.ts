/** Spans of bytes, four at a time. In V8 a step of a loop costs the same whether it moves a byte or a word. */

/** Beyond this, making two views for a native copy costs less than the loop. */
const LONG_SPAN = 160;

export function wordsOf(bytes: Uint8Array): DataView {
  return new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
}

// In both of these, a span's last word may overlap the one before, which saves a loop over the odd bytes.

export function copyWords(from: DataView, start: number, length: number, to: DataView, offset: number): void {
  if (length < 4) {
    for (let i = 0; i < length; i++) to.setUint8(offset + i, from.getUint8(start + i));
  } else if (length < LONG_SPAN) {
    for (let i = 0; i < length - 4; i += 4) to.setInt32(offset + i, from.getInt32(start + i, true), true);
    to.setInt32(offset + length - 4, from.getInt32(start + length - 4, true), true);
  } else {
    new Uint8Array(to.buffer, to.byteOffset + offset).set(new Uint8Array(from.buffer, from.byteOffset + start, length));
  }
}

export function equalWords(a: DataView, aStart: number, b: DataView, bStart: number, length: number): boolean {
  if (length < 4) {
    for (let i = 0; i < length; i++) if (a.getUint8(aStart + i) !== b.getUint8(bStart + i)) return false;
    return true;
  }
  for (let i = 0; i < length - 4; i += 4)
    if (a.getInt32(aStart + i, true) !== b.getInt32(bStart + i, true)) return false;
  return a.getInt32(aStart + length - 4, true) === b.getInt32(bStart + length - 4, true);
}
