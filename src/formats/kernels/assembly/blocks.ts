/** The quick block codecs of Parquet and Arrow, and the checksum of a page. Each works on the input as a whole. */
import { INPUT } from '../abi';
import { allocate, length } from './input';

/** Copies go in whole vectors, and may overshoot by this much. */
export const SLACK = 32;
const HASH_BITS = 14;
/** Snappy's offsets take two bytes. */
const WINDOW = 0xffff;

export let output: i32 = 0;
export let outputEnd: i32 = 0;

/** Makes room for the result, and gives its address. */
export function beginOutput(size: i32): i32 {
  output = i32(allocate(size + SLACK));
  outputEnd = output + size;
  return output;
}

export function copyLiteral(to: i32, from: i32, size: i32): void {
  if (size <= 16) v128.store(to, v128.load(from));
  else memory.copy(to, from, size);
}

/** The source may overlap what is being written, and then repeats. */
export function copyMatch(to: i32, offset: i32, size: i32): void {
  const end = to + size;
  if (offset >= 16) for (; to < end; to += 16) v128.store(to, v128.load(to - offset));
  else if (offset >= 8) for (; to < end; to += 8) store<u64>(to, load<u64>(to - offset));
  else if (offset >= 4) for (; to < end; to += 4) store<u32>(to, load<u32>(to - offset));
  else for (; to < end; to++) store<u8>(to, load<u8>(to - offset));
}

// What a Snappy tag says of a short element: its size, which of the next two bytes make its offset, and what to add to
// that. A literal is given its size for an offset. An element that is not short has a size that nothing has room for.
const SIZE = 0;
const OFFSET_MASK = 4;
const OFFSET_BASE = 8;
const ELEMENTS = memory.data(256 * 16, 16);
for (let tag = 0; tag < 256; tag++) {
  const kind = tag & 3;
  const size = kind === 1 ? ((tag >> 2) & 7) + 4 : (tag >> 2) + 1;
  const element = ELEMENTS + tag * 16;
  store<i32>(element, size <= 16 && kind < 3 ? size : i32.MAX_VALUE, SIZE);
  store<i32>(element, (1 << (8 * kind)) - 1, OFFSET_MASK);
  store<i32>(element, kind === 0 ? size : kind === 1 ? (tag >> 5) << 8 : 0, OFFSET_BASE);
}

/** Gives the size of the result, or -1 if the input is damaged or the result does not fit. */
export function decodeSnappy(): i32 {
  const end = INPUT + length;
  const first = output;
  const limit = outputEnd;
  let at = INPUT;
  let to = first;
  while (load<u8>(at++) >= 0x80);
  while (at < end) {
    const tag = i32(load<u8>(at++));
    const element = ELEMENTS + tag * 16;
    let size = load<i32>(element, SIZE);
    const back = (i32(load<u16>(at)) & load<i32>(element, OFFSET_MASK)) + load<i32>(element, OFFSET_BASE);
    // One vector moves a short literal or match alike, which spares a branch that cannot be predicted.
    if (((back - size) | (to - first - back) | (limit - to - size)) >= 0) {
      v128.store(to, v128.load(select<i32>(to - back, at, tag & 3)));
      to += size;
      at += select<i32>(tag & 3, (tag >> 2) + 1, tag & 3);
      continue;
    }
    size = (tag >> 2) + 1;
    if ((tag & 3) === 0) {
      if (size > 60) {
        const bytes = size - 60;
        size = (load<i32>(at) & (-1 >>> (32 - 8 * bytes))) + 1;
        at += bytes;
      }
      if (size <= 0 || size > end - at || size > limit - to) return -1;
      inline.always(copyLiteral(to, at, size));
      at += size;
    } else {
      let offset: i32;
      if ((tag & 3) === 1) {
        size = ((tag >> 2) & 7) + 4;
        offset = ((tag >> 5) << 8) | i32(load<u8>(at++));
      } else {
        offset = (tag & 3) === 2 ? i32(load<u16>(at)) : load<i32>(at);
        at += (tag & 3) === 2 ? 2 : 4;
      }
      if (u32(offset - 1) >= u32(to - first) || size > limit - to) return -1;
      inline.always(copyMatch(to, offset, size));
    }
    to += size;
  }
  return at === end ? to - first : -1;
}

