/** Several complete scans of one table. */
import { gzipSync } from 'node:zlib';
import { describe, expect, test } from 'vitest';
import type { Table } from '../../src/catalog/schema.ts';
import type { FakeHandler, FakeRoute } from '../rig/host.ts';
import { digestTag, staticFile, type StaticFile } from '../rig/static-file.ts';
import { csvOf, network, pagesOf, quotedCsv, streamed } from './support.ts';

const [A, B] = ['https://a.test/t.csv', 'https://b.test/t.csv'];
const ROWS = Array.from({ length: 1000 }, (_, id) => ({ id, name: `name ${id % 7}` }));
const TWICE = ROWS.map(({ id, name }) => ({ id: id % 500, name: name.slice(0, 4) }));
const byId = (rows: readonly object[]): object[] => (rows as typeof ROWS).toSorted((a, b) => a.id - b.id);

/** A healthy download takes 2 s. */
function served(bytes: Uint8Array, options: StaticFile & { hangs?: boolean } = {}): FakeHandler {
  const hangsAt = options.hangs ? Math.floor(0.4 * bytes.length) : Infinity;
  return staticFile(bytes, { rate: bytes.length / 2, chunkBytes: Math.ceil(bytes.length / 100), hangsAt, ...options });
}

function mirrors(a: FakeHandler | FakeRoute, b: FakeHandler | FakeRoute, table: Partial<Table> = {}) {
  return network({ [A]: a, [B]: b }, { tables: { t: { access: [{ url: A }, { url: B }], ...table } } });
}

describe('the first of two keyless mirrors hangs at 40%', () => {
  const file = csvOf(TWICE);
  const digest = { etag: digestTag(file) };

  test.each<[string, StaticFile['validators'], StaticFile['validators'], number]>([
    ['no validators', undefined, undefined, 1.7],
    ['different ETags', { etag: '"a"' }, { etag: '"b"' }, 1.7],
    ['one digest', digest, digest, 1.2],
  ])('with %s, every row comes once and in order', async (_, a, b, slack) => {
    const net = await mirrors(served(file, { validators: a, hangs: true }), served(file, { validators: b }));
    expect(await streamed(net, 'SELECT * FROM t')).toEqual(TWICE);
    expect(net.elapsed() / 2000).toBeLessThan(slack);
  });

  const sizeAndTime = '"65a1b2c3-2260"';

  describe.each([sizeAndTime, digestTag(Buffer.from(sizeAndTime))])(
    'and the other has other bytes under %s',
    (etag) => {
      const other = TWICE.map((row) => ({ ...row, name: 'NAME' }));
      const validators = { etag };
      const setUp = () => mirrors(served(file, { validators, hangs: true }), served(csvOf(other), { validators }));

      test('the read starts again', async () => {
        expect((await (await setUp()).db.query('SELECT * FROM t')).rows).toEqual(other);
      });

      test('and so do its snapshots', async () => {
        const snapshots = [];
        for await (const { rows } of (await setUp()).db.refine('SELECT DISTINCT name FROM t')) snapshots.push(rows);
        expect(snapshots.filter((rows) => rows.length > 1)).toEqual([]);
        expect(snapshots.at(-1)).toEqual([{ name: 'NAME' }]);
      });

      test('or fails, if rows were delivered', async () => {
        await expect(streamed(await setUp(), 'SELECT * FROM t')).rejects.toMatchObject({
          code: '40001',
          message: expect.stringMatching(/a\.test.*silent.*b\.test.*already read/),
        });
      });
    },
  );

  test.each([
    ['is shorter', TWICE.slice(0, 100)],
    ['has two values swapped', TWICE.with(1, TWICE[2]).with(2, TWICE[1])],
  ])('one that %s is not joined to it', async (_, rows) => {
    const net = await mirrors(served(file, { hangs: true }), served(csvOf(rows)));
    await expect(streamed(net, 'SELECT * FROM t')).rejects.toMatchObject({ code: '40001' });
  });

  test('a local, a compressed and an API mirror go on from it too', async () => {
    const routes = { [A]: served(file, { hangs: true }), 'https://api.test/t': pagesOf(TWICE, 100) };
    const files = { 't.csv': file, 't.json.gz': gzipSync(JSON.stringify(TWICE)) };
    for (const other of [{ url: 't.csv' }, { url: 't.json.gz' }, { api: 'api', path: '/t' }]) {
      const net = await network(routes, { files, tables: { t: { access: [{ url: A }, other] } } });
      expect(await streamed(net, 'SELECT * FROM t')).toEqual(TWICE);
      expect(net.elapsed()).toBeLessThan(2000);
    }
  });

  test('EXPLAIN ANALYZE tells the story, and what each mirror served', async () => {
    const net = await mirrors(served(file, { hangs: true }), served(file));
    const text = (await net.rows('EXPLAIN ANALYZE SELECT * FROM t')).join('\n');
    expect(text).toMatch(/hedge .*a\.test.*, so .*b\.test.* was started\n.*failover .*took over/);
    expect(text).toMatch(/by .*a\.test.*: [\d,]+ bytes, 1 request\n.*by .*b\.test.*: [\d,]+ bytes, 1 request/);
  });
});

