import { symlinkSync } from 'node:fs';
import { pathToFileURL } from 'node:url';
import { gzipSync } from 'node:zlib';
import { describe, expect, test } from 'vitest';
import type { Host } from '../../src/host/host.ts';
import { pathMatcher } from '../../src/io/wildcards.ts';
import { all, connectTo, lines } from '../api/support.ts';
import { seededRandom } from '../rig/host.ts';
import { connectOnDisk, folderOf, numbered, planOf, valuesOf } from './support.ts';

const SMALL = { sampleBytes: 64, batchBytes: 64, splitBytes: 256 };

/** Notes each path that is opened, and the most that are open at once. */
function watching(log: { opened: string[]; open: number; most: number }): (real: Host) => Partial<Host> {
  return (real) => ({
    open(path) {
      const file = real.open(path);
      if (Symbol.asyncIterator in file) return file;
      log.opened.push(path);
      log.most = Math.max(log.most, ++log.open);
      const close = (): void => {
        log.open--;
        file.close();
      };
      return { ...file, close };
    },
  });
}

describe('patterns', () => {
  const names = [
    'a.csv',
    'b1.csv',
    'b2.csv',
    'é(+).csv',
    'x/c.csv',
    'x/y/d.csv',
    '.e.csv',
    '.git/f.csv',
    'x/_SUCCESS',
    'x/_common_metadata',
    'x/_committed_12',
  ];

  test.each([
    ['*.csv', ['a.csv', 'b1.csv', 'b2.csv', 'é(+).csv']],
    ['b?.csv', ['b1.csv', 'b2.csv']],
    ['b[!1].csv', ['b2.csv']],
    ['[a-b]*1*.csv', ['b1.csv']],
    ['?(+).*', ['é(+).csv']],
    ['.*.csv', ['.e.csv']],
    ['*/*', ['x/c.csv']],
    ['x/**', ['x/c.csv', 'x/y/d.csv']],
    ['**/**/[cd].csv', ['x/c.csv', 'x/y/d.csv']],
    ['x/**.csv', ['x/c.csv', 'x/y/d.csv']],
    ['**/y/d.csv', ['x/y/d.csv']],
  ])('%s matches the same on a disk as among keys', async (pattern, expected) => {
    const folder = folderOf(Object.fromEntries(names.map((name) => [name, `name\n${name}\n`])));
    expect((await valuesOf(connectOnDisk(), `SELECT * FROM '${folder}/${pattern}'`)).flat()).toEqual(expected);
    expect(names.filter(pathMatcher(pattern))).toEqual(expected);
  });

  test('no pattern is slow or invalid', () => {
    expect(pathMatcher(`${'*a'.repeat(40)}b`)('a'.repeat(250))).toBe(false);
    expect(['[z-a]', '[]', '[!]', '\\['].map((pattern) => pathMatcher(pattern)('m'))).not.toContain(true);
  });

  test('a name that is there as written is no pattern', async () => {
    const folder = folderOf({ 'a[1].csv': 'n\n1\n', 'a1.csv': 'n\n2\n', 'd[1]/x.csv': 'n\n3\n', 'd1/x.csv': 'n\n4\n' });
    const db = connectOnDisk();
    expect(await valuesOf(db, `SELECT * FROM '${folder}/a[1].csv'`)).toEqual([[1]]);
    expect(await valuesOf(db, `SELECT * FROM '${folder}/d[1]/*.csv'`)).toEqual([[3]]);
    expect(await valuesOf(db, `SELECT * FROM '${pathToFileURL(folder).href}/d1/*.csv'`)).toEqual([[4]]);
  });

  test('matching nothing is an error, also within a list', async () => {
    const folder = folderOf({ 'a.csv': 'n\n1\n' });
    const sql = `SELECT * FROM read_csv(ARRAY['${folder}/a*', '${folder}/b*'])`;
    await expect(connectOnDisk().query(sql)).rejects.toMatchObject({ code: '58P01', source: `${folder}/b*` });
  });

  test('allow holds for the search and for each match, and links lead round no circle', async () => {
    const folder = folderOf({ 'in/a.csv': 'n\n1\n', 'out/b.csv': 'n\n2\n' });
    symlinkSync(`${folder}/in`, `${folder}/in/again`);
    const db = connectOnDisk({ allow: [`${folder}/in`] });
    expect(await valuesOf(db, `SELECT * FROM '${folder}/in/**'`)).toEqual([[1]]);
    for (const pattern of ['*/a.csv', 'out/none*', 'in/../out/*', 'in/*/../out/*.csv', 'out/*/../../in/a.csv'])
      await expect(db.query(`SELECT * FROM '${folder}/${pattern}'`), pattern).rejects.toMatchObject({ code: '42501' });
    symlinkSync(`${folder}/out/b.csv`, `${folder}/in/b.csv`);
    await expect(db.query(`SELECT * FROM '${folder}/in/*.csv'`)).rejects.toMatchObject({ code: '42501' });
  });
});

