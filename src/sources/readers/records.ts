/** What the CSV and JSON readers share. */
import { sniff } from '../../formats/format.ts';
import type { FormatName, ReadOptions } from '../../formats/layout.ts';
import type { Resource } from '../../io/resource.ts';
import { FileRelation } from '../file-relation.ts';
import { takeSample } from '../sample.ts';
import type { ReadContext } from './reader.ts';

export async function openRecords(
  resource: Resource,
  format: FormatName,
  options: ReadOptions,
  context: ReadContext,
): Promise<FileRelation> {
  const { sizes, timeZone } = context;
  const sniffHead = (head: Uint8Array, last: boolean): ReturnType<typeof sniff> =>
    sniff(format, head, last, options, timeZone);
  return new FileRelation(resource, await takeSample(resource, sizes.sampleBytes, sniffHead, context), sizes, context);
}

export function announcesNextPage({ http }: Resource): boolean {
  return http?.next !== undefined || Boolean(http?.headers['x-next-page']);
}
