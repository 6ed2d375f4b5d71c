/** Chooses how COPY writes a file, from its name and the statement's options. */
import {
  extensionOf,
  formatOfPath,
  FORMATS,
  type WritableFormat,
  type WriteOptionsOf,
} from '../catalog/formats/formats.ts';
import { byWrittenName, type OptionTable } from '../catalog/formats/option.ts';
import { EddylineError, SqlState, unsupported } from '../data/errors.ts';
import { excerpt } from '../data/excerpt.ts';
import { gzipping } from './gzipping.ts';
import { parseOptions, type NamedOptions } from './options.ts';
import { writeCsv, writeJson } from './text/writers.ts';
import type { Rows, Sink, Writer } from './writer.ts';

/** A writer that has its options. */
export type Output = (rows: Rows, sink: Sink) => Promise<Output | undefined>;

const WRITERS: { readonly [F in WritableFormat]: () => Writer<F> | Promise<Writer<F>> } = {
  csv: () => writeCsv,
  json: () => writeJson,
  parquet: async () => (await import('./parquet/writer.ts')).write,
  arrow: async () => (await import('./arrow/writer.ts')).write,
  xlsx: async () => (await import('./xlsx/writer.ts')).write,
};

/** What an extension, or FORMAT, says beyond the format. */
const IMPLIED = new Map<string, NamedOptions>([
  ['tsv', { delimiter: '\t' }],
  ['tab', { delimiter: '\t' }],
  ['psv', { delimiter: '|' }],
  ['arrows', { stream: true }],
  ['jsonl', { lines: true }],
  ['ndjson', { lines: true }],
]);

/** Extensions that are read, but promise more than would be written. */
const MISLEADING = new Set(['geojson', 'xls', 'xlsm']);

const FLAG_WORDS = new Map([
  ...['true', 'on', '1'].map((word) => [word, true] as const),
  ...['false', 'off', '0'].map((word) => [word, false] as const),
]);

const FORMAT_HINT = 'Name the file .csv, .tsv, .json, .jsonl, .parquet, .arrow or .xlsx, or add (FORMAT csv).';

export async function outputFor(
  path: string,
  { format: given, null: nullText, ...named }: NamedOptions,
): Promise<Output> {
  const word = given === undefined ? extensionOf(path) : `${given as string}`.toLowerCase();
  const format = formatOfPath(`.${word}`);
  if (format === undefined || format === 'xml' || MISLEADING.has(word)) {
    if (format !== undefined || given !== undefined)
      throw unsupported(`writing the format ${excerpt(word)}`, undefined, FORMAT_HINT);
    throw new EddylineError(SqlState.invalidParameterValue, `the name "${path}" does not tell its format`, {
      hint: FORMAT_HINT,
    });
  }
  if (/\.zstd?$/i.test(path)) throw unsupported('writing zstd', undefined, 'Name the file .gz.');
  const output = await bound(format, {
    ...(formatOfPath(path) === format && IMPLIED.get(extensionOf(path))),
    ...IMPLIED.get(word),
    ...(nullText !== undefined && { null_text: nullText }),
    ...named,
  });
  return /\.gz$/i.test(path) ? gzipped(output) : output;
}

// oxlint-disable-next-line typescript/no-unnecessary-type-parameters -- it ties the options to their writer.
async function bound<F extends WritableFormat>(format: F, named: NamedOptions): Promise<Output> {
  const table = FORMATS[format].write;
  const options = parseOptions(table, withFlags(named, table), `COPY to ${format}`) as WriteOptionsOf<F>;
  const outputOf =
    (write: Writer<F>): Output =>
    async (rows, sink) => {
      const again = await write(rows, options, sink);
      return typeof again === 'function' ? outputOf(again) : undefined;
    };
  return outputOf(await WRITERS[format]());
}

/** The grammar gives `HEADER false` as a word. */
function withFlags(named: NamedOptions, table: OptionTable): NamedOptions {
  const known = byWrittenName(table);
  return Object.fromEntries(
    Object.entries(named).map(([name, value]) => [
      name,
      known.get(name)?.option.shape === 'boolean' ? FLAG_WORDS.get(String(value).toLowerCase()) : value,
    ]),
  );
}

function gzipped(output: Output): Output {
  return async (rows, sink) => {
    const again = await gzipping(sink, (compressing) => output(rows, compressing));
    return again && gzipped(again);
  };
}
