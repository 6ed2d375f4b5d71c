/** Text, JSON, UUIDs and other bytes. */
import { EddylineError, SqlState } from '../../data/errors.ts';
import { newBytes, newInts } from '../../data/scratch.ts';
import { copyBytes, encodeUtf8 } from '../../data/utf8.ts';
import { stringsOf, textVector, type Nulls, type TextVector } from '../../data/vector.ts';
import { load } from '../kernels/kernels.ts';
import type { FixedScalar, SpanScalar } from './scalar.ts';

const HEX_DIGITS = encodeUtf8('0123456789abcdef');
const [TAB, CARRIAGE_RETURN, SPACE, DASH, BACKSLASH, LETTER_X] = encodeUtf8('\t\r -\\x');

function isUtf8(bytes: Uint8Array): boolean {
  const wasm = load(bytes, false);
  wasm.checkUtf8(bytes.length);
  return wasm.problem.value === 0;
}

/** One pass over all that the spans cover. False proves nothing, since what lies between them need not be text. */
function isAllUtf8({ bytes, starts, ends }: TextVector): boolean {
  const last = ends.at(-1) ?? 0;
  return (
    !cutsCharacter(bytes, starts, last) && !cutsCharacter(bytes, ends, last) && isUtf8(bytes.subarray(starts[0], last))
  );
}

/** A byte that continues a character begins with the bits 10. */
function cutsCharacter(bytes: Uint8Array, edges: Int32Array, last: number): boolean {
  for (let i = 0; i < edges.length; i++) if (edges[i] < last && (bytes[edges[i]] & 0xc0) === 0x80) return true;
  return false;
}

export const TEXT: SpanScalar = {
  type: 'text',
  decode(spans) {
    const { bytes, starts, ends } = spans;
    if (isAllUtf8(spans) || starts.every((start, i) => isUtf8(bytes.subarray(start, ends[i])))) return spans;
    throw new EddylineError(SqlState.invalidEncoding, 'text is not valid UTF-8', {
      hint: 'The file is damaged, or its writer marked other bytes as text.',
    });
  },
};

export const JSON_TEXT: SpanScalar = {
  type: 'json',
  decode(spans) {
    TEXT.decode(spans);
    for (const json of stringsOf(spans)) if (json !== null) JSON.parse(json);
    return spans;
  },
};

/** `unchecked` says that the bytes are not yet known to be UTF-8. */
function isReadable(bytes: Uint8Array, start: number, end: number, unchecked: boolean): boolean {
  if (end - start >= 2 && bytes[start] === BACKSLASH && bytes[start + 1] === LETTER_X) return false;
  let all = 0;
  for (let at = start; at < end; at++) {
    if (bytes[at] < SPACE && (bytes[at] < TAB || bytes[at] > CARRIAGE_RETURN)) return false;
    all |= bytes[at];
  }
  return all < 0x80 || !unchecked || isUtf8(bytes.subarray(start, end));
}

function putHex(from: Uint8Array, start: number, end: number, to: Uint8Array, offset: number): number {
  for (let at = start; at < end; at++) {
    to[offset++] = HEX_DIGITS[from[at] >> 4];
    to[offset++] = HEX_DIGITS[from[at] & 15];
  }
  return offset;
}

/**
 * Older writers store text so, unmarked. A value that reads as text is given as that, and any other as PostgreSQL
 * prints bytes: `\x00ff`. So is text that begins with `\x`, so that different values never look the same.
 */
export const BINARY: SpanScalar = {
  type: 'text',
  decode(spans) {
    const { bytes, starts, ends, nulls } = spans;
    const unchecked = !isAllUtf8(spans);
    const readable = newBytes(starts.length);
    let size = 0;
    for (let i = 0; i < starts.length; i++) {
      readable[i] = Number(isReadable(bytes, starts[i], ends[i], unchecked));
      size += readable[i] === 1 ? ends[i] - starts[i] : 2 + 2 * (ends[i] - starts[i]);
    }
    if (!readable.includes(0)) return spans;
    const shown = textVector(newBytes(size), newInts(starts.length), newInts(starts.length), nulls);
    for (let i = 0, at = 0; i < starts.length; i++) {
      shown.starts[i] = at;
      if (readable[i] === 0) {
        shown.bytes[at++] = BACKSLASH;
        shown.bytes[at++] = LETTER_X;
      }
      shown.ends[i] = at = (readable[i] === 1 ? copyBytes : putHex)(bytes, starts[i], ends[i], shown.bytes, at);
    }
    return shown;
  },
};

function evenSpans(bytes: Uint8Array, width: number, nulls: Nulls): TextVector {
  const spans = textVector(bytes, newInts(bytes.length / width), newInts(bytes.length / width), nulls);
  for (let i = 0; i < spans.starts.length; i++) {
    spans.starts[i] = i * width;
    spans.ends[i] = nulls?.[i] === 1 ? i * width : (i + 1) * width;
  }
  return spans;
}

export function ofFixedWidth(scalar: SpanScalar, width: number): FixedScalar {
  return { type: scalar.type, width, decode: (cells, nulls) => scalar.decode(evenSpans(cells, width, nulls)) };
}

const UUID_GROUPS = [4, 2, 2, 2, 6];
const UUID_LENGTH = 36;

export const UUID: FixedScalar = {
  type: 'text',
  width: 16,
  decode(cells, nulls) {
    const text = newBytes((cells.length / 16) * UUID_LENGTH);
    for (let from = 0, to = 0; from < cells.length;) {
      for (const size of UUID_GROUPS) {
        to = putHex(cells, from, (from += size), text, to);
        if (from % 16 !== 0) text[to++] = DASH;
      }
    }
    return evenSpans(text, UUID_LENGTH, nulls);
  },
};
