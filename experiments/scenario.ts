/** An experiment as tests and charts share it: one query under several plans, in virtual time. */
import { Database } from '../src/api/database.ts';
import { Session, type SessionOptions } from '../src/api/session.ts';
import type { Clock } from '../src/host/host.ts';
import type { VirtualClock } from '../tests/rig/clock.ts';
import { testHost } from '../tests/rig/host.ts';

/** One plan's run. */
export interface Run {
  /** How many rows had been delivered, at each moment that some were. */
  readonly points: readonly (readonly [ms: number, rows: number])[];
  readonly ms: number;
  readonly rows: readonly object[];
}

export interface Line {
  readonly label: string;
  readonly points: readonly (readonly [x: number, y: number])[];
}

export interface Chart {
  /** Names the file, as in `mirror-failover`. */
  readonly name: string;
  readonly title: string;
  readonly xLabel: string;
  readonly yLabel: string;
  /** Where to cut the lines off. */
  readonly xMax?: number;
  /** Eddyline's own comes first. */
  readonly lines: readonly Line[];
}

/** A connection with no network, for tables that are registered. */
export function connection(settings: SessionOptions['settings'] = {}): { db: Database; clock: VirtualClock } {
  const host = testHost();
  return { db: new Database(new Session(host, { settings })), clock: host.clock };
}

export function range(count: number): number[] {
  return Array.from({ length: count }, (_, i) => i);
}

/** Streams a query to its end. */
export async function timeline(db: Database, clock: Clock, sql: string): Promise<Run> {
  const started = clock.now();
  const points = new Map([[0, 0]]);
  const rows: object[] = [];
  for await (const row of db.stream(sql)) points.set(clock.now() - started, rows.push(row));
  const ms = clock.now() - started;
  return { points: [...points.set(ms, rows.length)], ms, rows };
}

export function rowsBy({ points }: Run, ms: number): number {
  return points.findLast(([at]) => at <= ms)?.[1] ?? 0;
}

/** The usual chart: results over time, for each run by its label. */
export function resultsOverTime(name: string, title: string, runs: Readonly<Record<string, Run>>): Chart {
  const lines = Object.entries(runs).map(([label, { points }]) => ({
    label,
    points: points.map(([ms, rows]) => [ms / 1000, rows] as const),
  }));
  return { name, title, xLabel: 'Seconds', yLabel: 'Rows delivered', lines };
}

/** Processor time is not virtual, so work is counted instead: the rows that filters and probes have taken, by rows read. */
export async function workDone(db: Database, sql: string, table: string): Promise<Line['points']> {
  const points: [number, number][] = [[0, 0]];
  const refinement = db.refine(sql, [], { every: 0 });
  for await (const { sources } of refinement) {
    const counts = refinement.explain().match(/[\d,]+(?= rows? in,)/g) ?? [];
    const read = sources.find(({ name }) => name === table)?.rows ?? 0;
    points.push([read, counts.reduce((sum, count) => sum + Number(count.replaceAll(',', '')), 0)]);
  }
  return points;
}

export function workPerRow(points: Line['points']): number {
  const [rows, work] = points[points.length - 1];
  return work / rows;
}
