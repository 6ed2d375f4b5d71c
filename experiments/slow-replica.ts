/** River's graduated declustering: four replicas of one file, of which one runs at half speed. */
import { rig } from '../tests/apis/rig.ts';
import { digestTag, staticFile } from '../tests/rig/static-file.ts';
import { resultsOverTime, timeline, type Chart, type Run } from './scenario.ts';

export const ROW_COUNT = 8000;
const ROW_BYTES = 1000;
/** Four healthy replicas take 16 s. */
const RATE = (ROW_COUNT * ROW_BYTES) / 64;
const HEALTHY = [RATE, RATE, RATE, RATE];
const ONE_SLOW = [RATE, RATE / 2, RATE, RATE];

const urlOf = (replica: number): string => `https://replica${replica}.test/t.csv`;

function fileOf(first: number, count: number): Uint8Array {
  const lines = Array.from({ length: count }, (_, row) => `${`${first + row},`.padEnd(ROW_BYTES - 1, 'x')}\n`);
  return Buffer.from(`id,padding\n${lines.join('')}`);
}

/** Each replica has the whole file. */
async function declustered(rates: readonly number[]): Promise<Run> {
  const file = fileOf(0, ROW_COUNT);
  const validators = { etag: digestTag(file) };
  const served = rates.map(
    (sharedRate, i) => [urlOf(i), staticFile(file, { validators, sharedRate, chunkBytes: 8000 })] as const,
  );
  const tables = { t: { access: served.map(([url]) => ({ url })) } };
  const { db, host } = await rig(() => ({ status: 404 }), { routes: Object.fromEntries(served), tables });
  return timeline(db, host.clock, 'SELECT id FROM t');
}

/** Each replica is given a quarter to serve. */
async function partitioned(rates: readonly number[]): Promise<Run> {
  const share = ROW_COUNT / rates.length;
  const served = rates.map(
    (sharedRate, i) => [urlOf(i), staticFile(fileOf(i * share, share), { sharedRate })] as const,
  );
  const { db, host } = await rig(() => ({ status: 404 }), { routes: Object.fromEntries(served) });
  return timeline(db, host.clock, served.map(([url]) => `SELECT id FROM '${url}'`).join(' UNION ALL '));
}

export async function slowReplica(): Promise<Record<'adaptive' | 'fixed' | 'healthy', Run>> {
  return {
    adaptive: await declustered(ONE_SLOW),
    fixed: await partitioned(ONE_SLOW),
    healthy: await partitioned(HEALTHY),
  };
}

export async function chart(): Promise<Chart> {
  const { adaptive, fixed, healthy } = await slowReplica();
  return resultsOverTime('slow-replica', 'One of four replicas at half speed', {
    'Eddyline, ranges to whoever is free': adaptive,
    'A fixed quarter each': fixed,
    'A fixed quarter each, all healthy': healthy,
  });
}
