import type { JsonDialect } from '../../formats/layout.ts';
import { totalInHeaders } from '../rest/envelope.ts';
import { followPages, holdsEnvelope } from '../rest/linked-pages.ts';
import type { Reader } from './reader.ts';
import { announcesNextPage, openRecords } from './records.ts';

export const read: Reader<'json'> = async (file, options, context) => {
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
