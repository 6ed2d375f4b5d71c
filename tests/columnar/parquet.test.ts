/** Files that DuckDB and hyparquet write, as Eddyline reads them. */
import { readFileSync } from 'node:fs';
import { parquetReadObjects } from 'hyparquet';
import { ByteWriter, parquetWriteBuffer } from 'hyparquet-writer';
import { writePageHeader } from 'hyparquet-writer/src/datapage.js';
import { describe, expect, test } from 'vitest';
import { connectTo } from '../api/support.ts';
import { Dice } from '../rig/dice.ts';
import { sliceOf } from '../rig/ranges.ts';
import { duckRows, ownRows } from './oracle.ts';
import { damagedCopies, temporaryPaths } from './support.ts';

const path = temporaryPaths()('a.parquet');
const ADDRESS = 'https://data.test/a.parquet';

async function written(sql: string, options = ''): Promise<Uint8Array> {
  await duckRows(`COPY (${sql}) TO '${path}' (FORMAT parquet ${options})`);
  return readFileSync(path);
}

const holding = (bytes: Uint8Array) => connectTo({ files: { 'a.parquet': bytes } }).db;

const EVERY_TYPE = [
  'i % 3 = 0',
  '(i % 200 - 100)::tinyint',
  '(4294967295 - i)::uinteger',
  'hash(i)',
  '(hash(i) >> 1)::bigint * (i % 2 * 2 - 1)',
  '(i / 7)::float',
  "if(i % 50 = 1, 'nan'::double, i / 3)",
  '(i * -1.01)::decimal(9, 2)',
  '(i * 123456789.12345)::decimal(18, 5)',
  '(i * -0.5)::decimal(38, 10)',
  '(hash(i)::hugeint * 1000)::decimal(38, 3)',
  "repeat('é', i % 90) || i",
  "'k' || i % 5",
  'md5(i::text)::uuid',
  'unhex(md5(i::text))',
  "date '1960-01-01' + (i * 40)::int",
  "time '00:00' + to_microseconds(i * 1000003)",
  "timestamp '1960-01-01' + to_microseconds(i * 10000000000003)",
  "(timestamp '1960-01-01' + to_microseconds(i * 1000003))::timestamp_ns",
  "timestamptz '2020-01-01 00:00+02' + to_microseconds(i)",
  'to_days(i::int) + to_milliseconds(i)',
  'list_transform(range(i % 4), lambda x: nullif(x * i, 6))',
  "{'a': i, 'b': [{'c': nullif(i % 3, 0) * 0.5::decimal(3, 1)}, NULL], 'd': MAP {i % 3: ['x'], 7: []}}",
];

const everyType = (rows: number): string =>
  `SELECT ${EVERY_TYPE.map((value, n) => `if(i % ${n + 2} = 0 AND i % 1000 < 500, NULL, ${value}) AS c${n}`).join()} FROM range(${rows}) AS t(i)`;

test.each([
  ['snappy', 'V1', 300],
  ['zstd, COMPRESSION_LEVEL 9', 'V1', 4200],
  ['zstd', 'V2', 300],
  ['gzip', 'V1', 300],
  ['brotli', 'V2', 300],
  ['lz4', 'V1', 300],
  ['uncompressed', 'V2', 300],
])('every type, in %s and %s', async (codec, version, rows) => {
  const db = holding(await written(everyType(rows), `, COMPRESSION ${codec}, PARQUET_VERSION ${version}`));
  expect((await ownRows(db, "'a.parquet'")).map((row) => JSON.stringify(row))).toEqual(
    (await duckRows(`FROM '${path}'`)).map((row) => JSON.stringify(row)),
  );
});

