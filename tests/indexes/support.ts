import { Database } from '../../src/api/database.ts';
import { Session, type SessionOptions } from '../../src/api/session.ts';
import type { Cache } from '../../src/host/cache.ts';
import { testHost, type FakeRequest, type FakeRoute, type TestHost } from '../rig/host.ts';
import { sliceOf } from '../rig/ranges.ts';

export const ORIGIN = 'http://files.test';

/** Some files, each both local and on a server, and a cache that outlasts connections. */
export class World {
  readonly host: TestHost;
  /** By name. A test may change the bytes, also while they are open. */
  readonly cached = new Map<string, Uint8Array>();
  serve = (bytes: Uint8Array, request: FakeRequest, etag: string): FakeRoute => sliceOf(bytes, request, etag);
  readonly #files = new Map<string, { bytes: Uint8Array; etag: string }>();
  #writes = 0;

  constructor() {
    const answer = (request: FakeRequest): FakeRoute => {
      const file = this.#files.get(new URL(request.url).pathname.slice(1));
      return file === undefined ? { status: 404 } : this.serve(file.bytes, request, file.etag);
    };
    this.host = Object.assign(testHost({ routes: { [ORIGIN]: answer } }), { cache: this.#cache() });
  }

  write(name: string, content: string | Uint8Array): void {
    this.host.writeFile(name, content);
    this.#files.set(name, { bytes: Buffer.from(content), etag: `"${++this.#writes}"` });
  }

  connect(options: SessionOptions = {}): { db: Database; session: Session } {
    const session = new Session(this.host, options, { batchBytes: 20_000, sampleBytes: 2000 });
    return { db: new Database(session), session };
  }

  /** On a connection of its own. */
  async rows(sql: string, options?: SessionOptions): Promise<readonly object[]> {
    return (await this.connect(options).db.query(sql)).rows;
  }

  async analyze(sql: string, options?: SessionOptions): Promise<string> {
    return (await this.rows(`EXPLAIN ANALYZE ${sql}`, options)).map((row) => Object.values(row)).join('\n');
  }

  /** The answer as it would be if there were no index. */
  async scanned(sql: string): Promise<object> {
    const { columns, rows } = await new Database(new Session({ ...this.host, cache: undefined })).query(sql);
    return { columns, rows };
  }

  #cache(): Cache {
    const { cached } = this;
    return {
      chosen: true,
      list: () => [...cached.keys()],
      open(name) {
        const bytes = cached.get(name) as Uint8Array;
        const read = (into: Uint8Array, position: number): number => Buffer.from(bytes).copy(into, 0, position);
        return { path: name, size: bytes.length, version: () => '', read, close() {} };
      },
      draft(name) {
        const parts: Uint8Array[] = [];
        return {
          append: (bytes) => parts.push(bytes.slice()),
          commit: () => cached.set(name, Buffer.concat(parts)),
          discard() {},
        };
      },
      remove: (name) => cached.delete(name),
      stamp: () => ({ version: '', changedMs: 0 }),
    };
  }
}

/** A CSV file of orders, about 60 bytes each. */
export function orders(count: number, price = (id: number): number => id % 997): string {
  const line = (id: number): string => `${id},${(id * 7919) % 1000},${price(id)},${'note '.repeat(9)}\n`;
  return `id,customer,price,note\n${Array.from({ length: count }, (_, id) => line(id)).join('')}`;
}
