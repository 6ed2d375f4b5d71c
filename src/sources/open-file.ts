/** One file, in whatever format it turns out to have. */
import { extensionOf, formatOfContent, formatOfPath, HEAD_BYTES, type FileFormat } from '../catalog/formats/formats.ts';
import { COLUMNS } from '../catalog/formats/option.ts';
import type { Relation } from '../catalog/source.ts';
import { EddylineError, SqlState, unsupported } from '../data/errors.ts';
import { readOptions, type NamedOptions } from '../formats/options.ts';
import { isHttp } from '../io/allow.ts';
import type { Resource } from '../io/resource.ts';
import type { SourceFile } from '../io/source-file.ts';
import { read as readCsv } from './readers/csv.ts';
import { read as readJson } from './readers/json.ts';
import type { ReadContext, Reader } from './readers/reader.ts';

/** The formats that bring a library are loaded on first use. */
const READERS: { readonly [F in FileFormat]: () => { read: Reader<F> } | Promise<{ read: Reader<F> }> } = {
  csv: () => ({ read: readCsv }),
  json: () => ({ read: readJson }),
  xml: () => import('./readers/xml.ts'),
  parquet: () => import('./readers/parquet.ts'),
  arrow: () => import('./readers/arrow.ts'),
  xlsx: () => import('./readers/xlsx.ts'),
};

export interface Reading {
  /** Without it, the extension, the content type or the first bytes decide. */
  readonly format?: FileFormat;
  /** The named options of the format's reader function. */
  readonly options: NamedOptions;
  /** The file is one of several, so it need not have every declared column. */
  readonly partial?: boolean;
}

export async function openFile(file: SourceFile, reading: Reading, context: ReadContext): Promise<Relation> {
  const { location } = file.address;
  const path = isHttp(location) ? location.replace(/[?#].*/s, '') : location;
  // Its headers and padding would pass for fields of CSV.
  if (['tar', 'tgz'].includes(extensionOf(path)))
    throw unsupported('reading a tar archive', undefined, 'Unpack it, and read its files with a glob.');
  const format = reading.format ?? formatOfPath(path) ?? (await detect(await file.stream(), context.signal));
  try {
    return await read(format, file, reading.options, context);
  } catch (error) {
    const { columns, ...others } = reading.options;
    const lacksColumn = error instanceof EddylineError && error.code === SqlState.undefinedColumn;
    if (!lacksColumn || reading.partial !== true || columns === undefined) throw error;
    const present = new Set((await read(format, file, others, context)).columns.map(({ name }) => name));
    const declared = [...(COLUMNS.parse(columns) ?? [])].filter(([name]) => present.has(name));
    return read(format, file, { ...others, columns: Object.fromEntries(declared) }, context);
  }
}

async function read<F extends FileFormat>(
  format: F,
  file: SourceFile,
  named: NamedOptions,
  context: ReadContext,
): Promise<Relation> {
  const options = readOptions(format, named);
  return (await READERS[format]()).read(file, options, context);
}

/** A slow stream is waited for only until it has shown a whole line that is not blank. */
async function detect({ input, contentType }: Resource, signal: AbortSignal): Promise<FileFormat> {
  for (;;) {
    const head = new Uint8Array(Math.min(input.size, HEAD_BYTES));
    input.read(head, 0);
    const format = formatOfContent(head, contentType);
    const hasLine = head.lastIndexOf(0x0a) > head.findIndex((byte) => byte > 0x20) && head.some((byte) => byte > 0x20);
    const told = hasLine || format === 'json' || head.length === HEAD_BYTES;
    if (told || input.ended || input.failure !== undefined) return format;
    await input.wait(head.length + 1, signal);
  }
}
