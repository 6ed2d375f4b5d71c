import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, lstatSync, readdirSync, readFileSync, statSync, symlinkSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { gunzipSync } from 'node:zlib';
import { parse } from 'csv-parse/sync';
import { describe, expect, test, vi } from 'vitest';
import { lines } from '../api/support.ts';
import { connectOnDisk, folderOf, valuesOf } from './support.ts';

const ROWS = `(VALUES (1.5, 'a,b', DATE '2026-01-02'), (NULL, '', NULL)) AS t (n, "t;x", d)`;
const OBJECTS = ['{"n":1.5,"t;x":"a,b","d":"2026-01-02"}', '{"n":null,"t;x":"","d":null}'];
const CSV = 'n,t;x,d\n1.5,"a,b",2026-01-02\n,"",\n';

function contents(folder: string): Record<string, string> {
  return Object.fromEntries(readdirSync(folder).map((name) => [name, readFileSync(`${folder}/${name}`, 'utf8')]));
}

test.each([
  ['a.csv', '', CSV],
  ['a.CSV.gz', '', CSV],
  ['a.txt', 'WITH CSV HEADER', CSV],
  ['a.json', '(FORMAT csv, HEADER 1)', CSV],
  ['a.tsv', '(HEADER false)', '1.5\ta,b\t2026-01-02\n\t""\t\n'],
  ['a.csv', "(DELIMITER ';', NULL 'a,b')", 'n;"t;x";d\n1.5;"a,b";2026-01-02\n'.concat('a,b;"";a,b\n')],
  ['a.csv', "(DELIMITER '.', HEADER off)", '"1.5".a,b.2026-01-02\n."".\n'],
  ['a.json', '', `[\n${OBJECTS.join(',\n')}\n]\n`],
  ['a.jsonl.gz', '', `${OBJECTS.join('\n')}\n`],
  ['a.ndjson', '(FORMAT json)', `${OBJECTS.join('\n')}\n`],
  ['a', "(FORMAT 'JSONL')", `${OBJECTS.join('\n')}\n`],
])('to %s %s', async (name, options, expected) => {
  const path = `${folderOf({})}/${name}`;
  const { rows } = await connectOnDisk().query(`COPY (SELECT * FROM ${ROWS}) TO '${path}' ${options}`);
  expect(rows).toEqual([{ count: 2 }]);
  expect(String(name.endsWith('.gz') ? gunzipSync(readFileSync(path)) : readFileSync(path))).toBe(expected);
});

test('a table, some of its columns, a file, and no rows', async () => {
  const folder = folderOf({});
  await connectOnDisk().query(`CREATE TABLE "T" ("A" int, b text); COPY "T" TO '${folder}/a.csv';
    COPY "T" TO '${folder}/a.json'; INSERT INTO "T" VALUES (1, 'x'); COPY "T" (b, "A") TO '${folder}/b.csv';
    COPY '${folder}/b.csv' TO '${folder}/b.tsv'`);
  expect(contents(folder)).toEqual({
    'a.csv': 'A,b\n',
    'a.json': '[]\n',
    'b.csv': 'b,A\nx,1\n',
    'b.tsv': 'b\tA\nx\t1\n',
  });
});

test.each([',', '\t', '|', ' '])('awkward text comes back the same, between %j', async (delimiter) => {
  const path = `${folderOf({})}/a.csv`;
  const texts = ['', ' x ', '"', 'a\r\nb', '\t|, ', 'é😀', '\\', '=1+1', 'x'.repeat(70_000)];
  const db = connectOnDisk();
  await db.query(`COPY (SELECT t, t AS u FROM unnest($1::text[]) AS t) TO '${path}' (DELIMITER '${delimiter}')`, [
    texts,
  ]);
  const expected = texts.map((text) => [text, text]);
  expect(parse(readFileSync(path), { delimiter, from: 2 })).toEqual(expected);
  expect(await valuesOf(db, `SELECT * FROM read_csv('${path}', delimiter => '${delimiter}')`)).toEqual(expected);
});

test.each(['b.csv', 'b.csv.gz', 'a.jsonl'])('a late type and a late column begin %s again', async (name) => {
  const folder = folderOf({ 'a.jsonl': `${lines(500, (i) => `{"n":${i}}`)}{"n":"x","late":1}\n` });
  const db = connectOnDisk({ sizes: { sampleBytes: 64, batchBytes: 64 } });
  const expected = await valuesOf(db, `SELECT * FROM '${folder}/a.jsonl'`);
  expect(await valuesOf(db, `COPY (SELECT * FROM '${folder}/a.jsonl') TO '${folder}/${name}'`)).toEqual([[501]]);
  expect(await valuesOf(db, `SELECT * FROM '${folder}/${name}'`)).toEqual(expected);
  expect(readdirSync(folder)).toEqual([...new Set(['a.jsonl', name])]);
});

test('a replaced file keeps its mode, and a link to it stays a link', async () => {
  const folder = folderOf({ 'a.csv': 'old' });
  chmodSync(`${folder}/a.csv`, 0o600);
  symlinkSync(`${folder}/a.csv`, `${folder}/link.csv`);
  await connectOnDisk().query(`COPY (SELECT 1 AS n) TO '${folder}/link.csv'`);
  expect(contents(folder)['a.csv']).toBe('n\n1\n');
  expect([statSync(`${folder}/a.csv`).mode & 0o777, lstatSync(`${folder}/link.csv`).isSymbolicLink()]).toEqual([
    0o600,
    true,
  ]);
});