describe('columns', () => {
  test('are matched by name across formats, and empty files add nothing', async () => {
    const folder = folderOf({
      '1.csv': 'id,v,at\n1,1.50,2026-01-02\n',
      '2.csv.gz': gzipSync('at,id,extra\n2026-01-02 03:04:05,2.5,true\n'),
      '3.json': '[{"id": 3, "v": "x", "tags": [1]}]',
      '4.csv': '',
      '5.json': '[]',
      '6.csv': 'id,v\n',
    });
    expect((await connectOnDisk().query(`SELECT * FROM '${folder}/*'`)).rows).toEqual([
      { id: 1, v: '1.50', at: '2026-01-02T00:00:00', extra: null, tags: null },
      { id: 2.5, v: null, at: '2026-01-02T03:04:05', extra: true, tags: null },
      { id: 3, v: 'x', at: null, extra: null, tags: [1] },
    ]);
  });

  test('a number is not rounded to fit another file', async () => {
    const folder = folderOf({ 'a.csv': 'n\n1e3\n', 'b.csv': 'n\n0.25\n', 'c.csv': 'n\n12345678901234567891\n' });
    const db = connectOnDisk();
    expect(await valuesOf(db, `SELECT n FROM '${folder}/[ab].csv'`)).toEqual([[1000], [0.25]]);
    await expect(db.query(`SELECT n FROM '${folder}/*'`)).rejects.toThrow(/c\.csv: .*would round 12345678901234567891/);
  });

  test('a declared column need be in only one file', async () => {
    const folder = folderOf({ 'a.csv': 'id\n1\n', 'b.csv': 'id,zip\n2,150\n' });
    const db = connectOnDisk();
    const read = (columns: string): string => `SELECT * FROM read_csv('${folder}/*', columns => '${columns}')`;
    expect(await valuesOf(db, read('id text, zip text'))).toEqual([
      ['1', null],
      ['2', '150'],
    ]);
    await expect(db.query(read('zipp text'))).rejects.toMatchObject({ code: '42703', hint: 'Did you mean "zip"?' });
  });

  test('filename can always be named, and is in * when asked for', async () => {
    const folder = folderOf({ 'a.csv': 'n\n1\n', 'own/b.csv': 'FileName\nx\n', 'own/c.csv': 'filename\ny\n' });
    const db = connectOnDisk();
    const path = `${folder}/a.csv`;
    expect((await db.query(`SELECT *, filename AS f FROM '${folder}/*.csv'`)).rows).toEqual([{ n: 1, f: path }]);
    expect((await db.query(`SELECT * FROM read_csv('${path}', filename => true)`)).rows).toEqual([
      { n: 1, filename: path },
    ]);
    expect(await valuesOf(db, `SELECT filename FROM '${folder}/own/b*'`)).toEqual([['x']]);
    expect(await valuesOf(db, `SELECT f FROM read_csv('${folder}/own/c*', filename => 'f')`)).toEqual([
      [`${folder}/own/c.csv`],
    ]);
    await expect(db.query(`SELECT * FROM read_csv('${folder}/own/c*', filename => true)`)).rejects.toMatchObject({
      code: '42701',
    });
  });

  test('an error names the file and its line', async () => {
    const folder = folderOf({ 'a.csv': 'n,m\n1,2\n', 'b.csv': `n,m\n${lines(99, () => '1,2')}1,2,3\n` });
    await expect(connectOnDisk({ sizes: SMALL }).query(`SELECT sum(n) FROM '${folder}/*'`)).rejects.toMatchObject({
      source: `${folder}/b.csv`,
      line: 101,
    });
  });

  test('an incomplete answer goes on past a bad file, and names it', async () => {
    const folder = folderOf({
      'a.csv': 'n\n1\n',
      'b.csv': 'n\n"',
      'c.csv.gz': gzipSync('n\n').subarray(0, 9),
      'd.csv': 'n\n2\n',
    });
    const answer = await connectOnDisk().query(`SELECT n FROM '${folder}/*'`, [], { allowIncomplete: true });
    expect(answer).toMatchObject({ status: 'incomplete', rows: [{ n: 1 }, { n: 2 }] });
    expect(answer.sources[0].error).toMatch(/b\.csv.*c\.csv\.gz/);
  });

  test('XML keeps its spelling, and finds a field that follows the rows in each file', async () => {
    const shelf = (rows: string, name: string): string => `<shelf>${rows}<name>${name}</name></shelf>`;
    const folder = folderOf({
      'a.xml': shelf('<book><v>x</v></book>', 'A'),
      'b.xml': shelf(
        lines(5000, () => '<book><v>1.50</v></book>'),
        'B',
      ),
    });
    const sql = `SELECT DISTINCT name, v FROM read_xml('${folder}/*', path => '/shelf/book') ORDER BY 1`;
    expect(await valuesOf(connectOnDisk({ sizes: SMALL }), sql)).toEqual([
      ['A', 'x'],
      ['B', '1.50'],
    ]);
  });

  test.each([1, 2, 3, 4, 5, 6, 7, 8])('files give what their concatenation does, seed %i', async (seed) => {
    const random = seededRandom(seed);
    const kinds = [['1', '22'], ['1.50', '3'], ['"x"', '7.0'], ['null'], ['"2026-01-02"']];
    const cell = (kind: number): string => kinds[kind][Math.floor(random() * kinds[kind].length)];
    const record = (file: number): string => {
      const kind = (): number => (random() < 0.995 ? 0 : Math.floor(random() * kinds.length));
      const extra = random() < 0.01 ? `,"k${Math.floor(random() * 3)}":${cell(1)}` : '';
      return `{"file":${file},"a":${cell(kind())},"b":${cell(file === 9 ? 1 : 0)}${extra}}`;
    };
    const files = numbered(24, (i) => [`p/${i + 10}.jsonl`, lines(Math.floor(random() * 40), () => record(i))]);
    const folder = folderOf({ ...files, 'whole.jsonl': Object.values(files).join('') });
    const db = connectOnDisk({ sizes: SMALL });
    for (const select of ['*', 'a, b', 'k1, count(*)', 'file, k2']) {
      const grouping = select.includes('count') ? 'GROUP BY 1 ORDER BY 1' : '';
      const outcome = (path: string): Promise<unknown> =>
        db.query(`SELECT ${select} FROM '${folder}/${path}' ${grouping}`).then(
          ({ rows }) => rows,
          (error: { code: string }) => error.code,
        );
      expect(await outcome('p/*'), select).toEqual(await outcome('whole.jsonl'));
    }
  });
});

