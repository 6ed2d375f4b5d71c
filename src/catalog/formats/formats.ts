/** The file formats, and how each is known. They are described this high up so that the catalog and the binder can see them. */
import { decodeUtf8 } from '../../data/utf8.ts';
import { ARROW_OPTIONS } from './arrow.ts';
import { CSV_OPTIONS } from './csv.ts';
import { JSON_OPTIONS } from './json.ts';
import { FLAG, type Option, type OptionTable, type Parsed } from './option.ts';
import { PARQUET_OPTIONS } from './parquet.ts';
import { XLSX_OPTIONS } from './xlsx.ts';
import { XML_OPTIONS } from './xml.ts';

interface Format {
  readonly extensions: readonly string[];
  readonly mediaType: RegExp;
  /** First bytes that no text has, so that they outrank the media type. */
  readonly magic?: readonly (readonly number[])[];
  /** How the text begins, past white space. */
  readonly opening?: RegExp;
  /** The options of `read_<name>`. */
  readonly read: OptionTable;
  /** The options of COPY, if it can write this. */
  readonly write?: OptionTable;
}

const ascii = (text: string): number[] => Array.from(text, (character) => character.charCodeAt(0));

export const FORMATS = {
  csv: { extensions: ['csv', 'tsv', 'psv', 'tab'], mediaType: /(csv|-separated-values)$/, ...CSV_OPTIONS },
  json: {
    extensions: ['json', 'jsonl', 'ndjson', 'geojson'],
    mediaType: /json(l|lines)?$/,
    opening: /^[[{]/,
    ...JSON_OPTIONS,
  },
  xml: {
    extensions: ['xml', 'rss', 'atom', 'gpx', 'kml'],
    mediaType: /(?<!xhtml)[/+]xml$/,
    // Not a CSV header such as <DATE>,<OPEN>.
    opening: /^<(?![^<>]*>[,;\t])[?!_\p{L}]/u,
    ...XML_OPTIONS,
  },
  parquet: {
    extensions: ['parquet', 'parq', 'pq'],
    mediaType: /parquet$/,
    magic: [ascii('PAR1\x15')],
    ...PARQUET_OPTIONS,
  },
  arrow: {
    extensions: ['arrow', 'arrows', 'feather', 'ipc'],
    mediaType: /apache\.arrow/,
    magic: [ascii('ARROW1\0'), ascii('\xff\xff\xff\xff')],
    ...ARROW_OPTIONS,
  },
  xlsx: {
    extensions: ['xlsx', 'xlsm', 'xls'],
    mediaType: /spreadsheetml\.sheet$/,
    // The second is the old format's, which the reader refuses by name.
    magic: [ascii('PK\x03\x04'), ascii('\xd0\xcf\x11\xe0')],
    ...XLSX_OPTIONS,
  },
} satisfies Record<string, Format>;

const filename: Option<boolean | string> = {
  shape: 'any',
  expects: 'true, false or a name for the column',
  parse: (value) => (typeof value === 'boolean' || (typeof value === 'string' && value !== '') ? value : undefined),
};

/** The options of every reader function that concern its files as a set. */
export const COMBINING_OPTIONS = { filename, hivePartitioning: FLAG, unionByName: FLAG };

export type FileFormat = keyof typeof FORMATS;
export type WritableFormat = Exclude<FileFormat, 'xml'>;
export type ReadOptionsOf<F extends FileFormat> = Parsed<(typeof FORMATS)[F]['read']>;
export type WriteOptionsOf<F extends WritableFormat> = Parsed<(typeof FORMATS)[F]['write']>;

export const FORMAT_NAMES = Object.keys(FORMATS) as FileFormat[];

/** How many first bytes are enough to tell a format. */
export const HEAD_BYTES = 1024;

function formatWith(test: (format: Format) => boolean | undefined): FileFormat | undefined {
  return FORMAT_NAMES.find((name) => test(FORMATS[name]));
}

/** In lower case, and less that of any compression. */
export function extensionOf(path: string): string {
  return /\.(\w+?)(?:\.(?:gz|zstd?))?$/i.exec(path)?.[1].toLowerCase() ?? '';
}

export function formatOfPath(path: string): FileFormat | undefined {
  const extension = extensionOf(path);
  return formatWith(({ extensions }) => extensions.includes(extension));
}

/** For a file whose name says nothing. */
export function formatOfContent(head: Uint8Array, contentType = ''): FileFormat {
  const mediaType = contentType.split(';')[0].trim().toLowerCase();
  const start = decodeUtf8(head).trimStart();
  return (
    formatWith(({ magic }) => magic?.some((bytes) => bytes.every((byte, i) => head[i] === byte))) ??
    formatWith((format) => format.mediaType.test(mediaType)) ??
    // The CSV reader knows a web page for what it is.
    formatWith(({ opening }) => !isHtml(start, mediaType) && opening?.test(start)) ??
    'csv'
  );
}

function isHtml(start: string, mediaType: string): boolean {
  return /^<(?:!doctype html|html[\s>])/i.test(start) || (/^<(?!\?xml)/.test(start) && mediaType.includes('html'));
}