describe('the old file stays, alone', () => {
  const ENDLESS = 'SELECT * FROM generate_series(1, 1e12::bigint)';

  test.each(['a.csv', 'a.json.gz'])('when a COPY to %s fails, is incomplete or times out', async (name) => {
    const folder = folderOf({ [name]: 'old' });
    const input = `${folderOf({ 'in.csv': `n\n${lines(999, String)}1,2\n` })}/in.csv`;
    const db = connectOnDisk({ sizes: { sampleBytes: 64, batchBytes: 64 } });
    const copy = (query: string, options = {}): Promise<unknown> =>
      db.query(`COPY (${query}) TO '${folder}/${name}'`, [], options);
    await expect(copy('SELECT 1 / (99999 - n) FROM generate_series(1, 99999) AS n')).rejects.toThrow(
      'division by zero',
    );
    await expect(copy(`SELECT * FROM '${input}'`, { allowIncomplete: true })).rejects.toMatchObject({ line: 1001 });
    await expect(copy(ENDLESS, { timeout: 50 })).rejects.toThrow('timeout');
    expect(contents(folder)).toEqual({ [name]: 'old' });
  });

  test.each([
    ['SIGINT', [130, null]],
    ['SIGTERM', [null, 'SIGTERM']],
  ] as const)('when the command gets %s', async (signal, ending) => {
    const folder = folderOf({ 'a.csv': 'old' });
    const cli = fileURLToPath(new URL('../../dist/cli.cjs', import.meta.url));
    const child = spawn(process.execPath, [cli, "COPY (SELECT * FROM 'stdin') TO 'a.csv'"], { cwd: folder });
    child.stdin.write('n\n1\n');
    await vi.waitUntil(() => readdirSync(folder).length === 2, { timeout: 60_000 });
    child.kill(signal);
    expect(await once(child, 'exit')).toEqual(ending);
    expect(contents(folder)).toEqual({ 'a.csv': 'old' });
  });
});

test('allow grants no writing, and allowWrite holds past links', async () => {
  const folder = folderOf({ 'in/a.csv': '', 'out/a.csv': 'old' });
  symlinkSync(`${folder}/out/a.csv`, `${folder}/in/link.csv`);
  const reader = connectOnDisk({ allow: [folder] });
  await expect(reader.query(`COPY (SELECT 1) TO '${folder}/out/a.csv'`)).rejects.toMatchObject({ code: '42501' });
  const db = connectOnDisk({ allowWrite: [`${folder}/in`] });
  await db.query(`COPY (SELECT 1) TO '${folder}/in/new.csv'`);
  for (const path of ['out/a.csv', 'in/../out/b.csv', 'in/link.csv'])
    await expect(db.query(`COPY (SELECT 1) TO '${folder}/${path}'`)).rejects.toThrow(
      'writing this path is not allowed',
    );
  expect(contents(`${folder}/out`)).toEqual({ 'a.csv': 'old' });
});

test.each([
  ["TO '@/a.dat'", 'does not tell its format'],
  ["TO '@/a.xml'", 'format "xml" is not supported'],
  ["TO '@/a.csv.zst'", 'writing zstd'],
  ["TO '@/a.csv' (DELIMETER ';')", 'no option "delimeter"'],
  ["TO '@/a.csv' (HEADER maybe)", 'must be true or false'],
  ["TO '@/a.csv' (HEADER, HEADER)", 'given twice'],
  ["TO '@/a.csv' (NULL 'a,b')", 'NULL text'],
  ["TO '@/none/a.csv'", 'there is no folder'],
  ["TO '@' (FORMAT csv)", 'not an ordinary file'],
  ["TO 's3://bucket/a.csv'", 'writing to s3://'],
  ["TO PROGRAM 'cat'", 'PROGRAM'],
  ['TO STDOUT', 'STDOUT'],
])('COPY %s is refused', async (rest, message) => {
  const folder = folderOf({});
  await expect(connectOnDisk().query(`COPY (SELECT 1) ${rest.replace('@', folder)}`)).rejects.toThrow(message);
  expect(contents(folder)).toEqual({});
});

test.each([
  "(1, 'a'), (NULL, NULL), (2, 'b'), (NULL, NULL)",
  "(NULL, NULL), ('', NULL), ('', ''), ('a', 'b')",
  "('a'), (NULL), (NULL)",
  "('a', ' x'), (' ', ' ')",
  "('a;b;c'), ('d;e;f'), ('g;h;i')",
])('CSV of %s reads back as it was', async (values) => {
  const [db, path, query] = [connectOnDisk(), `${folderOf({})}/a.csv`, `SELECT * FROM (VALUES ${values}) AS t`];
  const expected = await valuesOf(db, query);
  expect(await valuesOf(db, `COPY (${query}) TO '${path}'`)).toEqual([[expected.length]]);
  expect(await valuesOf(db, `SELECT * FROM '${path}'`)).toEqual(expected);
});
