/** The pages of one column chunk, one at a time. */
import { Encodings } from 'hyparquet/src/constants.js';
import { deserializeTCompactProtocol } from 'hyparquet/src/thrift.js';
import { unsupported } from '../../data/errors.ts';
import { withHeap } from '../../data/scratch.ts';
import type { Vector } from '../../data/vector.ts';
import { wordsOf } from '../../data/words.ts';
import { crc32, type Decompressor } from '../columnar/quick-codecs.ts';
import { check, checkSize } from '../columnar/damage.ts';
import type { Scalar } from '../columnar/scalar.ts';
import { valuesIn, type Values } from './encodings.ts';
import type { Chunk, SchemaNode, Thrift } from './footer.ts';
import { HybridReader, PADDING } from './hybrid.ts';

/** Gives the file's bytes at a position, which last until it is called again. */
export type ReadBytes = (position: number, length: number) => Uint8Array;

/** Gives room for a data page. */
export type Allocate = (size: number) => Uint8Array;

export const freshBytes: Allocate = (size) => new Uint8Array(size);

export interface Page {
  /** Its entries: values, NULLs and empty lists. */
  readonly count: number;
  /** Each is undefined if the column's levels are all zero. */
  readonly repetitions: HybridReader | undefined;
  readonly definitions: HybridReader | undefined;
  readonly values: Values;
}

const [DATA, DICTIONARY, DATA_V2] = [0, 2, 3];
/** A header is longer only if it holds long statistics. */
const HEADER_BYTES = 256;
const MAX_HEADER_BYTES = 16 << 20;

export class PageReader {
  readonly #leaf: SchemaNode;
  readonly #scalar: Scalar;
  readonly #chunk: Chunk;
  readonly #read: ReadBytes;
  readonly #decompress: Decompressor;
  readonly #allocate: Allocate;
  #position: number;
  #entries = 0;
  #dictionary: Vector | undefined;

  constructor(
    leaf: SchemaNode,
    scalar: Scalar,
    chunk: Chunk,
    read: ReadBytes,
    decompress: Decompressor,
    allocate: Allocate,
  ) {
    this.#leaf = leaf;
    this.#scalar = scalar;
    this.#chunk = chunk;
    this.#read = read;
    this.#decompress = decompress;
    this.#allocate = allocate;
    this.#position = chunk.start;
  }

  /** Every entry that the footer promises has been given. */
  get ended(): boolean {
    return this.#entries === this.#chunk.values;
  }

  /** The next page that has entries. */
  next(): Page {
    for (;;) {
      check(!this.ended && this.#position < this.#chunk.end, 'it has too few values');
      const header = this.#header();
      const { field_1: kind, field_2: size, field_3: stored, field_4: crc } = header;
      checkSize(size, 'a page');
      check(stored >= 0 && stored <= this.#chunk.end - this.#position, 'a page runs past the end of its column');
      const body = this.#read(this.#position, checkSize(stored, 'a page'));
      this.#position += stored;
      check(crc === undefined || crc === crc32(body), 'a page does not match its checksum');
      if (kind === DICTIONARY) this.#readDictionary(header.field_7, this.#inflated(body, size, 0, freshBytes));
      if (kind !== DATA && kind !== DATA_V2) continue;
      const count: number = (kind === DATA ? header.field_5 : header.field_8).field_1;
      check(count >= 0 && (this.#entries += count) <= this.#chunk.values, 'it has too many values');
      if (count > 0)
        return kind === DATA ? this.#page(header.field_5, body, size) : this.#pageV2(header.field_8, body, size);
    }
  }

  #header(): Thrift {
    const room = Math.min(this.#chunk.end - this.#position, MAX_HEADER_BYTES);
    for (let length = HEADER_BYTES; ; length *= 16) {
      const reader = { view: wordsOf(this.#read(this.#position, Math.min(length, room))), offset: 0 };
      try {
        const header = deserializeTCompactProtocol(reader);
        this.#position += reader.offset;
        return header;
      } catch {
        check(length < room, 'a page has no valid header');
      }
    }
  }

  /** A padded copy of the page, whose first `plain` bytes were not compressed. */
  #inflated(body: Uint8Array, size: number, plain: number, allocate = this.#allocate): Uint8Array {
    check(plain >= 0 && plain <= Math.min(size, body.length), 'a page has an invalid size');
    const rest = this.#decompress(body.subarray(plain), size - plain);
    const page = allocate(size + PADDING).subarray(0, size);
    page.set(body.subarray(0, plain));
    page.set(rest, plain);
    return page;
  }

  #readDictionary({ field_1: count }: Thrift, bytes: Uint8Array): void {
    check(count >= 0 && count <= bytes.length * 8, 'a dictionary has an invalid size');
    this.#dictionary = withHeap(() => valuesIn(bytes, 'PLAIN', this.#scalar, () => count)(count));
  }

  /** In the first version, levels are compressed with the values, and each kind follows its length. */
  #page(header: Thrift, body: Uint8Array, size: number): Page {
    let rest = this.#inflated(body, size, 0);
    const levels = (most: number, encoding: number): Uint8Array => {
      if (most === 0) return rest;
      if (Encodings[encoding] !== 'RLE') throw unsupported(`the encoding ${Encodings[encoding]} for levels`);
      const end = 4 + wordsOf(rest).getUint32(0, true);
      check(end <= rest.length, 'levels run past the end of their page');
      const bytes = rest.subarray(4, end);
      rest = rest.subarray(end);
      return bytes;
    };
    const repetitions = levels(this.#leaf.repetition, header.field_4);
    const definitions = levels(this.#leaf.definition, header.field_3);
    return this.#pageOf(header.field_1, header.field_2, repetitions, definitions, rest);
  }

  #pageV2(header: Thrift, body: Uint8Array, size: number): Page {
    const middle: number = header.field_6;
    const end: number = middle + header.field_5;
    const bytes = this.#inflated(body, size, header.field_7 === false ? size : end);
    return this.#pageOf(
      header.field_1,
      header.field_4,
      bytes.subarray(0, middle),
      bytes.subarray(middle, end),
      bytes.subarray(end),
    );
  }

  #pageOf(count: number, encoding: number, repetitions: Uint8Array, definitions: Uint8Array, bytes: Uint8Array): Page {
    const { repetition, definition } = this.#leaf;
    const total = (): number => countOf(definition, levelsIn(definitions, definition), count);
    const name = Encodings[encoding] ?? String(encoding);
    // A page of NULLs need hold nothing that can be decoded.
    let values: Values | undefined;
    return {
      count,
      repetitions: levelsIn(repetitions, repetition),
      definitions: levelsIn(definitions, definition),
      values: (wanted) => (values ??= valuesIn(bytes, name, this.#scalar, total, this.#dictionary))(wanted),
    };
  }
}

function levelsIn(bytes: Uint8Array, most: number): HybridReader | undefined {
  return most === 0 ? undefined : new HybridReader(bytes, 32 - Math.clz32(most));
}

function countOf(level: number, levels: HybridReader | undefined, entries: number): number {
  if (levels === undefined || levels.skipsRun(level, entries)) return entries;
  const all = new Int32Array(checkSize(entries * 4, 'a page') / 4);
  levels.read(all);
  return all.reduce((count, each) => count + Number(each === level), 0);
}
