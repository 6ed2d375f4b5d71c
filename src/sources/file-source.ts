/** CSV and JSON from a path, a file: or http(s) URL, or `stdin`. */
import type { Relation, Source, SourceContext } from '../catalog/source.ts';
import { unsupported } from '../data/errors.ts';
import type { Value } from '../data/value.ts';
import { detectFormat, readOptions, sniff, type FormatName } from '../formats/format.ts';
import { isHttp, type AllowList } from '../io/allow.ts';
import type { Broker } from '../io/broker.ts';
import { openResource } from '../io/resource.ts';
import { blamed } from './blame.ts';
import { FileRelation } from './file-relation.ts';
import { openWithLifetime } from './lifetime.ts';
import type { Sizes } from './record-cursor.ts';
import { takeSample } from './sample.ts';

const SIZES: Sizes = { batchBytes: 256 << 10, splitBytes: 4 << 20, sampleBytes: 1 << 20 };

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
  return { open: (context) => openWithLifetime(context, (own) => open(location, options, own)) };
}

async function open(location: string, given: FileOptions, context: SourceContext): Promise<Relation> {
  const { options, allow, broker, timeZone = 'UTC' } = given;
  const sizes = { ...SIZES, ...given.sizes };
  const path = isHttp(location) ? location.replace(/[?#].*/s, '') : location;
  const formatOf = (head: Uint8Array, contentType?: string): FormatName =>
    given.format ?? detectFormat(path, contentType, head);
  try {
    const { encoding } = readOptions(formatOf(new Uint8Array()), options);
    const resource = await openResource(location, { allow, encoding, broker }, context);
    if (resource.http?.next !== undefined) {
      throw unsupported('a response in pages (Link: rel=next)', undefined, 'Ask the server for all rows in one page.');
    }
    const sniffHead = (head: Uint8Array, last: boolean): ReturnType<typeof sniff> => {
      const format = formatOf(head, resource.contentType);
      return sniff(format, head, last, readOptions(format, options), timeZone);
    };
    const sample = await takeSample(resource, sizes.sampleBytes, sniffHead, context);
    return new FileRelation(resource, sample, sizes, context);
  } catch (error) {
    throw blamed(error, context.name);
  }
}
