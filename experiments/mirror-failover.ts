/** Tukwila's dynamic collector: 10,000 rows at 1,000 a second, from a primary that hangs at row 4,000. */
import { rig } from '../tests/apis/rig.ts';
import type { FakeHandler } from '../tests/rig/host.ts';
import { digestTag, staticFile } from '../tests/rig/static-file.ts';
import { resultsOverTime, timeline, type Chart, type Run } from './scenario.ts';

const ROW_BYTES = 10;
const HEADER = 'id,value\n';
const [PRIMARY, MIRROR] = ['https://primary.test/t.csv', 'https://mirror.test/t.csv'];

/** Each row comes twice, so that a repeat cannot pass for a duplicate. */
export const ROWS = Array.from({ length: 10_000 }, (_, row) => ({ id: 10_000 + (row >> 1), value: 'abc' }));

const file = Buffer.from(HEADER + ROWS.map(({ id, value }) => `${id},${value}\n`).join(''));
const pace = { rate: 1000 * ROW_BYTES, chunkBytes: 50 * ROW_BYTES };
const hangsAt = HEADER.length + 4000 * ROW_BYTES;

async function run(routes: Record<string, FakeHandler>): Promise<Run> {
  const access = Object.keys(routes).map((url) => ({ url }));
  const { db, host } = await rig(() => ({ status: 404 }), { routes, tables: { t: { access } } });
  return timeline(db, host.clock, 'SELECT * FROM t');
}

function mirrored(validators?: Record<string, string>): Promise<Run> {
  return run({
    [PRIMARY]: staticFile(file, { ...pace, validators, hangsAt }),
    [MIRROR]: staticFile(file, { ...pace, validators }),
  });
}

/** A body of no stated length is waited for until the timeout, and then fetched again. */
function timedOut(): Promise<Run> {
  const attempts = [staticFile(file, { ...pace, hangsAt })];
  const handler: FakeHandler = (request) => {
    const route = (attempts.pop() ?? staticFile(file, pace))(request) as object;
    return { ...route, headers: { 'transfer-encoding': 'chunked' } };
  };
  return run({ [PRIMARY]: handler });
}

export async function mirrorFailover(): Promise<Record<'resume' | 'restart' | 'timeout', Run>> {
  return { resume: await mirrored({ etag: digestTag(file) }), restart: await mirrored(), timeout: await timedOut() };
}

export async function chart(): Promise<Chart> {
  const { resume, restart, timeout } = await mirrorFailover();
  return resultsOverTime('mirror-failover', 'A mirror hangs at 40%', {
    'Eddyline, resuming by range': resume,
    'Eddyline, without ranges': restart,
    'Fixed 10 s timeout': timeout,
  });
}