test.each([
  ['INT32', ['PLAIN', 'RLE_DICTIONARY', 'DELTA_BINARY_PACKED', 'BYTE_STREAM_SPLIT'], (n: number) => n - 500],
  ['INT64', ['PLAIN', 'RLE_DICTIONARY', 'DELTA_BINARY_PACKED'], (n: number) => BigInt(n - 500) ** 7n],
  ['DOUBLE', ['PLAIN', 'RLE_DICTIONARY', 'BYTE_STREAM_SPLIT'], (n: number) => n / 7],
  ['BOOLEAN', ['PLAIN', 'RLE'], (n: number) => n % 3 === 0],
  [
    'STRING',
    ['PLAIN', 'RLE_DICTIONARY', 'DELTA_BYTE_ARRAY', 'DELTA_LENGTH_BYTE_ARRAY'],
    (n: number) => 'ü'.repeat(n % 99),
  ],
])('%s in small pages decodes as the library does it', async (type, encodings, make) => {
  const dice = new Dice(3);
  const run = (): unknown[] => Array(dice.pick([1, 1, 1, 40])).fill(dice.chance(0.2) ? null : make(dice.int(0, 999)));
  const columnData = encodings.map((encoding) => ({
    name: encoding,
    type,
    encoding,
    data: dice.list(700, 700, run).flat().slice(0, 700),
  }));
  const file = parquetWriteBuffer({ columnData, pageSize: 300, rowGroupSize: 400 });
  const expected = (await parquetReadObjects({ file })).map((row) => Object.values(row).map(String));
  expect((await ownRows(holding(new Uint8Array(file)), "'a.parquet'")).map((row) => row.map(String))).toEqual(expected);
});

describe('nanoseconds', () => {
  const withFine = (row: number): Promise<Uint8Array> =>
    written(`SELECT make_timestamp_ns(i * 1000 + (i = ${row})::int) AS t FROM range(3) AS r(i)`);

  test.each([1, 2])('make the column text, wherever they stand (%i)', async (row) => {
    const { columns, rows } = await holding(await withFine(row)).query("SELECT t FROM 'a.parquet'");
    expect([columns[0].type, rows[row].t]).toEqual(['text', `1970-01-01T00:00:00.00000${row}001`]);
  });

  test('are cut on request', async () => {
    const sql = "SELECT max(t) AS t FROM read_parquet('a.parquet', nanoseconds => 'truncate')";
    expect((await holding(await withFine(2)).query(sql)).rows).toEqual([{ t: '1970-01-01T00:00:00.000002' }]);
  });
});

test('pruning never changes an answer', async () => {
  const dice = new Dice(5);
  const columns = {
    n: { type: 'INT64', values: [-(2n ** 63n), -1n, 0n, 2n ** 53n + 1n] },
    x: { type: 'DOUBLE', values: [-Infinity, -0, 0, 1.5, NaN] },
    s: { type: 'STRING', values: ['', 'a', `${'z'.repeat(70)}a`, `${'z'.repeat(70)}b`, 'é', 'ｚ', '🌲'] },
  };
  const columnData = Object.entries(columns).map(([name, { type, values }]) => ({
    name,
    type,
    data: dice.list(60, 60, () => dice.pick([null, ...values])),
  }));
  const db = holding(new Uint8Array(parquetWriteBuffer({ columnData, rowGroupSize: 2 })));
  for (const [name, { values }] of Object.entries(columns)) {
    const tests = values.flatMap((value) =>
      ['=', '<', '<=', '>', '>='].map((operator) => `${name} ${operator} '${value}'`),
    );
    for (const filter of name === 'n' ? [...tests, 'n > -0.5', 'n = 9007199254740992::float8', 'n IN (0, 5)'] : tests) {
      const count = (pushdown: string) =>
        db.query(`SET pushdown = ${pushdown}; SELECT count(*) FROM 'a.parquet' WHERE ${filter}`);
      expect((await count('on')).rows, filter).toEqual((await count('off')).rows);
    }
  }
});