/** Decodes the LZ4 block from `start` to `stop`, after `done` bytes of output. Gives the new total, or -1. */
export function decodeLz4(start: i32, stop: i32, done: i32): i32 {
  const end = INPUT + stop;
  const first = output;
  const limit = outputEnd;
  let at = INPUT + start;
  let to = first + done;
  while (at < end) {
    const token = i32(load<u8>(at++));
    let size = token >> 4;
    for (let more = size === 15; more && size <= limit - to; more = load<u8>(at++) === 255) size += i32(load<u8>(at));
    if (size > end - at || size > limit - to) return -1;
    inline.always(copyLiteral(to, at, size));
    at += size;
    to += size;
    if (at === end) break;
    const offset = i32(load<u16>(at));
    at += 2;
    size = (token & 15) + 4;
    for (let more = size === 19; more && size <= limit - to; more = load<u8>(at++) === 255) size += i32(load<u8>(at));
    if (u32(offset - 1) >= u32(to - first) || size > limit - to) return -1;
    inline.always(copyMatch(to, offset, size));
    to += size;
  }
  return at === end ? to - first : -1;
}

/** Gives the size of the result, which needs room for a sixth more than the input, and 32 bytes. */
export function encodeSnappy(): i32 {
  const table = allocate(4 << HASH_BITS);
  memory.fill(table, 0, 4 << HASH_BITS);
  const end = INPUT + length;
  let to = output;
  for (let rest = length; ; rest >>= 7) {
    store<u8>(to++, rest < 0x80 ? rest : rest | 0x80);
    if (rest < 0x80) break;
  }
  let literal = INPUT;
  for (let at = INPUT; at + 4 <= end;) {
    const word = load<u32>(at);
    const slot = table + (((word * 0x1e35a7bd) >>> (32 - HASH_BITS)) << 2);
    const earlier = load<i32>(slot);
    store<i32>(slot, at);
    if (earlier === 0 || at - earlier > WINDOW || load<u32>(earlier) !== word) {
      // The longer nothing has matched, the longer the stride.
      at += 1 + min((at - literal) >> 5, 32);
      continue;
    }
    let size = 4;
    for (let same = 8; same === 8 && at + size < end; size += same)
      same = i32(ctz(load<u64>(at + size) ^ load<u64>(earlier + size))) >> 3;
    size = min(size, end - at);
    to = inline.always(putLiteral(to, literal, at - literal));
    to = inline.always(putMatch(to, at - earlier, size));
    literal = at += size;
  }
  return putLiteral(to, literal, end - literal) - output;
}

function putLiteral(to: i32, from: i32, size: i32): i32 {
  if (size === 0) return to;
  const bytes = size <= 60 ? 0 : (39 - clz(size - 1)) >> 3;
  store<u8>(to, (bytes === 0 ? size - 1 : 59 + bytes) << 2);
  store<i32>(to + 1, size - 1);
  inline.always(copyLiteral(to + 1 + bytes, from, size));
  return to + 1 + bytes + size;
}

function putMatch(to: i32, offset: i32, size: i32): i32 {
  if (size < 12 && offset < 2048) {
    store<u16>(to, 1 | ((size - 4) << 2) | ((offset >> 8) << 5) | (offset << 8));
    return to + 2;
  }
  for (; size > 0; size -= 64, to += 3) store<i32>(to, 2 | ((min(size, 64) - 1) << 2) | (offset << 8));
  return to;
}

/** Four tables, so that a step takes a word. */
const CRC_TABLES = memory.data(4 * 256 * 4, 4);

function crcOf(table: i32, byte: u32): u32 {
  return load<u32>(CRC_TABLES + (table << 10) + ((byte & 0xff) << 2));
}

export function crc32(): i32 {
  if (crcOf(0, 1) === 0) {
    for (let entry = 0; entry < 4 * 256; entry++) {
      let crc = u32(entry & 0xff);
      for (let bits = 8 + 8 * (entry >> 8); bits > 0; bits--) crc = (crc >>> 1) ^ (crc & 1 ? 0xedb88320 : 0);
      store<u32>(CRC_TABLES + (entry << 2), crc);
    }
  }
  let crc: u32 = 0xffffffff;
  let at = 0;
  for (; at + 4 <= length; at += 4) {
    crc ^= load<u32>(at, INPUT);
    crc = crcOf(3, crc) ^ crcOf(2, crc >>> 8) ^ crcOf(1, crc >>> 16) ^ crcOf(0, crc >>> 24);
  }
  for (; at < length; at++) crc = crcOf(0, crc ^ u32(load<u8>(at, INPUT))) ^ (crc >>> 8);
  return ~crc;
}
