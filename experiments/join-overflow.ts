/** A one-to-one join of two shuffled inputs that come in bursts, with less memory than it needs. */
import { Database } from '../src/api/database.ts';
import { Session } from '../src/api/session.ts';
import type { Pool } from '../src/storage/pool.ts';
import { Dice } from '../tests/rig/dice.ts';
import { testHost, type Arrival, type TestHost } from '../tests/rig/host.ts';
import { resultsOverTime, timeline, type Chart, type Run } from './scenario.ts';

export const ROWS = 100_000;
export const GAP_MS = 2000;
const BURST_ROWS = 10_000;

/** Enough for both inputs, their indexes and their spools. */
const NEEDED_BYTES = 56 << 20;

export interface Overflowed extends Run {
  readonly limit: number;
  readonly peak: number;
}

export interface Inputs {
  /** Every left row has the key 0. */
  readonly hot?: boolean;
  /** The right input brings only one in this many of its rows, in the same time. */
  readonly thinned?: number;
}

function setUp(
  share: number,
  { hot = false, thinned = 1 }: Inputs,
): { db: Database; sql: string; host: TestHost; pool: Pool } {
  const dice = new Dice(11);
  const keys = Array.from({ length: ROWS }, (_, key) => key);
  const left = bursts(
    dice.shuffled(keys).map((key) => (hot ? 0 : key)),
    BURST_ROWS,
  );
  const right = bursts(dice.shuffled(keys.filter((key) => key % thinned === 0)), BURST_ROWS / thinned);
  const host = testHost({ routes: { 'http://a.test/l.csv': { body: left }, 'http://b.test/r.csv': { body: right } } });
  const session = new Session(host, { memory: Math.round(share * NEEDED_BYTES), settings: { batch_size: 1024 } });
  const sql = `SELECT k, l.note = r.note AS same FROM 'http://a.test/l.csv' AS l JOIN 'http://b.test/r.csv' AS r USING (k)`;
  const db = new Database(session);
  return { db, sql, host, pool: session.pool };
}

/** `share` is of the memory that it needs. */
export async function joinOverflow(share: number, inputs: Inputs = {}): Promise<Overflowed> {
  const { db, sql, host, pool } = setUp(share, inputs);
  return { ...(await timeline(db, host.clock, sql)), limit: pool.limit, peak: pool.peak };
}

/** The inputs that had partitions spilled, numbered from 1. */
export async function flushedInputs(share: number, inputs: Inputs): Promise<Set<string>> {
  const { db, sql } = setUp(share, inputs);
  const { rows } = await db.query(`EXPLAIN ANALYZE ${sql}`);
  return new Set(JSON.stringify(rows).match(/(?<=ms: input )\d/g));
}

function bursts(keys: readonly number[], size: number): Arrival[] {
  return Array.from({ length: keys.length / size }, (_, burst) => {
    const lines = keys
      .slice(burst * size, (burst + 1) * size)
      .map((key) => `${key},${`note ${key}`.padEnd(100, '.')}\n`);
    return { bytes: (burst === 0 ? 'k,note\n' : '') + lines.join(''), delay: burst === 0 ? 0 : GAP_MS };
  });
}

export async function chart(): Promise<Chart> {
  return resultsOverTime('join-overflow', 'A join that spills catches up while its sources stall', {
    '5% of the memory needed': await joinOverflow(0.05),
    '25%': await joinOverflow(0.25),
    '100%': await joinOverflow(1),
  });
}
