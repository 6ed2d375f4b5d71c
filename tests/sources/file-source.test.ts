import { gzipSync } from 'node:zlib';
import { parse } from 'csv-parse/sync';
import { describe, expect, test } from 'vitest';
import { SchemaChange } from '../../src/catalog/source.ts';
import type { Host, TempFile } from '../../src/host/host.ts';
import { fileSource } from '../../src/sources/file-source.ts';
import { testBudget, testHost, type Arrival, type FakeRoute, type TestHost } from '../rig/host.ts';
import { everything, NEVER, open, readRows, scanBatches, scanRows, typesOf } from './reading.ts';
import { numberedCsv, randomTable, WRITERS } from './tables.ts';

const URL = 'http://example.test/data';
const small = { options: {}, sizes: { batchBytes: 300, sampleBytes: 200 } };
const remote = fileSource(URL, { options: {} });
const serving = (route: FakeRoute): TestHost => testHost({ routes: { [URL]: route } });
const slowly = (...pieces: string[]): Arrival[] => pieces.map((bytes) => ({ bytes, delay: 1000 }));

function parseWhole(name: string, text: string): unknown[][] {
  if (name.endsWith('.csv')) {
    const records = parse(text, { bom: true, from: 2 });
    return records.map(([id, note, amount]) => [Number(id), note === '' ? null : note, Number(amount)]);
  }
  const array = name.endsWith('.json') ? text : `[${text.trim().replaceAll('\n', ',')}]`;
  return (JSON.parse(array) as object[]).map((row) => Object.values(row) as unknown[]);
}

describe.each(Object.entries(WRITERS))('%s', (name, write) => {
  test('gives the rows of a whole-file parse, however it arrives', async () => {
    for (let seed = 1; seed <= 12; seed++) {
      const text = write(randomTable(seed, seed * 5));
      const stream = { body: text, maxChunk: seed % 4 === 0 ? 3 : 40 * seed };
      const host = testHost({
        seed,
        files: { [name]: text, [`${name}.gz`]: gzipSync(text), wide: Buffer.from(text, 'utf16le') },
        routes: { [URL]: stream, [`${URL}.gz`]: { ...stream, body: gzipSync(text) } },
        stdin: stream,
      });
      const budget = testBudget(seed % 2 === 0 ? 0 : Infinity);
      const sources = [name, `${name}.gz`, URL, `${URL}.gz`, 'stdin'].map((location) => fileSource(location, small));
      const format = name.endsWith('.csv') ? 'csv' : 'json';
      sources.push(fileSource('wide', { ...small, format, options: { encoding: 'utf-16le' } }));
      for (const [index, source] of sources.entries()) {
        expect(await readRows(source, host, budget), `seed ${seed}, source ${index}`).toEqual(parseWhole(name, text));
      }
      expect([host.openFiles.size, budget.reserved]).toEqual([0, 0]);
    }
  });

  test('every scan cuts its batches alike, and the bytes are fetched once', async () => {
    for (let seed = 1; seed <= 8; seed++) {
      const body = write(randomTable(seed, 100));
      const host = testHost({ seed, routes: { [URL]: { body, maxChunk: 50 * seed } } });
      const relation = await open(fileSource(URL, small), host);
      const late = host.clock.sleep(300).then(() => scanBatches(relation));
      const [first, ...others] = await Promise.all([scanBatches(relation), scanBatches(relation), late]);
      for (const other of [...others, await scanBatches(relation)]) expect(other).toEqual(first);
      const bytes = Buffer.byteLength(body);
      expect(host.requests).toMatchObject([{ bytesSent: bytes }]);
      expect(relation.transfer).toMatchObject({ bytes, totalBytes: bytes, requests: 1 });
    }
  });
});

describe('timing', () => {
  test('the sample ends 100 ms after the first record, and rows then come as they arrive', async () => {
    const host = serving({ body: slowly('id,name\n', '1,a\n', '2,b\n3,', 'c\n') });
    const start = host.clock.now();
    const relation = await open(remote, host);
    const times = [];
    for await (const _ of relation.scan(everything(relation), NEVER)) times.push(host.clock.now() - start);
    expect(times).toEqual([2100, 3000, 4000, 4000]);
  });

  test('a download runs a few MB ahead and then waits, for as long as it takes', async () => {
    const host = serving({ body: numberedCsv(600_000), maxChunk: 100_000 });
    const relation = await open(remote, host);
    await host.clock.sleep(3_600_000);
    expect(relation.transfer?.bytes).toBeGreaterThan(4 << 20);
    expect(relation.transfer?.bytes).toBeLessThan(5.2 * 2 ** 20);
    expect(relation.estimatedRows).toBeGreaterThan(500_000);
    expect(relation.estimatedRows).toBeLessThan(900_000);
    const batches = await scanBatches(relation, { columns: [], watchNewColumns: false });
    expect(batches.reduce((sum, rows) => sum + rows.length, 0)).toBe(600_000);
  });

  test('aborting ends a waiting scan and the download', async () => {
    const [host, query] = [serving({ body: 'id\n1\n', ending: 'stall' }), new AbortController()];
    const scan = scanBatches(await open(remote, host, testBudget(), query.signal));
    host.clock.after(1000, () => query.abort(new Error('enough')));
    await expect(scan).rejects.toThrow('enough');
    expect(host.requests).toMatchObject([{ aborted: true }]);
  });

  test.each(['first', 'later'])(
    'a huge %s record in small chunks is read a few times, not once a chunk',
    async (place) => {
      const huge = 'x'.repeat(2_000_000);
      const pieces = `"${huge}"\n`.match(/.{1,1000}/gs) ?? [];
      const body = [
        ...slowly(place === 'first' ? 'note\n' : 'note\na\n'),
        ...pieces.map((bytes) => ({ bytes, delay: 1 })),
      ];
      const inner = serving({ body, ending: 'stall' });
      let bytesRead = 0;
      const createTempFile = (): TempFile => {
        const file = inner.createTempFile();
        return { ...file, read: (into, position) => ((bytesRead += into.length), file.read(into, position)) };
      };
      const host: Host = { ...inner, createTempFile };
      const batches: string[][][] = [];
      const relation = await open(remote, host, testBudget(0));
      await expect(scanBatches(relation, undefined, batches)).rejects.toThrow('silent');
      expect(batches.flat(2).at(-1) === huge).toBe(true);
      expect(bytesRead).toBeLessThan(20 * huge.length);
    },
  );
});

