/** What is known about a file of records, and what decoding some of it can give. All but a batch is plain data. */
import type { DateFormat } from '../catalog/formats/csv.ts';
import type { Batch } from '../data/batch.ts';
import type { ErrorData } from '../data/errors.ts';
import type { Field, Type } from '../data/types.ts';

export type FormatName = 'csv' | 'json';

export interface Column extends Field {
  /** The user gave the type, so it never widens. */
  readonly declared: boolean;
  /** The kinds of value met so far, as a set of bits. An inferred type is a function of this set alone. */
  readonly seen: number;
  /** In CSV: its place in a row, from 0. */
  readonly field?: number;
}

/** A value in CSV that was the first of its kind in its column. */
export interface Example {
  readonly column: string;
  readonly kind: number;
  /** The bits of the kind that the column had not seen. */
  readonly fresh: number;
  /** Perhaps cut short. */
  readonly text: string;
  readonly quoted: boolean;
  /** The line breaks between the start of the bytes and the value. */
  readonly line: number;
}

export interface CsvDialect {
  readonly format: 'csv';
  /** One ASCII character, as its byte. */
  readonly delimiter: number;
  /** A field spelt just like this, with any quotes, is NULL, as an empty one is. */
  readonly nullText: string;
  /** As bits: see kernels/abi.ts. */
  readonly habits: number;
  /** The kinds that every column starts with. */
  readonly given: number;
  /** The fields in the header. */
  readonly width: number;
  /** How many a record may have instead: 0 for no other number, or ANY_WIDTH. */
  readonly otherWidth: number;
  /** For every field, also those that are not yet columns. */
  readonly names: readonly string[];
  /** The lines above the header, or above the first record if there is none. */
  readonly skipped: number;
  readonly headerRows: number;
  /** Lines that begin a further section, and are no records wherever they stand. */
  readonly headings: readonly string[];
}

export interface JsonDialect {
  readonly format: 'json';
  /** The records are the elements of one top-level array, rather than a sequence of top-level values. */
  readonly array: boolean;
  /** As bits, beyond its syntax. */
  readonly habits?: number;
}

export interface Layout {
  readonly dialect: CsvDialect | JsonDialect;
  readonly columns: readonly Column[];
  /** The offset of the first boundary: past any byte-order mark, skipped lines, header or opening bracket. */
  readonly start: number;
  /** The line that `start` is on, from 1. */
  readonly line: number;
  /** For values of declared `timestamptz` columns that give no offset. */
  readonly timeZone: string;
}

export interface ReadOptions {
  readonly delimiter?: string;
  readonly header?: boolean;
  readonly skip?: number;
  readonly nullText?: string;
  readonly decimal?: '.' | ',';
  readonly dateFormat?: DateFormat;
  readonly trim?: boolean;
  readonly keepBlankRows?: boolean;
  /** CSV: it was made from a spreadsheet, with quotes around text alone, and nothing after a row's last value. */
  readonly fromSheet?: boolean;
  /** JSON: every top-level value is a record, even an array. */
  readonly lines?: boolean;
  readonly columns?: ReadonlyMap<string, Type>;
  /** For the caller to act on: the formats themselves read only UTF-8. */
  readonly encoding?: string;
}

/** Where some bytes, which begin at a boundary, stand in their file. */
export interface Window {
  /** Go on to the first boundary at or after this offset, and no further. It counts as 64 MB if it is more. */
  readonly stop: number;
  /** The bytes begin at `Layout.start`. */
  readonly first: boolean;
  /** The file ends where the bytes do. It is known to be whole only once such a call has consumed them all. */
  readonly last: boolean;
  /** For JSON whose records lie along a path: lists them, in place of the kernel that takes them from the top level. */
  readonly walk?: { run(bytes: Uint8Array, stop: number, positions: number): void };
}

export interface Progress {
  /** The offset of the boundary reached. If it is short of `stop`, the next record is not yet whole. */
  readonly consumed: number;
  /** The line breaks in the bytes consumed. */
  readonly lines: number;
}

export interface Decoded extends Progress {
  readonly kind: 'decoded';
  /** Its text may point into the bytes given, and its arrays come from data/scratch.ts. It may have no rows. */
  readonly batch: Batch;
}

/** Some value does not fit the layout. Nothing was consumed. */
export interface Widened {
  readonly kind: 'widened';
  /** Fits every wanted column of these bytes. */
  readonly layout: Layout;
  readonly examples: readonly Example[];
  /** The first column at fault, in its new type. */
  readonly column: Field;
  /** The line breaks between the start of the bytes and the value. */
  readonly line: number;
}

/** Bad input. The message names neither the source nor the line. */
export interface Fault extends ErrorData {
  readonly kind: 'fault';
  /** The line breaks between the start of the bytes and the place. */
  readonly line: number;
}

export interface Surveyed extends Progress {
  readonly kind: 'surveyed';
  readonly rows: number;
  /** To be kept even if no type has changed, since `seen` may have. */
  readonly layout: Layout;
  readonly examples: readonly Example[];
}

export interface Sniffed {
  readonly kind: 'sniffed';
  readonly layout: Layout;
  /** Their lines count from the first boundary. */
  readonly examples: readonly Example[];
  /** The mean size of the records sampled, in bytes, for estimates; 0 if there were none. */
  readonly recordBytes: number;
}

export interface Decoder {
  /** Keeps nothing between calls, so any thread may start at any boundary. Never changes the bytes. */
  decode(bytes: Uint8Array, window: Window): Decoded | Widened | Fault;
}
