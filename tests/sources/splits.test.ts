import { gzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import type { Relation } from '../../src/catalog/source.ts';
import type { Host, LocalFile } from '../../src/host/host.ts';
import { fileSource } from '../../src/sources/file-source.ts';
import { readSplit, splitScan, type SplitScan } from '../../src/sources/splits.ts';
import { testHost } from '../rig/host.ts';
import { everything, open, readBySplits, scanBatches } from './reading.ts';
import { numberedCsv, randomTable, WRITERS } from './tables.ts';

function openFile(host: Host, name: string, splitBytes: number): Promise<Relation> {
  return open(fileSource(name, { options: {}, sizes: { splitBytes, batchBytes: 170, sampleBytes: 200 } }), host);
}

test.each(Object.entries(WRITERS))('splits of %s give the batches of a scan', async (name, write) => {
  let corrections = 0;
  for (let seed = 1; seed <= 30; seed++) {
    const table = randomTable(seed, 80);
    const host = testHost({ files: { [name]: write(table) } });
    const relation = await openFile(host, name, seed === 1 ? 1 : 13 * seed);
    const found = readBySplits(relation, host);
    expect(found.batches.flat(), `seed ${seed}`).toEqual(table);
    expect(relation.transfer?.bytes).toBe(relation.transfer?.totalBytes);
    expect(relation.mayGrow).toBe(false);
    expect(found.batches).toEqual(await scanBatches(relation));
    corrections += found.corrections;
    relation.close?.();
    expect(host.openFiles.size).toBe(0);
  }
  expect(corrections).toBeGreaterThan(0);
});

test('plain records are guessed right', async () => {
  const host = testHost({ files: { 'a.csv': numberedCsv(1000) } });
  expect(readBySplits(await openFile(host, 'a.csv', 500), host).corrections).toBe(0);
});

const table = randomTable(1, 60);
const [csv, lines, pretty] = ['unix.csv', 'lines.ndjson', 'pretty.json'].map((name) => WRITERS[name](table));

test.each([
  ['a.csv', csv, `1,ragged\n${'1,a,1\n'.repeat(50)}`],
  ['a.csv', csv, '1,"unclosed,1\n'],
  ['a.csv', csv, '1,a,widened\n'],
  ['a.ndjson', lines, `{"id":}\n${lines}`],
  ['a.ndjson', lines, `{"late":1}\n${lines}`],
  ['a.json', pretty.trimEnd().slice(0, -2), ''],
  ['a.json', pretty, 'garbage'],
])('a problem is the same by both routes, at its true line: %#', async (name, good, bad) => {
  const host = testHost({ files: { [name]: good + bad } });
  for (const splitBytes of [31, 100, 700]) {
    const scanned = await scanBatches(await openFile(host, name, splitBytes)).catch((error: unknown) => error);
    expect(scanned).toMatchObject({ line: good.split('\n').length });
    const relation = await openFile(host, name, splitBytes);
    await expect(async () => readBySplits(relation, host)).rejects.toEqual(scanned);
  }
});

test('a guess inside quotes does not run away', async () => {
  const filler = '1,a\n'.repeat(100_000);
  const inner = testHost({
    files: { 'a.csv': `id,note\n${'1,a\n'.repeat(100)}2,"${'3,b\n'.repeat(20_000)}4,"\n${filler}` },
  });
  let furthest = 0;
  const watched = (path: string): LocalFile => {
    const file = inner.open(path) as LocalFile;
    return { ...file, read: (into, at) => ((furthest = Math.max(furthest, at + into.length)), file.read(into, at)) };
  };
  const relation = await openFile(inner, 'a.csv', 1000);
  const scan = splitScan(relation, everything(relation)) as SplitScan;
  for (let index = 1; index <= 80; index++) readSplit(scan.split(index), { ...inner, open: watched }, () => {});
  expect(furthest).toBeLessThan(200_000);
});

test('a file that changes is an error', async () => {
  const host = testHost({ files: { 'a.csv': numberedCsv(100) } });
  const relation = await openFile(host, 'a.csv', 300);
  host.writeFile('a.csv', numberedCsv(101));
  expect(() => readBySplits(relation, host)).toThrow('t: the file changed');
});

test('small and compressed files are not split', async () => {
  const host = testHost({ files: { 'small.csv': numberedCsv(3), 'a.csv.gz': gzipSync(numberedCsv(1000)) } });
  for (const name of ['small.csv', 'a.csv.gz']) {
    const relation = await openFile(host, name, 100);
    expect([relation.local, splitScan(relation, everything(relation))]).toEqual([true, undefined]);
  }
});
