/** Finding text in UTF-8. No character's bytes occur inside another's, so a match of bytes is a true one. */
import { encodeUtf8, equalBytes } from './utf8.ts';

const MAX_SHIFT = 255;

/** Bytes to be found, by Horspool's method: the text's byte under the needle's last says how far it may move on. */
export class Needle {
  readonly length: number;
  readonly #bytes: Uint8Array;
  readonly #shifts = new Uint8Array(256);

  /** There must be at least one byte. */
  constructor(bytes: Uint8Array) {
    this.length = bytes.length;
    this.#bytes = bytes;
    this.#shifts.fill(Math.min(bytes.length, MAX_SHIFT));
    for (let i = 0; i < bytes.length - 1; i++) this.#shifts[bytes[i]] = Math.min(bytes.length - 1 - i, MAX_SHIFT);
  }

  /** Where it first starts in a span, or -1. */
  find(text: Uint8Array, start: number, end: number): number {
    const bytes = this.#bytes;
    const shifts = this.#shifts;
    const last = this.length - 1;
    const first = bytes[0];
    const final = bytes[last];
    for (let at = start; at + last < end;) {
      const byte = text[at + last];
      // Two tests in one branch, which is then seldom taken and so well predicted.
      if (((byte ^ final) | (text[at] ^ first)) === 0 && equalBytes(bytes, 0, last, text, at, at + last)) return at;
      at += shifts[byte];
    }
    return -1;
  }
}

/** A fixed set of texts, which is asked about spans. */
export class TextSet {
  /** By hash, with linear probing. At least half are empty. */
  readonly #slots: (Uint8Array | undefined)[];
  readonly #longest: number = 0;

  constructor(texts: readonly string[]) {
    this.#slots = Array.from({ length: 4 << (32 - Math.clz32(texts.length)) });
    for (const member of texts.map(encodeUtf8)) {
      this.#slots[this.#slotOf(member, 0, member.length)] = member;
      this.#longest = Math.max(this.#longest, member.length);
    }
  }

  has(bytes: Uint8Array, start: number, end: number): boolean {
    return end - start <= this.#longest && this.#slots[this.#slotOf(bytes, start, end)] !== undefined;
  }

  /** The slot that holds a span, or else the one that would. The hash is FNV-1a. */
  #slotOf(bytes: Uint8Array, start: number, end: number): number {
    let hash = 0x811c9dc5 | 0;
    for (let i = start; i < end; i++) hash = Math.imul(hash ^ bytes[i], 0x01000193);
    const mask = this.#slots.length - 1;
    for (let slot = (hash ^ (hash >>> 16)) & mask; ; slot = (slot + 1) & mask) {
      const member = this.#slots[slot];
      if (member === undefined || equalBytes(member, 0, member.length, bytes, start, end)) return slot;
    }
  }
}
