import { sniff } from '../../formats/format.ts';
import type { CsvDialect } from '../../formats/layout.ts';
import { followPages } from '../rest/linked-pages.ts';
import type { Reader } from './reader.ts';
import { announcesNextPage, openRecords } from './records.ts';

export const read: Reader<'csv'> = async (file, options, context) => {
  const resource = await file.stream();
  const first = await openRecords(resource, 'csv', options, context);
  if (!announcesNextPage(resource)) return first;
  const ofPages = { ...options, delimiter: String.fromCharCode((first.layout.dialect as CsvDialect).delimiter) };
  const sniffCsv = (page: Uint8Array): ReturnType<typeof sniff> => sniff('csv', page, true, ofPages, context.timeZone);
  return openRecords(followPages(resource, { ...file.address, sniffCsv }, context), 'csv', options, context);
};
