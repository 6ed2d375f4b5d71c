/** How far a query has got with each source. */
import type { Execution } from '../exec/execution.ts';
import { nameOf, type OpenTables } from './open-tables.ts';
import type { SourceProgress } from './results.ts';

export function progressOf(tables: OpenTables, execution: Execution | undefined): SourceProgress[] {
  return tables.references.map((reference) => {
    const { relation, failure } = tables.byKey.get(reference.key) ?? {};
    const {
      bytes = 0,
      totalBytes,
      requests = 0,
      retries = 0,
      throttled = false,
    } = relation?.transfer ?? tables.transfers.get(reference.key) ?? {};
    const error = failure ?? tables.losses.get(reference.key);
    const feed = execution?.feeds.find(({ key }) => key === reference.key);
    const lookedUp = execution?.inbox.recordsOf(reference.key);
    let state = feed?.state ?? (execution === undefined ? 'waiting' : 'stopped');
    if (lookedUp !== undefined && state !== 'reading')
      state = execution?.finished ? 'done' : requests > 0 ? 'reading' : 'waiting';
    return {
      name: nameOf(reference),
      state:
        failure !== undefined ? 'failed' : throttled && state !== 'done' && state !== 'stopped' ? 'throttled' : state,
      rows: (feed?.records ?? 0) + (lookedUp ?? 0),
      prefix: lookedUp === undefined && !tables.losses.has(reference.key) && !feed?.request.filters?.length,
      bytes,
      ...(totalBytes !== undefined && { totalBytes }),
      requests,
      ...(retries > 0 && { retries }),
      ...(error !== undefined && { error: error.message }),
    };
  });
}

export function describeProgress({ name, rows, bytes, requests, retries = 0, state }: SourceProgress): string {
  const repeated = retries > 0 ? ` (${retries} retried)` : '';
  return `Read ${name}: ${counted(rows, 'record')}, ${counted(bytes, 'byte')}, ${counted(requests, 'request')}${repeated}, ${state}`;
}

/** `1,234 rows`. */
export function counted(count: number, noun: string): string {
  return `${String(count).replace(/\B(?=(\d{3})+$)/g, ',')} ${noun}${count === 1 ? '' : 's'}`;
}
