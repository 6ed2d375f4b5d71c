/** CSV and JSON from a path, a file: or http(s) URL, or `stdin`. */
import type { Source, SourceContext } from '../catalog/source.ts';
import type { Value } from '../data/value.ts';
import { detectFormat, readOptions, sniff, type FormatName } from '../formats/format.ts';
import { isHttp, type AllowList } from '../io/allow.ts';
import type { Broker } from '../io/broker.ts';
import { openResource, type Resource } from '../io/resource.ts';
import { blamed } from './blame.ts';
import { FileRelation } from './file-relation.ts';
import { openWithLifetime } from './lifetime.ts';
import type { Sizes } from './record-cursor.ts';
import { totalInHeaders } from './rest/envelope.ts';
import { followPages, holdsEnvelope } from './rest/linked-pages.ts';
import { takeSample } from './sample.ts';

export const SIZES: Sizes = { batchBytes: 1 << 20, splitBytes: 4 << 20, sampleBytes: 1 << 20 };

export interface FileOptions {
  /** Without it, the extension, the content type or the first bytes decide. */
  readonly format?: FormatName;
  /** The named options of `read_csv` or `read_json`. */
  readonly options: Readonly<Record<string, Value>>;
  readonly allow?: AllowList;
  /** The connection's. Without it, the source is paced on its own. */
  readonly broker?: Broker;
  /** For values of declared `timestamptz` columns that give no offset. The default is UTC. */
  readonly timeZone?: string;
  readonly sizes?: Partial<Sizes>;
}

export function fileSource(location: string, options: FileOptions): Source {
  return { open: (context) => openWithLifetime(context, (own) => openFile(location, options, own)) };
}

/** The file is held until the context's signal aborts. */
export async function openFile(location: string, given: FileOptions, context: SourceContext): Promise<FileRelation> {
  const { options, allow, broker, timeZone = 'UTC' } = given;
  const sizes = { ...SIZES, ...given.sizes };
  const path = isHttp(location) ? location.replace(/[?#].*/s, '') : location;
  const formatOf = (head: Uint8Array, contentType?: string): FormatName =>
    given.format ?? detectFormat(path, contentType, head);
  try {
    const { encoding } = readOptions(formatOf(new Uint8Array()), options);
    const resource = await openResource(location, { allow, encoding, broker }, context);
    const sampled = async (from: Resource, more?: FileOptions['options']): Promise<FileRelation> => {
      const sniffHead = (head: Uint8Array, last: boolean): ReturnType<typeof sniff> => {
        const format = more === undefined ? formatOf(head, from.contentType) : 'json';
        return sniff(format, head, last, readOptions(format, { ...options, ...more }), timeZone);
      };
      return new FileRelation(from, await takeSample(from, sizes.sampleBytes, sniffHead, context), sizes, context);
    };
    const file = await sampled(resource);
    if (resource.http === undefined) return file;

    const { dialect } = file.layout;
    const mayBeEnvelope = dialect.format === 'json' && !dialect.array && options.lines !== true;
    const paged =
      resource.http.next !== undefined ||
      Boolean(resource.http.headers['x-next-page']) ||
      (dialect.format === 'json' && dialect.array && totalInHeaders(resource.http.headers) !== undefined) ||
      (mayBeEnvelope && (await holdsEnvelope(resource.input, file.layout, context.signal)));
    if (!paged) return file;
    const following = { location, allow, encoding, broker };
    if (dialect.format === 'json') return await sampled(followPages(resource, following, context), { lines: true });
    const csv = { ...readOptions('csv', options), delimiter: String.fromCharCode(dialect.delimiter) };
    const sniffCsv = (page: Uint8Array): ReturnType<typeof sniff> => sniff('csv', page, true, csv, timeZone);
    return await sampled(followPages(resource, { ...following, sniffCsv }, context));
  } catch (error) {
    throw blamed(error, context.name);
  }
}