describe('late surprises', () => {
  test('a wider type is a SchemaChange, but a scan keeps the types it began with', async () => {
    const relation = await open(remote, serving({ body: slowly('id,n\n1,1\n', '2,2\n', '3,x\n') }));
    const early = relation.scan(everything(relation), NEVER)[Symbol.asyncIterator]();
    await expect(scanBatches(relation)).rejects.toMatchObject({
      column: { name: 'n', type: 'text' },
      line: 4,
      hint: expect.stringContaining('columns option of read_csv') as string,
    });
    expect(await scanBatches(relation)).toEqual([[[1, '1']], [[2, '2']], [[3, 'x']]]);
    await early.next();
    await early.next();
    await expect(early.next()).rejects.toBeInstanceOf(SchemaChange);
  });

  test('JSON may grow until all of it has been watched', async () => {
    const relation = await open(remote, serving({ body: slowly('{"a":1}\n', '{"a":2,"b":true}\n') }));
    await scanBatches(relation, { columns: ['a'], watchNewColumns: false });
    expect(relation.mayGrow).toBe(true);
    expect(await scanRows(relation)).toEqual([
      [1, null],
      [2, true],
    ]);
    expect(relation.mayGrow).toBe(false);
    expect((await open(remote, serving({ body: '{"a":1}', maxDelay: 1 }))).mayGrow).toBe(false);
  });

  test('a survey takes what has arrived, or waits for all', async () => {
    const host = serving({ body: slowly('{"a":1}\n', '{"a":1.5}\n{"b"', ':"x"}\n') });
    const relation = await open(remote, host);
    expect(await relation.survey?.(false)).toBe(false);
    await host.clock.sleep(1000);
    expect([await relation.survey?.(false), typesOf(relation), relation.mayGrow]).toEqual([true, ['numeric'], true]);
    expect([await relation.survey?.(true), typesOf(relation), relation.mayGrow]).toEqual([
      true,
      ['numeric', 'text'],
      false,
    ]);
  });
});

describe('failures name the source and the place', () => {
  test.each<[FakeRoute, string]>([
    [{ body: 'id\n1\n2\n', ending: 'cut' }, 't, line 4: the response was cut short at byte 7'],
    [{ body: 'id\n"1\n2', ending: 'cut' }, 't, line 3: the response was cut short at byte 7'],
    [
      { body: '{"a":1}\n{"a"', headers: { 'content-length': '99' } },
      't, line 2: the response was cut short at byte 12 of 99',
    ],
    [{ body: 'id\n1\n', ending: 'stall' }, 't, line 3: the server was silent for 18 s at byte 5'],
    [{ delay: 31_000 }, 't: the server was silent for 18 s'],
    [{ status: 503 }, 't: the server answered 503 Service Unavailable'],
    [{ body: '\n<!DOCTYPE html>\n<p>Log in' }, 't: this is an HTML page'],
    [{ body: '<h1>Oops</h1>\n', headers: { 'content-type': 'text/html' } }, 't: this is an HTML page'],
    [{ body: 'a,b\n1,2\n3,4\n5\n', maxDelay: 0 }, 't, line 4: '],
    [{ body: slowly('a,b\n1,2\n', '3,4\n5\n') }, 't, line 4: '],
    [{ body: slowly('a,b\n1,2\n', '3,"4\n') }, 't, line 3: '],
    [{ body: slowly('[{"a":1},\n', '{"a":2}') }, 't, line 2: '],
  ])('%#', async (route, message) => {
    const host = serving(route);
    const line = /line (\d+)/.exec(message);
    await expect(readRows(remote, host)).rejects.toMatchObject({
      name: 'EddylineError',
      message: expect.stringContaining(message) as string,
      source: 't',
      ...(line && { line: Number(line[1]) }),
    });
  });

  test('CSV that a script sent as text/html is still CSV', async () => {
    expect(await readRows(remote, serving({ body: 'id\n1\n', headers: { 'content-type': 'text/html' } }))).toEqual([
      [1],
    ]);
  });

  test.each([0, 100, 200])('a file of 100 rows rewritten with %d during the query', async (rows) => {
    const host = testHost({ files: { 'a.csv': numberedCsv(100) } });
    const relation = await open(fileSource('a.csv', small), host);
    host.writeFile('a.csv', numberedCsv(rows));
    await expect(scanRows(relation)).rejects.toMatchObject({ code: '40001', source: 't' });
  });
});
