import { gzipSync } from 'node:zlib';
import { describe, expect, test } from 'vitest';
import { Broker } from '../../src/io/broker.ts';
import { openRanges, readRange, type Ranges } from '../../src/io/ranges.ts';
import { SourceFile } from '../../src/io/source-file.ts';
import { Dice } from '../rig/dice.ts';
import { testBudget, testHost, type FakeHandler, type TestHost } from '../rig/host.ts';
import { sliceOf } from '../rig/ranges.ts';
import { NEVER } from '../sources/reading.ts';

const ADDRESS = 'https://data.test/a.bin';
const CONTENT = Uint8Array.from({ length: 300_000 }, (_, i) => (i * i + (i >> 8)) % 251);

function open(location: string, host: TestHost): Promise<Ranges> {
  const context = { name: 't', host, budget: testBudget(), signal: NEVER, fired() {}, lost() {} };
  const address = { location, allow: undefined, broker: new Broker(host), encoding: undefined };
  return openRanges(new SourceFile(address, context), context);
}

async function served(handler: FakeHandler): Promise<{ ranges: Ranges; host: TestHost }> {
  const host = testHost({ routes: { 'https://data.test': handler } });
  return { ranges: await open(ADDRESS, host), host };
}

async function expectRandomReads(ranges: Ranges): Promise<void> {
  const dice = new Dice(1);
  expect(ranges.size).toBe(CONTENT.length);
  const read = async (): Promise<boolean> => {
    const start = dice.int(0, CONTENT.length);
    const end = Math.min(CONTENT.length, start + dice.int(0, 20_000));
    return Buffer.from(await readRange(ranges, start, end)).equals(CONTENT.subarray(start, end));
  };
  for (let round = 0; round < 5; round++) expect(await Promise.all(dice.list(6, 6, read))).not.toContain(false);
}

describe('any range reads rightly from', () => {
  let count = 0;
  const servers: Record<string, FakeHandler> = {
    'a plain server': (request) => sliceOf(CONTENT, request),
    'a server that ignores Range': () => CONTENT,
    'a server that begins to ignore Range': (request) =>
      request.headers.range?.startsWith('bytes=0-') ? sliceOf(CONTENT, request) : CONTENT,
    'a server that caps its slices': (request) => sliceOf(CONTENT, request, '"v1"', 3000),
    'a server that sends more than was asked': (request) =>
      sliceOf(CONTENT, { ...request, headers: { range: 'bytes=0-999999' } }),
    'a server that cuts slices short or fails': (request) => {
      const slice = sliceOf(CONTENT, request);
      if (++count % 5 === 0) return { status: 503 };
      return count % 2 === 0 ? slice : { ...slice, body: (slice.body as Uint8Array).subarray(0, 700), ending: 'cut' };
    },
    'a server that does not know the size': (request) =>
      request.headers.range === undefined ? CONTENT : { status: 206, headers: { 'content-range': 'bytes 0-9/*' } },
    'a redirect to another path': (request) =>
      request.url === ADDRESS ? { status: 302, headers: { location: '/b.bin' } } : sliceOf(CONTENT, request),
    'a gzip file': (request) => sliceOf(gzipSync(CONTENT), request),
  };
  test.each(Object.keys(servers))('%s', async (name) => expectRandomReads((await served(servers[name])).ranges));

  test('a local file', async () => expectRandomReads(await open('a', testHost({ files: { a: CONTENT } }))));
});

test('near ranges share a request, far ones overlap in time, and nothing is fetched twice', async () => {
  const { ranges, host } = await served((request) => ({ ...sliceOf(CONTENT, request), delay: 100 }));
  const wanted = [200_000, 100_000, 101_000].map((start) => ({ start, end: start + 500 }));
  await ranges.load(wanted);
  await ranges.load(wanted);
  const [, ...slices] = host.requests;
  expect(slices.map(({ headers }) => headers.range)).toEqual(['bytes=100000-101499', 'bytes=200000-200499']);
  expect(slices[0].at).toBe(slices[1].at);
  expect(ranges.transfer).toMatchObject({ requests: 3, bytes: 4096 + 2000, totalBytes: CONTENT.length });
});

test('a whole response is fetched once', async () => {
  const { ranges, host } = await served(() => CONTENT);
  await expectRandomReads(ranges);
  expect(host.requests).toHaveLength(1);
});

test('an empty resource has no bytes', async () => {
  expect((await served((request) => sliceOf(new Uint8Array(), request))).ranges.size).toBe(0);
});

test.each<[string, FakeHandler]>([
  ['ETag', (request) => sliceOf(CONTENT, request, '"v2"')],
  ['size', (request) => sliceOf(CONTENT.subarray(1), request)],
  ['size, sent whole', () => CONTENT.subarray(1)],
  ['size, now too small', (request) => sliceOf(CONTENT.subarray(0, 10), request)],
])('versions are not mixed when they differ in %s', async (_, later) => {
  let count = 0;
  const { ranges } = await served((request) => (count++ === 0 ? sliceOf(CONTENT, request) : later(request)));
  await expect(readRange(ranges, 50_000, 60_000)).rejects.toMatchObject({ code: '40001' });
});

test('a slice from the wrong place is refused', async () => {
  const { ranges } = await served((request) => sliceOf(CONTENT, { ...request, headers: { range: 'bytes=0-4095' } }));
  await expect(readRange(ranges, 50_000, 60_000)).rejects.toThrow('other bytes than the range asked for');
});