describe('mirrors with a key', () => {
  const reversed = Buffer.from(JSON.stringify(ROWS.toReversed()));
  const withJson = (rows: readonly object[], json: Uint8Array) => {
    const url = 'https://b.test/t.json';
    const routes = { [A]: served(csvOf(rows), { hangs: true }), [url]: served(json) };
    return network(routes, { tables: { t: { key: 'id', access: [{ url: A }, { url }] } } });
  };

  test('may differ in order and format', async () => {
    expect(byId(await streamed(await withJson(ROWS, reversed), 'SELECT * FROM t'))).toEqual(ROWS);
    expect(await streamed(await withJson(ROWS, reversed), 'SELECT name FROM t')).toHaveLength(ROWS.length);
  });

  test('give each row once though a type widens after the failover', async () => {
    const rows = ROWS.map(({ id }) => ({ id, size: id === 450 ? 0.5 : id }));
    const net = await withJson(rows, Buffer.from(JSON.stringify(rows.toReversed())));
    expect(byId(await streamed(net, 'SELECT id, size + 0 AS size FROM t'))).toEqual(rows);
  });

  test.each([7, null])('lose no row whose key, %s, is not unique after all', async (id) => {
    const rows = [{ id, name: 'early' }, ...ROWS.slice(10), { id, name: 'late' }];
    const net = await withJson(rows, Buffer.from(JSON.stringify(rows.toReversed())));
    expect(await net.rows("SELECT name FROM t WHERE name NOT LIKE 'name%' ORDER BY 1")).toEqual([['early'], ['late']]);
  });

  test('keep their look-ups', async () => {
    const routes = { [A]: served(csvOf(ROWS), { rate: 100 }), 'https://api.test/t/999': JSON.stringify(ROWS[999]) };
    const access = [{ url: A }, { url: B }, { api: 'api', path: '/t/{id}' }];
    const net = await network(routes, { tables: { t: { key: 'id', access } } });
    expect(await net.rows('SELECT * FROM t WHERE id = 999')).toEqual([[999, ROWS[999].name]]);
    expect(net.elapsed()).toBeLessThan(2000);
  });
});

