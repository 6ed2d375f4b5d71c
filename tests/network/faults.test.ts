/** Whatever the server does, the answer is that of one whole version of the file, or an error. */
import { gzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { seededRandom, type FakeHandler, type FakeRoute } from '../rig/host.ts';
import { brokenAt, ORIGIN, serving } from './support.ts';

const RUNS = 1200;

/** Versions are equally long and begin alike, so that a mix would be well formed. */
function rowsOf(version: number): { id: number; version: number }[] {
  return Array.from({ length: 60 }, (_, id) => ({ id, version: id < 5 ? 0 : version }));
}

function scenario(seed: number): { handler: FakeHandler; transient: boolean; versions: number[] } {
  const random = seededRandom(seed);
  const pick = <T>(...choices: T[]): T => choices[Math.floor(random() * choices.length)];
  const ranges = pick('none', 'honest', 'honest', 'ignores If-Range', 'capped');
  const validator = pick('none', 'weak', 'strong', 'strong');
  const packing = pick('plain', 'plain', 'gzip file', 'gzip coding');
  const changes = random() < 0.3;
  let faults = pick(1, 2, 3, 4, 4, Infinity);
  let stalls = faults === Infinity ? Infinity : 1;
  const transient = faults !== Infinity && !changes;
  const versions = [0];

  const handler: FakeHandler = ({ headers: asked }) => {
    if (changes && versions.length < 9 && random() < 0.4) versions.push(versions.length);
    const version = versions.length - 1;
    const text = Buffer.from(
      `id,version\n${rowsOf(version)
        .map((row) => `${row.id},${row.version}\n`)
        .join('')}`,
    );
    const coded = packing === 'gzip coding';
    let body = packing === 'plain' ? text : gzipSync(text, { level: coded ? pick(0, 1, 9) : 6 });
    const etag = `${validator === 'weak' ? 'W/' : ''}"${version}"`;
    const headers: Record<string, string> = {
      ...(validator !== 'none' && { etag }),
      ...(coded && { 'content-encoding': 'gzip' }),
    };
    const start = Number(/\d+/.exec(asked.range ?? '')?.[0] ?? 0);
    const sliced = start > 0 && ranges !== 'none' && (ranges === 'ignores If-Range' || asked['if-range'] === etag);
    if (sliced && start >= body.length) return { status: 416 };
    if (sliced) {
      const end = Math.min(body.length, ranges === 'capped' ? start + 50 : Infinity);
      headers['content-range'] = `bytes ${start}-${end - 1}/${body.length}`;
      body = body.subarray(start, end);
    }
    const route: FakeRoute = { status: sliced ? 206 : 200, headers, body, maxChunk: 200 };
    if (faults-- <= 0) return route;
    const at = Math.floor(random() * body.length);
    if (random() < 0.15 && stalls-- > 0)
      return pick({ delay: Infinity }, brokenAt(at, body, { ...route, ending: 'stall' }));
    return pick<FakeRoute>(
      { status: pick(500, 502, 503, 429) },
      { error: 'ECONNRESET' },
      brokenAt(at, body, route),
      brokenAt(at, body, { ...route, ending: undefined }),
      { ...route, body: body.subarray(0, at), ending: 'cut' },
    );
  };
  return { handler, transient, versions };
}

test(`${RUNS} seeded runs give a right answer or an error, and no error for passing faults`, async () => {
  const outcomes = new Set<string>();
  for (let seed = 1; seed <= RUNS; seed++) {
    const { handler, transient, versions } = scenario(seed);
    const outcome = await serving(handler, seed)
      .db.query(`SELECT * FROM '${ORIGIN}/a.csv'`)
      .then(
        ({ rows }) => (versions.some((v) => JSON.stringify(rowsOf(v)) === JSON.stringify(rows)) ? 'right' : 'wrong'),
        (error: { code: string }) => error.code,
      );
    expect(transient ? ['right'] : ['right', '08006', '40001'], `seed ${seed}`).toContain(outcome);
    outcomes.add(outcome);
  }
  expect(outcomes.size).toBe(3);
}, 60_000);
