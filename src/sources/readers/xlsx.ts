import { sniff } from '../../formats/format.ts';
import { SheetCsv } from '../../formats/xlsx/sheet.ts';
import { chooseAnother, openWorkbook } from '../../formats/xlsx/workbook.ts';
import { Spool } from '../../io/spool.ts';
import { FileRelation } from '../file-relation.ts';
import { takeSample, type Sample } from '../sample.ts';
import type { Reader } from './reader.ts';

/** Converting costs processor time, so little is done ahead of need. */
const READ_AHEAD_BYTES = 64 << 10;

export const read: Reader<'xlsx'> = async (file, options, context) => {
  const { host, signal, sizes, timeZone } = context;
  const { input, plainFile, transfer: download } = await file.stream();
  // A ZIP archive has its directory at the end.
  await input.wait(Infinity, signal);
  if (input.failure !== undefined) throw input.failure;
  const book = await openWorkbook(input, options.sheet, host);

  const sheet = new SheetCsv(book, options);
  const inflating = { bytes: 0, totalBytes: book.sheet.packedSize, requests: 0 };
  const csv = sheet.bytes((packed) => (inflating.bytes = packed));
  const transfer = plainFile === undefined ? download : inflating;
  const resource = { input: new Spool(csv, context, READ_AHEAD_BYTES), local: true, transfer };
  // A range begins with its header, and leaves no titles to look for.
  const skip = options.range?.top === undefined ? options.skip : Math.max(options.range.top - 1, options.skip ?? 0);
  const sniffHead = (head: Uint8Array, last: boolean): ReturnType<typeof sniff> => {
    const found = sniff(
      'csv',
      head,
      last,
      { keepBlankRows: book.exported, ...options, skip, fromSheet: true },
      timeZone,
    );
    return found?.kind === 'fault' ? { ...found, line: sheet.rowOf(found.line + 1) - 1 } : found;
  };
  const sample = await takeSample(resource, sizes.sampleBytes, sniffHead, context);
  if (options.sheet === undefined && book.visible.length > 1 && isCover(sample))
    throw chooseAnother('the first sheet holds no table', book.visible);
  return new FileRelation(resource, sample, sizes, context, (line) => sheet.rowOf(line));
};

/** Whether a sheet has at most one value, or only notes: one column of text, headed by a sentence. */
function isCover({ layout: { columns }, recordBytes }: Sample): boolean {
  if (columns.length > 1) return false;
  return recordBytes === 0 || columns.some(({ name, type }) => type === 'text' && name.split(' ').length > 2);
}
