/**
 * As much of ZIP as a workbook needs. An entry's data is a gzip member without the first and last few bytes, so the
 * platform's gzip does the work, checksums included.
 */
import { EddylineError, SqlState } from '../../data/errors.ts';
import { decodeUtf8, encodeUtf8 } from '../../data/utf8.ts';
import type { Host } from '../../host/host.ts';
import { joined } from '../../io/filters.ts';
import type { Input } from '../../io/input.ts';
import { gzipping } from '../gzipping.ts';
import type { Sink } from '../writer.ts';

const LOCAL_HEADER = 0x04034b50;
const DESCRIPTOR = 0x08074b50;
const CENTRAL_HEADER = 0x02014b50;
const END = 0x06054b50;
const END_64_LOCATOR = 0x07064b50;
const END_BYTES = 22;
const MAX_16 = 0xffff;
/** In a field of 32 bits, it says that the true number is elsewhere. */
const MAX_32 = 0xffffffff;
const STORED = 0;
const DEFLATED = 8;
const GZIP_HEADER = Uint8Array.of(0x1f, 0x8b, DEFLATED, 0, 0, 0, 0, 0, 0, 0xff);
const GZIP_TRAILER_BYTES = 8;
const CHUNK_BYTES = 32 << 10;

/** Sheets shrink to about a tenth. A part that passes both of these was made to waste time. */
const MAX_RATIO = 200;
const FREELY_INFLATED_BYTES = 32 << 20;

export interface Entry {
  readonly name: string;
  readonly method: number;
  readonly crc: number;
  readonly packedSize: number;
  readonly size: number;
  readonly offset: number;
}

export function damaged(what: string): EddylineError {
  return new EddylineError(SqlState.badFileFormat, `the workbook is damaged: ${what}`, {
    hint: 'It may have been cut short. Download it or save it again.',
  });
}

export class ZipReader {
  readonly #input: Input;
  readonly #host: Host;
  /** By name in lower case. */
  readonly #entries = new Map<string, Entry>();

  /** All of the input must have arrived. */
  constructor(input: Input, host: Host) {
    this.#input = input;
    this.#host = host;
    try {
      this.#readDirectory();
    } catch (error) {
      throw error instanceof RangeError ? damaged('its directory cannot be read') : error;
    }
  }

  find(name: string): Entry | undefined {
    return this.#entries.get(name.toLowerCase());
  }

  /** `progress` is told how many of the packed bytes have been taken. */
  async *read(entry: Entry, progress?: (bytes: number) => void): AsyncGenerator<Uint8Array> {
    const { name, method, size, packedSize } = entry;
    if (size > Math.max(FREELY_INFLATED_BYTES, MAX_RATIO * packedSize)) {
      const message = `${name} inflates to over ${FREELY_INFLATED_BYTES >> 20} MB, and over ${MAX_RATIO} times its size`;
      throw new EddylineError(SqlState.limitExceeded, message, { hint: 'If it is sound, save the sheet as CSV.' });
    }
    if (method !== STORED && method !== DEFLATED) throw damaged(`${name} is compressed by an unknown method`);
    const packed = this.#packed(entry, progress);
    let given = 0;
    for await (const chunk of method === STORED ? packed : this.#host.decompress('gzip', packed)) {
      if ((given += chunk.length) > size) throw damaged(`${name} inflates to more than its stated size`);
      yield chunk;
    }
  }

  // oxlint-disable-next-line require-await -- the host takes an asynchronous stream.
  async *#packed(entry: Entry, progress?: (bytes: number) => void): AsyncGenerator<Uint8Array> {
    const { method, crc, size, packedSize, offset } = entry;
    const header = this.#view(offset, 30);
    const start = offset + 30 + header.getUint16(26, true) + header.getUint16(28, true);
    if (method === DEFLATED) yield GZIP_HEADER;
    for (let at = 0; at < packedSize; at += CHUNK_BYTES) {
      const length = Math.min(CHUNK_BYTES, packedSize - at);
      progress?.(at + length);
      yield new Uint8Array(this.#view(start + at, length).buffer);
    }
    if (method === DEFLATED) yield record([4, crc], [4, size]);
  }

  #view(position: number, length: number): DataView {
    if (position < 0 || position + length > this.#input.size) throw damaged('a part lies beyond its end');
    const bytes = new Uint8Array(length);
    this.#input.read(bytes, position);
    return new DataView(bytes.buffer);
  }

