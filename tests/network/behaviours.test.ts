import { brotliCompressSync, deflateSync, gzipSync } from 'node:zlib';
import { describe, expect, test } from 'vitest';
import type { FakeHandler, FakeRoute } from '../rig/host.ts';
import { brokenAt, inTurn, ORIGIN, serving } from './support.ts';

const body = Buffer.from('id\n1\n2\n3\n4\n');
const ROWS = [1, 2, 3, 4].map((id) => ({ id }));
const SQL = `SELECT * FROM '${ORIGIN}/a.csv'`;
const etag = '"v1"';
const cut = brokenAt(7, body, { headers: { etag } });
const rest = (headers: FakeRoute['headers'], bytes = '3\n4\n'): FakeRoute => ({
  status: 206,
  body: bytes,
  headers: { etag, 'content-range': 'bytes 7-10/11', ...headers },
});

describe('a server in trouble', () => {
  test.each(['7', 'Wed, 01 Jan 2025 00:00:07 GMT'])('is left alone until Retry-After: %s', async (after) => {
    const { db, host } = serving(inTurn({ status: 429, headers: { 'retry-after': after } }, { body }));
    expect((await db.query(SQL)).rows).toEqual(ROWS);
    expect(host.requests.map(({ at }) => at - host.requests[0].at)).toEqual([0, 7000]);
  });

  test.each<FakeRoute>([{ status: 503 }, { status: 502 }, { status: 408 }, { error: 'ECONNRESET' }])(
    'is outlasted if it gives %o for 5 s',
    async (fault) => {
      const { db, host, elapsed } = serving((): FakeRoute => (elapsed() < 5000 ? fault : { body }));
      expect((await db.query(SQL)).rows).toEqual(ROWS);
      expect(host.requests.length).toBeLessThan(15);
      expect(elapsed()).toBeLessThan(6500);
    },
  );

  test.each<[FakeRoute, string, number]>([
    [{ status: 500 }, 'answered 500', 30_000],
    [{ status: 429 }, 'answered 429', 30_000],
    [{ status: 429, headers: { 'retry-after': '2' } }, 'answered 429', 30_000],
    [{ delay: Infinity }, 'silent', 30_000],
    [{ body, ending: 'stall' }, 'silent', 30_000],
    [cut, 'cut short at byte 7 of 11', 30_000],
    [{ error: 'ECONNREFUSED' }, 'ECONNREFUSED', 2000],
    [{ error: 'ENOTFOUND' }, 'ENOTFOUND', 2000],
    [{ error: 'CERT_HAS_EXPIRED' }, 'CERT_HAS_EXPIRED', 0],
    [{ status: 400 }, 'answered 400', 0],
    [{ status: 403 }, 'answered 403', 0],
    [{ status: 429, headers: { 'retry-after': '3600' } }, 'a wait of 3600 s', 0],
  ])('ends the query in time if it never recovers: %#', async (fault, message, ms) => {
    const { db, elapsed } = serving(() => fault);
    const failure = db.query(`SELECT * FROM 'https://me:hush@data.test/a.csv?key=hush'`);
    await expect(failure).rejects.toThrow(message);
    await expect(failure).rejects.not.toThrow('hush');
    expect(elapsed()).toBeLessThanOrEqual(ms);
  });

  test('is shown as throttled while the query waits for it', async () => {
    const slowCut = { ...cut, body: [{ bytes: 'id\n1\n' }, { bytes: '2\n', delay: 1000 }] };
    const { db } = serving(inTurn(slowCut, { status: 429, headers: { 'retry-after': '7' } }, rest({})));
    const states = [];
    for await (const { sources } of db.refine(SQL)) states.push(sources[0].state);
    expect([states.includes('throttled'), states.at(-1)]).toEqual([true, 'done']);
  });

  test('is borne with for as long as each attempt gets further', async () => {
    let count = 0;
    const { db, elapsed } = serving(() => (++count < 11 ? brokenAt(count, body, { ending: 'stall' }) : { body }));
    expect((await db.query(SQL)).rows).toEqual(ROWS);
    expect(elapsed()).toBeGreaterThan(60_000);
  });
});

