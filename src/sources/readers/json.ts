import type { ReadOptionsOf } from '../../catalog/formats/formats.ts';
import type { Relation } from '../../catalog/source.ts';
import { JsonPath } from '../../formats/json/path.ts';
import type { JsonDialect } from '../../formats/layout.ts';
import { byteOrderMarkSize, sniff } from '../../formats/sniff.ts';
import type { SourceFile } from '../../io/source-file.ts';
import { blame } from '../blame.ts';
import { totalInHeaders } from '../rest/envelope.ts';
import { followPages, holdsEnvelope } from '../rest/linked-pages.ts';
import { headOf } from '../xscan/head.ts';
import { PagedInput } from '../xscan/paged-input.ts';
import { PathRelation } from '../xscan/path-relation.ts';
import { PathSchema } from '../xscan/schema.ts';
import type { ReadContext, Reader } from './reader.ts';
import { announcesNextPage, openRecords } from './records.ts';

export const read: Reader<'json'> = async (file, options, context) => {
  if (options.path !== undefined)
    return readPath(new JsonPath(options.path, options.lines === true), file, options, context);
  const resource = await file.stream();
  const first = await openRecords(resource, 'json', options, context);
  if (resource.http === undefined) return first;
  const paged =
    announcesNextPage(resource) ||
    ((first.layout.dialect as JsonDialect).array
      ? totalInHeaders(resource.http.headers) !== undefined
      : options.lines !== true && (await holdsEnvelope(resource.input, first.layout, context.signal)));
  if (!paged) return first;
  return openRecords(followPages(resource, file.address, context), 'json', { ...options, lines: true }, context);
};

async function readPath(
  path: JsonPath,
  file: SourceFile,
  { columns }: ReadOptionsOf<'json'>,
  context: ReadContext,
): Promise<Relation> {
  const resource = await file.stream();
  // Four bytes show a byte-order mark, or another encoding than UTF-8.
  const head = await headOf(resource.input, 4, () => false, context.signal);
  const sniffed = sniff('json', head, false, { lines: true }, context.timeZone);
  if (sniffed?.kind === 'fault') throw blame(sniffed, context.name, 1 + sniffed.line);
  const start = byteOrderMarkSize(head);
  const input = resource.http ? new PagedInput(resource, file.address, path, context) : resource.input;
  return PathRelation.open({ ...resource, input }, start, new PathSchema(path, columns, context.timeZone), context);
}
