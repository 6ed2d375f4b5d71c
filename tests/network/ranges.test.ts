/** One URL over several connections. */
import { describe, expect, test } from 'vitest';
import type { FakeHandler, FakeRoute } from '../rig/host.ts';
import { staticFile, type StaticFile } from '../rig/static-file.ts';
import { network, quotedCsv } from './support.ts';

const URL = 'https://data.test/big.csv';
const SQL = `SELECT count(*) AS n, sum(id) AS ids, sum(length(note)) AS letters FROM '${URL}'`;
const validators = { etag: '"v1"' };
const big = quotedCsv(15e6);
const medium = quotedCsv(3e6);

async function download(handler: FakeHandler, sql = SQL, memory?: number) {
  const net = await network({ [URL]: handler }, { session: { memory } });
  const rows = await net.rows(sql);
  return { ...net, answer: rows, ms: net.elapsed(), requests: net.host.requests };
}

describe('a 15 MB file with quoted line breaks', () => {
  const served = (options: StaticFile) =>
    download(staticFile(big.bytes, { validators, chunkBytes: 32 << 10, ...options }));

  test.each([1, 50])('comes 2.5 times faster past a cap on each connection, %d ms away', async (latencyMs) => {
    const { answer, ms, sent } = await served({ rate: 2e6, latencyMs });
    expect(answer).toEqual([big.totals]);
    expect(7500 / ms).toBeGreaterThan(2.5);
    expect(sent() / big.bytes.length).toBeLessThan(1.02);
  });

  test.each([1, 50])('comes no slower under a shared cap, %d ms away', async (latencyMs) => {
    const { answer, ms, requests } = await served({ sharedRate: 2e6, latencyMs });
    expect(answer).toEqual([big.totals]);
    expect(ms / (big.bytes.length / 2000 + latencyMs)).toBeLessThan(1.02);
    expect(requests.length).toBeLessThan(12);
  });

  test('is barely begun under a LIMIT', async () => {
    const { requests, sent } = await download(
      staticFile(big.bytes, { validators, rate: 2e6 }),
      `SELECT * FROM '${URL}' LIMIT 10`,
    );
    expect(requests).toHaveLength(1);
    expect(sent()).toBeLessThan(300_000);
  });

  test('is not fetched far ahead of a reader that has paused, and frees its memory', async () => {
    const { db, host, sent, session } = await network({ [URL]: staticFile(big.bytes, { validators, rate: 500_000 }) });
    for await (const { id } of db.stream(`SELECT id FROM '${URL}'`)) {
      if (id !== 2000) continue;
      await host.clock.sleep(60_000);
      break;
    }
    expect(host.requests.length).toBeGreaterThan(4);
    expect(sent()).toBeLessThan(10e6);
    expect(session.pool.used).toBe(0);
  });
});

describe('a slow download', () => {
  const rate = 400_000;

  test.each<[string, Uint8Array, StaticFile]>([
    ['is small', quotedCsv(900_000).bytes, { validators }],
    ['has no validator', medium.bytes, { validators: {} }],
    ['has a weak one', medium.bytes, { validators: { etag: 'W/"v1"' } }],
    ['offers no ranges', medium.bytes, {}],
  ])('stays one request if it %s', async (_, bytes, options) => {
    expect((await download(staticFile(bytes, { rate, ...options }))).requests).toHaveLength(1);
  });

  test('is striped by its date, if that is old enough to tell versions apart', async () => {
    const dated = { 'last-modified': 'Mon, 01 Jan 2024 00:00:00 GMT', date: 'Wed, 01 Jan 2025 00:00:00 GMT' };
    const { answer, ms } = await download(staticFile(medium.bytes, { rate, validators: dated }));
    expect([answer, ms < 4000]).toEqual([[medium.totals], true]);
  });

  test.each<[string, FakeRoute]>([
    ['the whole file', { body: medium.bytes, headers: validators }],
    ['429', { status: 429 }],
    ['nothing', { delay: Infinity }],
  ])('keeps its first connection if ranges are answered with %s', async (_, refusal) => {
    const whole = staticFile(medium.bytes, { rate, validators });
    const { answer, ms, sent } = await download((request) => (request.headers.range ? refusal : whole(request)));
    expect(answer).toEqual([medium.totals]);
    expect(ms).toBeLessThan(7600);
    expect(sent()).toBeLessThan(1.01 * medium.bytes.length);
  });

  test('is never joined to a newer version', async () => {
    const newer = Buffer.from(medium.bytes.toString().replaceAll('line', 'LINE'));
    const versions = [
      staticFile(medium.bytes, { rate, validators }),
      staticFile(newer, { rate, validators: { etag: '"v2"' } }),
    ];
    let count = 0;
    await expect(download((request) => versions[Number(++count > 4)](request))).rejects.toMatchObject({
      code: '40001',
    });
  });

  test('keeps within the concurrency that the catalog gives its origin', async () => {
    const url = 'https://api.test/big.csv';
    const routes = { [url]: staticFile(medium.bytes, { rate, validators }) };
    const { rows, elapsed } = await network(routes, { api: { concurrency: 2 }, tables: { t: url } });
    expect(await rows('SELECT count(*) FROM t')).toEqual([[medium.totals[0]]]);
    expect(elapsed()).toBeGreaterThan(3750);
    expect(elapsed()).toBeLessThan(4500);
  });

  test('tells EXPLAIN ANALYZE of the connections that it adds and drops', async () => {
    const { answer } = await download(
      staticFile(medium.bytes, { validators, sharedRate: rate }),
      `EXPLAIN ANALYZE ${SQL}`,
    );
    expect(answer.join('\n')).toMatch(/add connections .* trying 2\n.*drop connections .* back to 1/);
  });
});

describe('a download that stalls once', () => {
  const { bytes, totals } = quotedCsv(200_000);
  const stallingOnce = (options: StaticFile): FakeHandler => {
    const pace = { ...options, rate: 200_000, chunkBytes: 4000 };
    const first = [staticFile(bytes, { ...pace, hangsAt: 80_000 })];
    return (request) => (first.pop() ?? staticFile(bytes, pace))(request);
  };

  test('is asked for the rest as soon as its pace shows that', async () => {
    const { answer, ms, sent, requests } = await download(stallingOnce({ validators }));
    expect([answer, sent(), requests[0].aborted]).toEqual([[totals], bytes.length, true]);
    expect(ms).toBeLessThan(1500);
  });

  test('is fetched again after 3 s if there are no ranges', async () => {
    const { answer, ms } = await download(stallingOnce({}));
    expect([answer, ms < 4600]).toEqual([[totals], true]);
  });

  test('is not given up for a second response that differs', async () => {
    const slow = { body: [{ bytes: 'id,note\n1,a\n' }, { bytes: '2,b\n', delay: 6000 }] };
    const answers = [slow, { body: 'id,note\n7,x\n8,y\n' }];
    const { answer, requests } = await download(() => answers.shift() as FakeRoute);
    expect([answer, requests.length]).toEqual([[[2, 3, 2]], 2]);
  });
});