describe('partitions', () => {
  const files = {
    'year=2025/month=01/city=Oslo/day=2025-01-02/p.csv': 'n\n"never closed',
    'year=2026/month=02/city=New%20York/day=2026-02-03/p.csv': 'n\n1\n',
    'year=2026/month=11/city=__HIVE_DEFAULT_PARTITION__/day=2026-11-04/p.csv': 'n,m\n2,x\n',
  };

  test('are typed and decoded', async () => {
    const { columns, rows } = await connectOnDisk().query(`SELECT * FROM '${folderOf(files)}/**' WHERE year > 2025`);
    expect(columns.map(({ type }) => type)).toEqual(['bigint', 'text', 'bigint', 'text', 'text', 'date']);
    expect(rows).toEqual([
      { n: 1, m: null, year: 2026, month: '02', city: 'New York', day: '2026-02-03' },
      { n: 2, m: 'x', year: 2026, month: '11', city: null, day: '2026-11-04' },
    ]);
  });

  test.each([
    ['year = 2026 AND n > 0', 3],
    ['month IN (2, 3)', 1],
    ["day BETWEEN '2026-03-01' AND '2027-01-01' AND m LIKE 'x%'", 2],
    ["city = 'New York' OR city = 'Rome'", 1],
    ['year >= 2025.5', 3],
  ])('%s opens only the files that can pass', async (condition, sum) => {
    const log = { opened: [] as string[], open: 0, most: 0 };
    const from = `read_csv('${folderOf(files)}/**', columns => 'month int')`;
    const db = connectOnDisk({ host: watching(log) });
    expect(await valuesOf(db, `SELECT sum(n) FROM ${from} WHERE ${condition}`)).toEqual([[sum]]);
    expect(log.opened.filter((path) => path.includes('2025'))).toEqual([]);
  });

  test('an empty answer has its columns, and a wrong name is an error', async () => {
    const from = `'${folderOf({ 'k=1/a.csv': 'n\n1\n', 'k=2/a.csv': 'n,m\n2,3\n' })}/*/*'`;
    const db = connectOnDisk();
    expect((await db.query(`SELECT * FROM ${from} WHERE k = 3`)).columns.map(({ name }) => name)).toEqual(['n', 'k']);
    expect(await valuesOf(db, `SELECT n, m FROM ${from} WHERE k = 1`)).toEqual([[1, null]]);
    expect(await valuesOf(db, `SELECT a.k, b.m FROM ${from} a JOIN ${from} b USING (n) WHERE a.k = 2`)).toEqual([
      [2, 3],
    ]);
    expect((await valuesOf(db, `DESCRIBE ${from}`)).map(([name]) => name)).toEqual(['n', 'm', 'k']);
    await expect(db.query(`SELECT nn FROM ${from}`)).rejects.toMatchObject({ code: '42703' });
  });

  test('can be turned off, and on for a single file', async () => {
    const folder = folderOf({ 'k=1/a.csv': 'n\n5\n' });
    const db = connectOnDisk();
    expect(await valuesOf(db, `SELECT * FROM read_csv('${folder}/*/*', hive_partitioning => false)`)).toEqual([[5]]);
    expect(await valuesOf(db, `SELECT * FROM '${folder}/k=1/a.csv'`)).toEqual([[5]]);
    expect(await valuesOf(db, `SELECT * FROM read_csv('${folder}/k=1/a.csv', hive_partitioning => true)`)).toEqual([
      [5, 1],
    ]);
  });
});

