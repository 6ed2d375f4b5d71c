import { Database } from '../../src/api/database.ts';
import { Session } from '../../src/api/session.ts';
import { testHost, type FakeHandler, type FakeRoute, type TestHost } from '../rig/host.ts';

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