describe('over HTTP, with the length only in Content-Range', async () => {
  const ROWS = 200_000;
  const bytes = await written(
    `SELECT i, (2::ubigint ** 63)::ubigint - 100000 + i::ubigint AS u, (i - 100000) * 0.01::decimal(30, 2) AS d,
       date '2000-01-01' + (i // 100)::int AS day, printf('%06d', i) AS s, md5(i::text) AS pad FROM range(${ROWS}) AS t(i)`,
    ', ROW_GROUP_SIZE 20480',
  );

  async function fetched(sql: string, file = bytes): Promise<{ rows: object[]; share: number }> {
    const { db, host } = connectTo({ routes: { [ADDRESS]: (request) => sliceOf(file, request) } }, { threads: 1 });
    const { rows } = await db.query(sql.replaceAll('FILE', `'${ADDRESS}'`));
    return { rows, share: host.requests.reduce((sum, { bytesSent }) => sum + bytesSent, 0) / file.length };
  }

  test.each([
    ['SELECT count(*) AS n FROM FILE', ROWS, 0.005],
    ['SELECT max(i) AS n FROM FILE', ROWS - 1, 0.12],
    ['SELECT count(*) AS n FROM FILE AS a JOIN FILE AS b USING (i)', ROWS, 0.12],
    ['SELECT count(pad) AS n FROM FILE WHERE i BETWEEN 50000 AND 50009', 10, 0.12],
    ['SELECT count(pad) AS n FROM FILE WHERE u >= 9223372036854875800', 8, 0.12],
    ['SELECT count(pad) AS n FROM FILE WHERE d < -999.9', 10, 0.12],
    ["SELECT count(pad) AS n FROM FILE WHERE day = '2001-01-01'", 100, 0.12],
    ["SELECT count(pad) AS n FROM FILE WHERE s IN ('000001', '199999')", 2, 0.22],
    ['SELECT count(pad) AS n FROM FILE WHERE i < 0', 0, 0.005],
    ['SELECT count(pad) AS n FROM (SELECT * FROM FILE LIMIT 5) AS t', 5, 0.12],
    ['SELECT count(pad) + sum(i) + count(s) + count(d) AS n FROM FILE', 2e10 + 2.5 * ROWS, 1],
  ])('%s', async (sql, n, most) => {
    const { rows, share } = await fetched(sql);
    expect(rows).toEqual([{ n }]);
    expect(share).toBeLessThan(most);
  });

  test('a limit reads only the first pages of a large row group', async () => {
    const data = Float64Array.from({ length: ROWS }, (_, i) => Math.sqrt(i));
    const file = new Uint8Array(
      parquetWriteBuffer({ columnData: [{ name: 'x', data }], rowGroupSize: ROWS, pageSize: 20_000 }),
    );
    expect((await fetched('SELECT x FROM FILE LIMIT 3', file)).share).toBeLessThan(0.1);
    const { rows } = await fetched('SELECT x FROM FILE LIMIT 50000', file);
    expect(rows.map(({ x }) => x).join()).toBe(data.subarray(0, 50_000).join());
  });

  test('a file that changes between ranges fails the query', async () => {
    let count = 0;
    const { db } = connectTo(
      { routes: { [ADDRESS]: (request) => sliceOf(bytes, request, `"${++count > 3}"`) } },
      { threads: 1 },
    );
    await expect(db.query(`SELECT max(pad), max(i), max(s) FROM '${ADDRESS}'`)).rejects.toMatchObject({
      code: '40001',
      source: ADDRESS,
    });
  });

  test('a server without ranges is read once', async () => {
    const { db, host } = connectTo({ routes: { [ADDRESS]: bytes } });
    expect((await db.query(`SELECT max(i) AS n FROM '${ADDRESS}'`)).rows).toEqual([{ n: ROWS - 1 }]);
    expect(host.requests).toHaveLength(1);
  });
});

describe('bad files', () => {
  const read = (bytes: Uint8Array) => holding(bytes).query("SELECT * FROM 'a.parquet'");

  test('one that is cut short, empty or something else', async () => {
    const bytes = await written('FROM range(100)');
    await expect(read(bytes.subarray(0, -1))).rejects.toThrow('a.parquet: the Parquet file is cut short');
    await expect(read(bytes.subarray(0, 0))).rejects.toThrow('empty');
    await expect(read(Buffer.from('a,b\n1,2\n'))).rejects.toThrow('not Parquet');
  });

  test('a page that claims a huge size', async () => {
    const bytes = await written('FROM range(100)');
    const header = new ByteWriter();
    writePageHeader(header, { type: 'DATA_PAGE', uncompressed_page_size: 2e9, compressed_page_size: 9 });
    bytes.set(header.getBytes(), 4);
    await expect(read(bytes)).rejects.toMatchObject({
      code: '54000',
      message: expect.stringContaining('column "range"'),
    });
  });

  test.each(['snappy', 'uncompressed, PARQUET_VERSION V2', 'lz4', 'zstd'])(
    'damage is never an internal error: %s',
    async (codec) => {
      const codes = new Set<string>();
      for (const bytes of damagedCopies(await written(everyType(12), `, COMPRESSION ${codec}`), 70))
        await read(bytes).catch((error) => codes.add(error.code === 'XX000' ? error.stack : error.code));
      expect([...codes].filter((code) => code.length > 5)).toEqual([]);
      expect(codes).toContain('22P04');
    },
  );
});