describe('many files', () => {
  test('few are open at once, and late surprises in each cost two plans in all', async () => {
    const folder = folderOf(
      numbered(300, (i) => [`${i}.jsonl`, `${lines(20, () => '{"n":1}')}{"n":0.5,"k${i % 50}":1}\n`]),
    );
    const log = { opened: [], open: 0, most: 0 };
    const db = connectOnDisk({ sizes: { sampleBytes: 64, batchBytes: 64 }, host: watching(log) });
    const plan = await planOf(db, `SELECT * FROM '${folder}/*'`);
    expect(plan).toContain('6,300 records');
    expect(plan.match(/Planned again/g)).toHaveLength(2);
    expect(log).toMatchObject({ open: 0, most: 3 });
  });

  test('large ones are shared among the threads, in order', async () => {
    const files = numbered(20, (i) => [
      `k=${i + 10}/a.csv`,
      `n,t\n${lines(300, (j) => `${i === 15 && j === 200 ? 0.5 : j},"a\nb"`)}`,
    ]);
    const from = `'${folderOf(files)}/*/*'`;
    let spawned = 0;
    const host = (real: Host): Partial<Host> => ({ spawn: () => (spawned++, real.spawn()) });
    const [threaded, plain] = [connectOnDisk({ threads: 2, sizes: SMALL, host }), connectOnDisk()];
    for (const sql of [`SELECT k, sum(n), max(filename) FROM ${from} GROUP BY k ORDER BY k`, `SELECT * FROM ${from}`])
      expect(await valuesOf(threaded, sql)).toEqual(await valuesOf(plain, sql));
    expect(spawned).toBe(1);
  });

  const urls = Array.from({ length: 60 }, (_, i) => `https://files.test/${i}.csv?token=secret`);
  const routes = Object.fromEntries(
    urls.map((url, i) => [url, { body: [{ bytes: i === 50 ? 'n,late\n0.5,x\n' : `n\n${i}\n` }], delay: 1000 }]),
  );

  test('URLs are fetched several at a time and once each, and * has every column from its first row', async () => {
    const { db, host } = connectTo({ routes });
    const rows = await all(db.stream('SELECT *, filename FROM read_csv($1)', [urls]));
    expect(rows).toHaveLength(60);
    expect(rows[0]).toEqual({ n: 0, late: null, filename: 'https://files.test/0.csv?token=***' });
    expect(host.requests).toHaveLength(60);
    expect(host.requests[59].at - host.requests[0].at).toBeLessThan(5000);
    expect(host.openFiles.size).toBe(0);
  });

  test('a late type fetches no URL again, and a LIMIT fetches few', async () => {
    const { db, host } = connectTo({ routes });
    expect((await db.query('SELECT sum(n) FROM read_csv($1)', [urls])).rows).toEqual([{ sum: 1720.5 }]);
    expect(host.requests.length).toBe(60);
    const before = host.requests.length;
    await db.query('SELECT * FROM read_csv($1) LIMIT 2', [urls]);
    expect(host.requests.length - before).toBe(16);
  });
});

