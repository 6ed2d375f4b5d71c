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
      rows: execution?.recordsOf(reference.key) ?? 0,
      prefix:
        lookedUp === undefined &&
        !tables.losses.has(reference.key) &&
        !feed?.request.filters?.length &&
        !feed?.request.anyOf,
      bytes,
      ...(totalBytes !== undefined && { totalBytes }),
      requests,
      ...(retries > 0 && { retries }),
      ...(error !== undefined && { error: error.message }),
    };
  });
}
