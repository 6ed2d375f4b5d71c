/** Queries over one document, which comes in whatever pieces a test likes. */
import { Database } from '../../src/api/database.ts';
import { Session } from '../../src/api/session.ts';
import { encodeUtf8 } from '../../src/data/utf8.ts';
import type { Sizes } from '../../src/sources/record-cursor.ts';
import { testHost, type Arrival, type TestHostOptions } from '../rig/host.ts';

export type Content = string | Uint8Array;

export const URL = 'http://docs.test/doc';

/** Longer than any sample waits. */
const STALL_MS = 200;

export function database(options: TestHostOptions, sizes: Partial<Sizes> = {}): Database {
  return new Database(new Session(testHost(options), {}, sizes));
}

/** `select` has `$doc` for its table, as in `SELECT * FROM $doc`. */
export function sqlFor(select: string, format: string, location: string, path?: string, more = ''): string {
  const option = path === undefined ? '' : `, path => '${path.replaceAll("'", "''")}'`;
  return select.replaceAll('$doc', () => `read_${format}('${location}'${option}${more})`);
}

/** Each way for a document to come: as a file, in tiny batches, a byte at a time, and with a stall at each of so many bytes. */
export function* everyArrival(content: Content, stalls = 3): Generator<{ db: Database; location: string }> {
  const bytes = typeof content === 'string' ? encodeUtf8(content) : content;
  const remote = (body: Arrival[]) => ({ db: database({ routes: { [URL]: { body } } }), location: URL });
  yield { db: database({ files: { doc: bytes } }), location: 'doc' };
  yield { db: database({ files: { doc: bytes } }, { batchBytes: 7, sampleBytes: 1 }), location: 'doc' };
  yield remote(Array.from(bytes, (_, i) => ({ bytes: bytes.subarray(i, i + 1), delay: 10 })));
  const stride = Math.max(1, Math.floor(bytes.length / (stalls + 1)));
  for (let cut = stride; cut < bytes.length && stalls > 0; cut += stride)
    yield remote([{ bytes: bytes.subarray(0, cut) }, { bytes: bytes.subarray(cut), delay: STALL_MS }]);
}

/** The rows of a query over a local file. */
export async function rowsOf(format: string, doc: Content, select: string, path?: string, more?: string) {
  return (await database({ files: { doc } }).query(sqlFor(select, format, 'doc', path, more))).rows;
}