describe('XML documents', () => {
  const invoices = {
    '1.xml': '<invoice><to>A</to><line n="1"/><line n="2"/></invoice>',
    '2.xml': '<invoice><to>B</to><line n="3"/></invoice>',
    '0.xml': '<invoice><to>C</to></invoice>',
  };
  const along = (select: string, path: string): Promise<unknown[][]> =>
    valuesOf(connectOnDisk(), `SELECT ${select} FROM read_xml('${folderOf(invoices)}/*.xml', path => '${path}')`);

  test('that disagree on where their rows are do not make one table', async () => {
    await expect(valuesOf(connectOnDisk(), `SELECT count(*) FROM '${folderOf(invoices)}/*.xml'`)).rejects.toThrow(
      /rows seem to be at \/invoice.*, but those of .* at \/invoice/,
    );
  });

  test('may lack the rows, unless all do', async () => {
    expect(await along('n', '/invoice/line')).toEqual([[1], [2], [3]]);
    for (const select of ['*', 'n', 'count(*)'])
      await expect(along(select, '/invoice/lime')).rejects.toThrow('matches nothing');
  });

  test("do not take a server's error for an empty list", async () => {
    const folder = folderOf({ ...invoices, '3.xml': '<Error><Code>SlowDown</Code></Error>' });
    const counted = valuesOf(connectOnDisk(), `SELECT count(*) FROM read_xml('${folder}/*', path => '//line')`);
    await expect(counted).rejects.toThrow(/3\.xml.*matches nothing/);
  });

  test('give an array in every row for a child that repeats in one', async () => {
    expect(await along('line', '/invoice')).toEqual([[null], [[{ n: 1 }, { n: 2 }]], [[{ n: 3 }]]]);
  });
});

test("a partition's type may be declared for a format that has no columns option", async () => {
  const [db, folder] = [connectOnDisk(), folderOf({ 'month=01/_SUCCESS': '' })];
  await db.query(`COPY (SELECT 7 AS n) TO '${folder}/month=01/a.parquet'`);
  expect(await valuesOf(db, `SELECT * FROM read_parquet('${folder}/*/*', columns => 'month int')`)).toEqual([[7, 1]]);
});

test.each([
  ['a', 'b'],
  ['b', 'a'],
])("an ancestor's field does not stand in for the rows' own, in a file that lacks it: %s, %s", async (one, other) => {
  const folder = folderOf({
    [`${one}.json`]: '[{"id": 1, "items": [{"id": "x"}]}]',
    [`${other}.json`]: '[{"id": 2, "items": [{"n": 5}]}]',
  });
  const sql = `SELECT root_id, id FROM read_json('${folder}/*', path => '$[*].items[*]') ORDER BY 1`;
  expect(await valuesOf(connectOnDisk(), sql)).toEqual([
    [1, 'x'],
    [2, null],
  ]);
});

test('a tar archive is not read as text', async () => {
  const folder = folderOf({ 'a.tar.gz': gzipSync('a.csv\0\0\0ustar\0id\n1\n\0\0') });
  await expect(valuesOf(connectOnDisk(), `SELECT * FROM '${folder}/a.tar.gz'`)).rejects.toThrow('tar archive');
});

describe('a spelling that one file leaves open', () => {
  test.each([
    ['01/02/2024', '13/02/2024', ['2024-02-01', '2024-02-13']],
    ['01.02.2024', '02.13.2024', ['2024-01-02', '2024-02-13']],
    ['1.234', '"1.234,5"', [1234, 1234.5]],
    ['NA', '2', [2, null]],
  ])('%s is settled by %s in another, however late', async (open, telling, expected) => {
    for (const rows of [0, 40]) {
      const late = `k,v\n${`x,${open}\n`.repeat(rows)}x,${telling}\n`;
      for (const [a, b] of [
        [`k,v\nx,${open}\n`, late],
        [late, `k,v\nx,${open}\n`],
      ]) {
        const sql = `SELECT DISTINCT v FROM '${folderOf({ 'a.csv': a, 'b.csv': b })}/*.csv' ORDER BY v`;
        expect((await valuesOf(connectOnDisk({ sizes: SMALL }), sql)).flat()).toEqual(expected);
      }
    }
  });

  test('stays open if the others disagree, or have another delimiter', async () => {
    const folder = folderOf({
      'a.csv': 'd,n\n01/02/2024,1.234\n',
      'b.csv': 'd,n\n13/02/2024,1\n',
      'c.csv': 'd,n\n02/13/2024,1\n',
      'd.csv': 'd;n\n13/02/2024;2,5\n',
    });
    const db = connectOnDisk();
    expect(await valuesOf(db, `SELECT sum(n) FROM '${folder}/*.csv'`)).toEqual([[5.734]]);
    await expect(db.query(`SELECT max(d) FROM '${folder}/*.csv'`)).rejects.toThrow(/day or the month first/);
  });
});
