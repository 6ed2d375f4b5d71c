/** A file in any format, from a path, a file: or http(s) URL, or `stdin`. */
import { formatOfContent, formatOfPath, HEAD_BYTES, type FileFormat } from '../catalog/formats/formats.ts';
import type { Relation, Source, SourceContext } from '../catalog/source.ts';
import { readOptions, type NamedOptions } from '../formats/options.ts';
import { isHttp, type AllowList } from '../io/allow.ts';
import { Broker } from '../io/broker.ts';
import type { ByteStream, Resource } from '../io/resource.ts';
import { SourceFile } from '../io/source-file.ts';
import { blamed } from './blame.ts';
import { openWithLifetime } from './lifetime.ts';
import * as csv from './readers/csv.ts';
import * as json from './readers/json.ts';
import type { ReadContext, Reader } from './readers/reader.ts';
import type { Sizes } from './record-cursor.ts';

export const SIZES: Sizes = { batchBytes: 1 << 20, splitBytes: 4 << 20, sampleBytes: 1 << 20 };

/** The formats that bring a library are loaded on first use. */
const READERS: { readonly [F in FileFormat]: () => { read: Reader<F> } | Promise<{ read: Reader<F> }> } = {
  csv: () => csv,
  json: () => json,
  xml: () => import('./readers/xml.ts'),
  parquet: () => import('./readers/parquet.ts'),
  arrow: () => import('./readers/arrow.ts'),
  xlsx: () => import('./readers/xlsx.ts'),
};

export interface FileOptions {
  /** Without it, the extension, the content type or the first bytes decide. */
  readonly format?: FileFormat;
  /** The named options of the format's reader function. */
  readonly options: NamedOptions;
  readonly allow?: AllowList;
  /** The connection's. Without it, the source is paced on its own. */
  readonly broker?: Broker;
  /** For values of declared `timestamptz` columns that give no offset. The default is UTC. */
  readonly timeZone?: string;
  readonly sizes?: Partial<Sizes>;
  /** Gives the bytes in place of the location, which then only names them. It is called at most once. */
  readonly supply?: () => Promise<ByteStream>;
}

export function fileSource(location: string, options: FileOptions): Source {
  return { open: (context) => openWithLifetime(context, (own) => openFiles(location, options, own)) };
}

/** The file is held until the context's signal aborts. */
export async function openFiles(location: string, given: FileOptions, context: SourceContext): Promise<Relation> {
  const { options, allow, broker = new Broker(context.host), timeZone = 'UTC' } = given;
  const encoding = typeof options.encoding === 'string' ? options.encoding : undefined;
  try {
    const file = new SourceFile({ location, allow, broker, encoding }, context, given.supply);
    const format =
      given.format ??
      formatOfPath(isHttp(location) ? location.replace(/[?#].*/s, '') : location) ??
      (await detect(await file.stream(), context.signal));
    return await read(format, file, options, { ...context, timeZone, sizes: { ...SIZES, ...given.sizes } });
  } catch (error) {
    throw blamed(error, context.name);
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
