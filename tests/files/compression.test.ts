import { readFileSync } from 'node:fs';
import { gzipSync } from 'node:zlib';
import { DuckDBInstance } from '@duckdb/node-api';
import { expect, onTestFinished, test } from 'vitest';
import { formatOfContent, formatOfPath } from '../../src/catalog/formats/formats.ts';
import { encodeUtf8 } from '../../src/data/utf8.ts';
import { inflated, joined } from '../../src/io/filters.ts';
import { all } from '../api/support.ts';
import { testHost } from '../rig/host.ts';
import { startServer } from '../rig/server.ts';
import { connectOnDisk, folderOf, valuesOf } from './support.ts';

/** `printf 'n\n1\n2\n' | zstd`, which ends in a checksum. */
const FRAME = Buffer.from('28b52ffd04583100006e0a310a320a3100998e', 'hex');
const SKIPPABLE = Buffer.from('502a4d1802000000abcd', 'hex');

async function* cut(bytes: Uint8Array, size: number): AsyncGenerator<Uint8Array> {
  for (let start = 0; start < bytes.length; start += size) yield bytes.subarray(start, start + size);
}

async function inflate(bytes: Uint8Array, size = bytes.length): Promise<string> {
  return Buffer.from(joined(await all(inflated(cut(bytes, size), testHost())))).toString();
}

test('zstd frames are read in turn, however they are cut', async () => {
  const bytes = Buffer.concat([SKIPPABLE, FRAME, SKIPPABLE, FRAME]);
  for (let size = 1; size <= bytes.length; size++) expect(await inflate(bytes, size)).toBe('n\n1\n2\n'.repeat(2));
});

test('zstd that is cut short, changed or followed by rubbish is an error', async () => {
  const cuts = Array.from({ length: FRAME.length - 4 }, (_, i) => FRAME.subarray(0, i + 4));
  const changed = Buffer.from(FRAME.toString('latin1').replace('2\n', '3\n'), 'latin1');
  for (const bytes of [...cuts, changed, Buffer.concat([FRAME, Buffer.from('rubbish')])])
    await expect(inflate(bytes)).rejects.toThrow('damaged or incomplete zstd');
});

test('zstd is known by its content, in a file or as a Content-Encoding', async () => {
  const folder = folderOf({});
  const duckdb = await (await DuckDBInstance.create()).connect();
  await duckdb.run(
    `COPY (SELECT n, md5(n::text) FROM range(50000) t(n)) TO '${folder}/a' (FORMAT csv, COMPRESSION zstd)`,
  );
  const body = readFileSync(`${folder}/a`);
  const server = await startServer({
    '/a.csv': { body, headers: { 'content-encoding': 'zstd' } },
    '/a.csv.zst': { body },
  });
  onTestFinished(() => server.close());
  const sums = [`${folder}/a`, server.url('/a.csv'), server.url('/a.csv.zst')].map(
    (path) => `(SELECT sum(n) FROM '${path}')`,
  );
  expect(await valuesOf(connectOnDisk(), `SELECT ${sums.join()}`)).toEqual([sums.map(() => 1_249_975_000)]);
});

test('a bomb is refused at its limit, and comes in small pieces until then', async () => {
  const block = Buffer.from('0200100a', 'hex');
  const bomb = Buffer.concat([Buffer.from('28b52ffd0058', 'hex'), ...Array<Buffer>(100_000).fill(block)]);
  let [total, largest] = [0, 0];
  const drain = async (): Promise<void> => {
    for await (const { length } of inflated(cut(bomb, bomb.length), testHost()))
      [total, largest] = [total + length, Math.max(largest, length)];
  };
  await expect(drain()).rejects.toMatchObject({ code: '54000' });
  expect([total, largest]).toEqual([512 << 20, 128 << 10]);
});

test('gzip may end in zeros, but a member after them is not dropped in silence', async () => {
  const [first, second] = [gzipSync('n\n1\n'), gzipSync('2\n')];
  const read = (...parts: Uint8Array[]): Promise<unknown> =>
    valuesOf(connectOnDisk(), `SELECT n FROM '${folderOf({ 'a.csv.gz': Buffer.concat(parts) })}/a.csv.gz'`);
  for (const length of [1, (64 << 10) - first.length, 3 << 20]) {
    expect(await read(first, Buffer.alloc(length))).toEqual([[1]]);
    await expect(read(first, Buffer.alloc(length), second)).rejects.toThrow('damaged or incomplete gzip');
  }
});

test('a window past the limit, and other compressions, are refused by name', async () => {
  await expect(inflate(Buffer.from('28b52ffd00a00100000000', 'hex'))).rejects.toThrow('window of more than 128 MB');
  await expect(inflate(Buffer.from('BZh91AY&SY...'))).rejects.toThrow('bzip2 is not supported');
  await expect(inflate(Buffer.from('fd377a585a000004', 'hex'))).rejects.toThrow('xz is not supported');
});

test.each([
  ['A.CSV.gz', 'application/json', '{', 'csv'],
  ['a.b.ndjson.zst', 'text/csv', 'a', 'json'],
  ['a', 'application/vnd.api+json; charset=utf-8', '1', 'json'],
  ['a', 'text/csv', '[a]', 'csv'],
  ['a.txt', 'text/plain', '\ufeff\n [', 'json'],
  ['a', 'text/csv', 'PAR1\x15', 'parquet'],
  ['a', undefined, 'PAR1,PAR2', 'csv'],
  ['a', undefined, '<?xml version="1.0"?><a/>', 'xml'],
  ['a', undefined, '<DATE>,<OPEN>', 'csv'],
  ['a', 'application/atom+xml', '', 'xml'],
  ['a', 'application/octet-stream', 'PK\x03\x04', 'xlsx'],
])('%s, sent as %s and starting %j, is %s', (path, contentType, head, format) => {
  expect(formatOfPath(path) ?? formatOfContent(encodeUtf8(head), contentType)).toBe(format);
});

test('a format that only its bytes tell is fetched once', async () => {
  const server = await startServer({ '/export': { body: gzipSync('[{"n": 1}]') } });
  onTestFinished(() => server.close());
  expect(await valuesOf(connectOnDisk(), `SELECT n FROM '${server.url('/export')}'`)).toEqual([[1]]);
  expect(server.requests).toHaveLength(1);
});
