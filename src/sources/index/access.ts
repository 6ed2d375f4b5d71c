/** Chooses between a file's indexes and its scan. The trees count each range exactly, so only the prices are guesses. */
import type { ScanRequest } from '../../catalog/source.ts';
import { grouped } from '../../data/counted.ts';
import type { Index } from './index-file.ts';
import { probe, type Probe } from './probe.ts';

/** The records that any of some probes find. */
export type Leg = readonly Probe[];

/** The records that all the legs find. */
export interface Access {
  readonly legs: readonly Leg[];
  /** The legs' entries hold every column that is wanted, so the file is not read. */
  readonly covered: boolean;
}

export interface Medium {
  readonly local: boolean;
  readonly size: number;
}

/** In nanoseconds: scanning a byte, beginning a read with others in flight, and getting an entry into the file's order. */
const LOCAL = { byte: 1, read: 2000 };
const REMOTE = { byte: 60, read: 2e6 };
const ENTRY = 200;

/** Undefined if the scan looks cheaper. Throws Damage. */
export function chooseAccess(indexes: readonly Index[], request: ScanRequest, medium: Medium): Access | undefined {
  if (indexes.length === 0) return undefined;
  const { columns, filters = [], anyOf, limit = Infinity } = request;
  const rows = Math.max(indexes[0].tree.count, 1);
  const prices = medium.local ? LOCAL : REMOTE;
  const probesFor = (tests: typeof filters): Probe[] =>
    indexes.map((index) => probe(index, tests)).toSorted((a, b) => a.count - b.count);
  const probes = probesFor(filters);
  const union = anyOf?.map((branch) => probesFor([...filters, ...branch])[0]);
  const selective = [...probes.filter(({ depth }) => depth > 0).map((each) => [each]), ...(union ? [union] : [])];
  selective.sort((a, b) => countOf(a) - countOf(b));

  const covers = (legs: readonly Leg[]): boolean =>
    columns.every((name) => legs.some((leg) => columnsOf(leg).includes(name)));
  const costOf = (legs: readonly Leg[]): number => {
    const entries = ENTRY * legs.reduce((sum, leg) => sum + countOf(leg), 0);
    if (covers(legs)) return entries;
    // Each further leg is taken to be independent of those before.
    const share = legs.slice(1).reduce((product, leg) => (product * countOf(leg)) / rows, 1);
    const records = countOf(legs[0]) * share;
    const reads = legs[0].reduce((sum, { index, ranges, count }) => sum + ranges.length + count * index.scatter, 0);
    return entries + Math.min(records, reads) * prices.read + (records / rows) * medium.size * prices.byte;
  };
  const all = [...selective, ...probes.filter(({ depth }) => depth === 0).map((each) => [each])];
  const candidates = [
    ...all.map((leg) => [leg]),
    ...all.flatMap((leg, i) => all.slice(i + 1).map((other) => [leg, other])),
    ...selective.slice(2).map((_, i) => selective.slice(0, i + 3)),
  ];
  const [legs] = candidates.toSorted((a, b) => costOf(a) - costOf(b));
  // Under a limit the scan stops once it has met enough of the rows.
  const scan = medium.size * prices.byte * Math.min(1, limit / Math.max(countOf(all[0]), 1));
  return costOf(legs) < scan ? { legs, covered: covers(legs) } : undefined;
}

function countOf(leg: Leg): number {
  return leg.reduce((sum, { count }) => sum + count, 0);
}

/** The columns that every entry of a leg has. */
export function columnsOf([{ index }, ...others]: Leg): string[] {
  return others.every((other) => other.index === index) ? index.key.map(({ name }) => name) : [];
}

/** For EXPLAIN ANALYZE. */
export function describe({ legs, covered }: Access): string {
  const parts = legs.map((leg) => {
    const probes = [...new Set(leg.map(({ index }) => index))].map((index) => {
      const count = countOf(leg.filter((each) => each.index === index));
      return `${index.name} (${grouped(count)} of ${grouped(index.tree.count)} entries)`;
    });
    return probes.length > 1 ? `the union of ${probes.join(' and ')}` : probes[0];
  });
  return `${covered ? 'index-only scan' : 'index scan'} of ${parts.join(covered ? ' joined to ' : ' intersected with ')}`;
}