  #readDirectory(): void {
    const length = Math.min(this.#input.size, MAX_16 + 2 * END_BYTES);
    const tail = this.#view(this.#input.size - length, length);
    let end = length - END_BYTES;
    while (end >= 0 && tail.getUint32(end, true) !== END) end--;
    if (end < 0) throw damaged('its directory is missing');
    let [size, start] = [tail.getUint32(end + 12, true), tail.getUint32(end + 16, true)];
    if (end >= 20 && tail.getUint32(end - 20, true) === END_64_LOCATOR) {
      const large = this.#view(Number(tail.getBigUint64(end - 12, true)), 56);
      [size, start] = [40, 48].map((at) => Number(large.getBigUint64(at, true)));
    }
    const directory = this.#view(start, size);
    for (let at = 0; at < size && directory.getUint32(at, true) === CENTRAL_HEADER;) {
      const [nameSize, extraSize, commentSize] = [28, 30, 32].map((field) => directory.getUint16(at + field, true));
      const entry = entryAt(directory, at, nameSize);
      this.#entries.set(entry.name.toLowerCase(), entry);
      at += 46 + nameSize + extraSize + commentSize;
    }
  }
}

function entryAt(directory: DataView, at: number, nameSize: number): Entry {
  const name = decodeUtf8(new Uint8Array(directory.buffer, at + 46, nameSize)).replaceAll('\\', '/');
  const numbers = [24, 20, 42].map((field) => directory.getUint32(at + field, true));
  let extra = at + 46 + nameSize;
  if (numbers.includes(MAX_32))
    while (directory.getUint16(extra, true) !== 1) extra += 4 + directory.getUint16(extra + 2, true);
  let next = extra - 4;
  const [size, packedSize, offset] = numbers.map((n) =>
    n < MAX_32 ? n : Number(directory.getBigUint64((next += 8), true)),
  );
  const [method, crc] = [directory.getUint16(at + 10, true), directory.getUint32(at + 16, true)];
  return { name, method, crc, packedSize, size, offset };
}

type Field = readonly [size: 2 | 4, value: number];

function record(...fields: readonly Field[]): Uint8Array {
  return Uint8Array.from(fields.flatMap(([size, value]) => Array.from({ length: size }, (_, i) => value >>> (8 * i))));
}

/** Version 2.0, sizes after the data, deflated, at midnight on 1 January 1980. */
// prettier-ignore
const TRAITS: readonly Field[] = [[2, 20], [2, 8], [2, DEFLATED], [2, 0], [2, 0x21]];

/** Streams its entries, so their sizes follow their data. */
export class ZipWriter {
  readonly #sink: Sink;
  readonly #directory: Uint8Array[] = [];
  #position = 0;

  constructor(sink: Sink) {
    this.#sink = sink;
  }

  async add(path: string, text: AsyncIterable<string> | Iterable<string>): Promise<void> {
    const [name, offset] = [encodeUtf8(path), this.#position];
    const unknown = record([4, 0], [4, 0], [4, 0]);
    await this.#put(record([4, LOCAL_HEADER], ...TRAITS), unknown, record([2, name.length], [2, 0]), name);
    const start = this.#position;
    const trailer = await this.#deflate(text);
    const sizes = joined([trailer.subarray(0, 4), record([4, this.#position - start]), trailer.subarray(4)]);
    await this.#put(record([4, DESCRIPTOR]), sizes);
    const rest = record([2, name.length], [2, 0], [2, 0], [2, 0], [2, 0], [4, 0], [4, offset]);
    this.#directory.push(joined([record([4, CENTRAL_HEADER], [2, 20], ...TRAITS), sizes, rest, name]));
  }

  async end(): Promise<void> {
    const [count, directory] = [this.#directory.length, joined(this.#directory)];
    const end = record([4, END], [4, 0], [2, count], [2, count], [4, directory.length], [4, this.#position], [2, 0]);
    await this.#put(directory, end);
  }

  /** Resolves to gzip's trailer: the checksum and the size. */
  async #deflate(text: AsyncIterable<string> | Iterable<string>): Promise<Uint8Array> {
    let held: Uint8Array = new Uint8Array();
    let unwanted = GZIP_HEADER.length;
    const strip: Sink = async (chunk) => {
      const bytes = joined([held, chunk.subarray(unwanted)]);
      unwanted = Math.max(0, unwanted - chunk.length);
      held = bytes.subarray(-GZIP_TRAILER_BYTES);
      await this.#put(bytes.subarray(0, -GZIP_TRAILER_BYTES));
    };
    await gzipping(strip, async (sink) => {
      let size = 0;
      for await (const piece of text) {
        const bytes = encodeUtf8(piece);
        if ((size += bytes.length) >= MAX_32) {
          const hint = 'Write Parquet or CSV instead.';
          throw new EddylineError(SqlState.limitExceeded, 'the sheet would take more than 4 GB', { hint });
        }
        await sink(bytes);
      }
    });
    return held;
  }

  async #put(...parts: readonly Uint8Array[]): Promise<void> {
    const bytes = joined(parts);
    this.#position += bytes.length;
    await this.#sink(bytes);
  }
}
