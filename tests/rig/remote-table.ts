/** A Source that plays a remote table in virtual time, with any mix of a paged scan and look-ups. */
import { batchOf, COVERED, type Source } from '../../src/api/index.ts';
import type { Capacity, Lookup, Relation, ScanRequest, SourceFilter } from '../../src/catalog/source.ts';
import type { Field } from '../../src/data/types.ts';
import { formatValue } from '../../src/data/text-form.ts';
import { Semaphore } from '../../src/io/waiting.ts';
import type { VirtualClock } from './clock.ts';

type Row = Readonly<Record<string, unknown>>;

export interface ScanPlay {
  readonly pageRows: number;
  /** How long a page takes. It may throw. */
  readonly pageMs: (page: number) => number;
  /** The columns on which it takes a list of values. */
  readonly filters?: readonly string[];
}

export interface LookupPlay extends Capacity {
  readonly needs: readonly string[];
  /** How long a request takes, when it is its turn. It may throw. */
  readonly latencyMs: (key: string) => number;
}

export interface TablePlay {
  readonly columns: readonly Field[];
  readonly rows: readonly Row[];
  readonly key?: readonly string[];
  readonly estimatedRows?: number;
  readonly scan?: ScanPlay;
  readonly lookups?: readonly LookupPlay[];
}

export interface RemoteTable extends Source {
  /** The keys that each look-up has been asked for. */
  readonly asked: readonly string[][];
  readonly sent: { pages: number; rows: number };
}

export function bigints(...names: string[]): Field[] {
  return names.map((name) => ({ name, type: 'bigint' }));
}

export function remoteTable(clock: VirtualClock, play: TablePlay): RemoteTable {
  const { columns, rows, key, estimatedRows, scan, lookups = [] } = play;
  const asked = lookups.map((): string[] => []);
  const sent = { pages: 0, rows: 0 };

  const scanOf = ({ pageRows, pageMs }: ScanPlay): Relation['scan'] =>
    async function* ({ columns: names, filters = [] }: ScanRequest) {
      const wanted = names.flatMap((name) => columns.filter((column) => column.name === name));
      const passing = filters.reduce((left, filter) => left.filter(passes(filter)), rows);
      for (let page = 0; page === 0 || page * pageRows < passing.length; page++) {
        await clock.sleep(pageMs(page));
        const some = passing.slice(page * pageRows, (page + 1) * pageRows);
        sent.pages++;
        sent.rows += some.length;
        yield batchOf(wanted, some);
      }
      yield COVERED;
    };

  const lookupOf = ({ needs, latencyMs, ...capacity }: LookupPlay, index: number, signal: AbortSignal): Lookup => {
    const slots = new Semaphore((capacity.concurrency ?? 16) * (capacity.batch ?? 1));
    const byKey = new Map<string, Row[]>();
    for (const row of rows.filter((each) => needs.every((name) => each[name] !== null))) {
      const spelt = needs.map((name) => row[name]).join();
      byKey.set(spelt, [...(byKey.get(spelt) ?? []), row]);
    }
    return {
      needs,
      capacity,
      fetch: (values, types) =>
        slots.hold(signal, async () => {
          const spelt = values.map((value, i) => formatValue(types[i], value ?? '', { timeZone: 'UTC' })).join();
          asked[index].push(spelt);
          await clock.sleep(latencyMs(spelt));
          return (wanted) => batchOf(wanted, byKey.get(spelt) ?? []);
        }),
    };
  };

  return {
    asked,
    sent,
    open: ({ signal }) =>
      Promise.resolve({
        columns,
        key,
        estimatedRows,
        scan: scan && scanOf(scan),
        lookups: lookups.map((lookup, index) => lookupOf(lookup, index, signal)),
        accepts: ({ column, operator }) => operator === '=' && (scan?.filters?.includes(column) ?? false),
      }),
  };
}

function passes({ column, type, values }: SourceFilter): (row: Row) => boolean {
  const spellings = new Set<unknown>(values.map((value) => formatValue(type, value ?? '', { timeZone: 'UTC' })));
  return (row) => spellings.has(typeof row[column] === 'number' ? String(row[column]) : row[column]);
}