describe('a first mirror that', () => {
  const file = csvOf(ROWS);

  test.each<[string, FakeHandler | FakeRoute, number]>([
    ['is missing', { status: 404 }, 0],
    ['is a login page', { body: '<!doctype html>\n<p>', maxDelay: 0 }, 0],
    ['refuses connections', { error: 'ECONNREFUSED' }, 50],
    ['answers 503', { status: 503 }, 50],
    ['never answers', { delay: Infinity }, 450],
    ['is twenty times slower', served(file, { rate: file.length / 40, chunkBytes: 20 }), 1200],
    ['breaks its CSV halfway', served(Buffer.from(file.toString().replace('\n500,', '\n5,0,0'))), 1100],
  ])('%s costs little', async (_, first, ms) => {
    const net = await mirrors(first, served(file));
    expect(await streamed(net, 'SELECT * FROM t')).toEqual(ROWS);
    expect(net.elapsed()).toBeLessThan(2050 + ms);
  });

  test('trickles towards its first row is overtaken there', async () => {
    const long = csvOf([{ text: 'x'.repeat(100_000) }]);
    const net = await mirrors(staticFile(long, { rate: 2000, chunkBytes: 100 }), served(long));
    expect(await net.rows('SELECT length(text) FROM t')).toEqual([[100_000]]);
    expect(net.elapsed()).toBeLessThan(3500);
  });

  test('is quick is the only one asked', async () => {
    const net = await mirrors(served(file, { rate: file.length }), served(file));
    expect(await net.rows('SELECT count(*) FROM t')).toEqual([[1000]]);
    expect(net.host.requests).toHaveLength(1);
  });

  test('is as fast as the other keeps the work, after a short trial', async () => {
    const pace = { rate: file.length / 10 };
    const net = await mirrors(served(file, pace), served(file, pace));
    expect(await net.rows('SELECT count(*) FROM t')).toEqual([[1000]]);
    expect(net.sent('b.test') / file.length).toBeLessThan(0.1);
  });

  test('is slow and alone in holding the delivered rows is waited for', async () => {
    const net = await mirrors(
      served(file, { rate: file.length / 20, chunkBytes: 50 }),
      served(csvOf(ROWS.toReversed())),
    );
    expect(await streamed(net, 'SELECT * FROM t')).toEqual(ROWS);
  });

  test('is far slower loses its ranges too', async () => {
    const { bytes, totals } = quotedCsv(4e6);
    const validators = { etag: digestTag(bytes) };
    const net = await mirrors(
      staticFile(bytes, { validators, sharedRate: 1e5, chunkBytes: 4000 }),
      staticFile(bytes, { validators, sharedRate: 2e6 }),
    );
    expect(await net.rows('SELECT count(*) FROM t')).toEqual([[totals[0]]]);
    expect(net.elapsed()).toBeLessThan(3000);
    expect(net.sent() / bytes.length).toBeLessThan(1.15);
  });
});

test('a slow stand-in for a hung mirror does not keep a healthy one out', async () => {
  const [file, C] = [csvOf(ROWS), 'https://c.test/t.csv'];
  const net = await network(
    { [A]: served(file, { hangs: true }), [B]: served(file, { rate: file.length / 60 }), [C]: served(file) },
    { tables: { t: { access: [A, B, C].map((url) => ({ url })) } } },
  );
  expect(await streamed(net, 'SELECT * FROM t')).toEqual(ROWS);
  expect(net.elapsed()).toBeLessThan(6000);
});

test.each([
  [csvOf(ROWS), ROWS.length],
  [new Uint8Array(0), 0],
])('an empty file is the table only if every mirror agrees (%#)', async (other, n) => {
  const net = await mirrors({ body: '' }, { body: other });
  expect(await streamed(net, 'SELECT count(*) AS n FROM t')).toEqual([{ n }]);
});

test('a mirror that lacks a column gives no NULLs for it', async () => {
  const net = await mirrors(served(csvOf(ROWS), { hangs: true }), served(csvOf(ROWS.map(({ id }) => ({ id })))), {
    key: 'id',
  });
  expect((await net.error('SELECT * FROM t')).message).toContain('it has no column "name"');
});

test('if all fail, the answer is not final and the error names each, with no secret', async () => {
  const routes = { [A]: served(csvOf(ROWS), { hangs: true }), [B]: { status: 500 } };
  const access = [`${A}?token=hush`, `${B}?\${TOKEN}`, '${TOKEN}.csv', '${UNSET}'].map((url) => ({ url }));
  const net = await network(routes, { tables: { t: { access } }, environment: { TOKEN: 'hush' } });
  const { message } = await net.error('SELECT count(*) FROM t');
  expect(message).toMatch(/^t: every mirror failed: .*a\.test.*silent.*b\.test.*500.*does not exist.*UNSET/);
  expect(message).not.toContain('hush');
  expect(net.elapsed()).toBeLessThan(30_000);
  expect(await net.db.query('SELECT count(*) FROM t', [], { allowIncomplete: true })).toMatchObject({
    status: 'incomplete',
  });
  expect([net.session.pool.used, net.host.openFiles.size]).toEqual([0, 0]);
});

test.each([{}, { key: 'id' }])('a mirror that is a cut copy never passes for the table: %j', async (table) => {
  const net = await mirrors(served(csvOf(ROWS), { hangs: true }), staticFile(csvOf(ROWS.slice(0, 10))), table);
  await expect(net.db.query('SELECT count(*) FROM t')).rejects.toThrow('has fewer rows than those');
});
