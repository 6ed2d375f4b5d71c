import { Database } from '../../src/api/database.ts';
import { Session } from '../../src/api/session.ts';
import { rig, type Rig } from '../apis/rig.ts';
import { testHost, type FakeHandler, type FakeRoute, type TestHost, type TestHostOptions } from '../rig/host.ts';

export const ORIGIN = 'https://data.test';

/** Answers with each route in turn, and then with the last one for ever. */
export function inTurn(...routes: readonly (FakeRoute | FakeHandler)[]): FakeHandler {
  let count = 0;
  return (request) => {
    const route = routes[Math.min(count++, routes.length - 1)];
    return typeof route === 'function' ? route(request) : route;
  };
}

export function stopwatch({ clock }: TestHost): () => number {
  const start = clock.now();
  return () => clock.now() - start;
}

export function serving(handler: FakeHandler, seed = 1): { db: Database; host: TestHost; elapsed: () => number } {
  const host = testHost({ seed, routes: { [ORIGIN]: handler, 'https://other.test': handler } });
  const db = new Database(new Session(host, {}, { sampleBytes: 64, batchBytes: 256 }));
  return { db, host, elapsed: stopwatch(host) };
}

/** The route breaks off after `count` bytes of its body, having declared them all. */
export function brokenAt(count: number, body: Uint8Array, route: FakeRoute = {}): FakeRoute {
  const headers = { 'content-length': String(body.length), ...route.headers };
  return { ending: 'cut', ...route, headers, body: body.subarray(0, count) };
}

/** A connection to these routes. `sent` counts the bytes served from the URLs that contain some text. */
export async function network(
  routes: TestHostOptions['routes'],
  setup: Parameters<typeof rig>[1] = {},
): Promise<Rig & { sent(part?: string): number }> {
  const made = await rig(() => ({ status: 404 }), { ...setup, routes });
  const sent = (part = ''): number =>
    made.host.requests.reduce((sum, { url, bytesSent }) => sum + (url.includes(part) ? bytesSent : 0), 0);
  return { ...made, sent };
}

/** About `size` bytes, most of whose line breaks are in quotes. `totals` are its rows, ids and letters. */
export function quotedCsv(size: number): { bytes: Buffer; totals: number[] } {
  const note = '1,a line that could pass for a record\n'.repeat(26);
  const count = Math.floor(size / (note.length + 8));
  const records = Array.from({ length: count }, (_, id) => `${id},"${note}"\n`);
  return {
    bytes: Buffer.from(`id,note\n${records.join('')}`),
    totals: [count, (count * (count - 1)) / 2, count * note.length],
  };
}

export function csvOf(rows: readonly object[]): Buffer {
  const lines = [Object.keys(rows[0]), ...rows.map((row) => Object.values(row))];
  return Buffer.from(lines.map((fields) => `${fields.join(',')}\n`).join(''));
}

/** A list whose pages are joined by Link headers. */
export function pagesOf(rows: readonly object[], size: number): FakeHandler {
  return ({ url }) => {
    const from = Number(new URL(url).searchParams.get('from'));
    const headers = from + size < rows.length ? { link: `<?from=${from + size}>; rel=next` } : undefined;
    return { body: JSON.stringify(rows.slice(from, from + size)), headers, delay: 50, maxDelay: 0 };
  };
}

export async function streamed({ db }: Rig, sql: string): Promise<object[]> {
  const rows: object[] = [];
  for await (const row of db.stream(sql)) rows.push(row);
  return rows;
}