describe('a body cut at a row boundary', () => {
  test('is resumed by Range', async () => {
    const { db, host } = serving(inTurn(cut, rest({})));
    expect((await db.query(SQL)).rows).toEqual(ROWS);
    expect(host.requests[1].headers).toMatchObject({ range: 'bytes=7-', 'if-range': etag });
  });

  test.each<[string, FakeRoute[]]>([
    ['answers Range with 200', []],
    ['sends another slice', [rest({ 'content-range': 'bytes 5-10/11' }, '2\n3\n4\n')]],
    ['refuses the range', [{ status: 416 }]],
    ['sends less than the rest', [rest({ 'content-range': 'bytes 7-8/11' }, '3\n')]],
  ])('gives each row once if the server %s', async (_, answers) => {
    const { db, host } = serving(inTurn(cut, ...answers, { body, headers: { etag } }));
    expect((await db.query(SQL)).rows).toEqual(ROWS);
    expect(host.requests.every(({ method }) => method === 'GET')).toBe(true);
  });

  test('is not resumed by Range on a weak validator', async () => {
    const { db, host } = serving(inTurn(brokenAt(7, body, { headers: { etag: `W/${etag}` } }), { body }));
    expect((await db.query(SQL)).rows).toEqual(ROWS);
    expect(host.requests[1].headers).not.toHaveProperty('range');
  });

  test.each<FakeRoute[]>([
    [{ body: 'id\n5\n6\n7\n8\n' }],
    [{ body: 'id\n1\n' }],
    [rest({ etag: '"v2"' }, '7\n8\n'), { body: 'id\n5\n6\n7\n8\n' }],
  ])('is never joined to another version: %#', async (...answers) => {
    await expect(serving(inTurn(cut, ...answers)).db.query(SQL)).rejects.toMatchObject({ code: '40001' });
  });
});

test('a redirect is followed as it is spelt, without the password', async () => {
  const location = 'https://other.test/a%2Fb.csv?sig=x%2By+z';
  const { db, host } = serving(inTurn({ status: 302, headers: { location } }, { body }));
  expect((await db.query(`SELECT * FROM 'https://me:pw@data.test/a.csv'`)).rows).toEqual(ROWS);
  expect(host.requests.map(({ url, headers }) => [url, 'authorization' in headers])).toEqual([
    [`${ORIGIN}/a.csv`, true],
    [location, false],
  ]);
});

test.each([
  ['a.csv', 'br', brotliCompressSync(body)],
  ['a.csv', 'deflate', deflateSync(body)],
  ['a.csv', 'gzip', body],
  ['a.csv.gz', 'gzip', gzipSync(body)],
  ['a.csv.gz', 'gzip', gzipSync(gzipSync(body))],
  ['a.csv.gz', 'br', brotliCompressSync(gzipSync(body))],
])('%s sent as %s is decoded by its content', async (name, coding, bytes) => {
  const { db } = serving(() => ({ body: bytes, headers: { 'content-encoding': coding } }));
  expect((await db.query(`SELECT * FROM '${ORIGIN}/${name}'`)).rows).toEqual(ROWS);
});

describe('a slow server', () => {
  test('has its first rows delivered at once, and is asked no more after a cancel', async () => {
    const { db, host, elapsed } = serving(() => ({ body: [{ bytes: body }], ending: 'stall' }));
    for await (const row of db.stream(SQL)) {
      expect([row, elapsed()]).toEqual([ROWS[0], 100]);
      break;
    }
    await host.clock.sleep(60_000);
    expect(host.requests).toMatchObject([{ aborted: true }]);
  });

  test('is asked no more after a cancel during a back-off', async () => {
    const { db, host } = serving(() => ({ status: 503, headers: { 'retry-after': '5' } }));
    await expect(db.query(SQL, [], { timeout: 1000 })).rejects.toMatchObject({ code: '57014' });
    await host.clock.sleep(60_000);
    expect(host.requests).toHaveLength(1);
  });

  test('that has sent nothing yet is not taken to have no rows', async () => {
    const late: FakeHandler = () => ({ body: [{ bytes: 'id\n' }, { bytes: '1\n', delay: 8000 }], delay: 8000 });
    const finals = [];
    for await (const { status, rows } of serving(late).db.refine(SQL)) if (status !== 'partial') finals.push(rows);
    expect(finals).toEqual([[{ id: 1 }]]);
  });
});
