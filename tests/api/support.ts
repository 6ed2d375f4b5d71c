import { Database } from '../../src/api/database.ts';
import { Session } from '../../src/api/session.ts';
import { testHost } from '../rig/host.ts';

/** A connection in virtual time, whose schema samples are short enough for a test to put a surprise after one. */
export function connectTo(hostOptions = {}, options = {}, sizes = {}) {
  const host = testHost(hostOptions);
  const session = new Session(host, options, { sampleBytes: 256, batchBytes: 256, ...sizes });
  return { db: new Database(session), host, session };
}

export async function all(items) {
  const taken = [];
  for await (const item of items) taken.push(item);
  return taken;
}

export function lines(count, line) {
  return Array.from({ length: count }, (_, i) => `${line(i)}\n`).join('');
}
