import { readFileSync } from 'node:fs';
import * as arrow from '@uwdata/flechette';
import { describe, expect, test } from 'vitest';
import { connectTo } from '../api/support.ts';
import { ownRows } from './oracle.ts';
import { damagedCopies } from './support.ts';

const data = (name: string): Buffer => readFileSync(new URL(`data/${name}`, import.meta.url));
const holding = (name: string, bytes: Uint8Array = data(name)) => connectTo({ files: { [name]: bytes } }).db;

const KINDS: Record<string, [type: string, first: unknown, last: unknown]> = {
  view: ['text', 'short', 'longer than twelve bytes é'],
  large: ['text', 'a', ''],
  bytes: ['text', 'text', '\\x00ff'],
  uuid: ['text', '00000000-0000-0000-0000-000000000001', 'ffffffff-ffff-ffff-ffff-ffffffffffff'],
  json: ['json', { a: 1 }, []],
  u64: ['bigint', 2n ** 64n - 1n, 1n],
  i8: ['bigint', -128n, 127n],
  half: ['double precision', 1.5, -2],
  d32: ['numeric', '-1.25', '0.01'],
  d256: ['numeric', `-${'9'.repeat(50)}.5`, '0.0'],
  date64: ['date', '2024-02-29', '1969-12-31'],
  time: ['time', '00:00:01', '23:59:59'],
  nanos: ['timestamptz', '2023-11-14T22:13:20.123456Z', '1969-12-31T23:59:59.999999Z'],
  fine: ['text', '2023-11-14T22:13:20.123456789', '1969-12-31T23:59:59.999999999'],
  duration: ['interval', '1 day 01:00:00.001', '-00:00:00.001'],
  category: ['text', 'x', 'x'],
  listview: ['bigint[]', [1n, null], []],
  pairs: ['double precision[]', [1.5, 2], [0, null]],
  map: ['json', { 2: ['2024-02-29'], 1: null }, {}],
  struct: ['json', { id: 2n ** 63n - 1n, s: 'q"' }, { id: null, s: null }],
  union: ['json', 5, 'u'],
};

describe.each(['a file', "flechette's table", 'bytes'])('every type, from %s', (from) => {
  const db = holding('kinds.arrow');
  db.register('t', from === 'bytes' ? data('kinds.arrow') : arrow.tableFromIPC(data('kinds.arrow')));
  const table = from === 'a file' ? "'kinds.arrow'" : 't';

  test.each(Object.entries(KINDS))('%s', async (name, [type, first, last]) => {
    const { columns, rows } = await db.query(`SELECT "${name}" AS v FROM ${table}`, [], { numbers: 'exact' });
    expect([columns[0].type, ...rows.map(({ v }) => v)]).toEqual([type, first, null, last]);
  });

  test('runs and NULLs', async () => {
    const { rows } = await db.query(`SELECT runs, "nothing" FROM ${table}`);
    expect(rows).toEqual(['same', 'same', null].map((runs) => ({ runs, nothing: null })));
  });
});

test('nanoseconds are cut only when that is asked for', async () => {
  const db = holding('kinds.arrow');
  const { rows } = await db.query("SELECT min(fine) AS t FROM read_arrow('kinds.arrow', nanoseconds => 'truncate')");
  expect(rows).toEqual([{ t: '1969-12-31T23:59:59.999999' }]);
  for (const use of ["fine + interval '1 day'", "fine > '2023-11-14 23:00'", 'fine::timestamp'])
    await expect(db.query(`SELECT ${use} FROM 'kinds.arrow'`)).rejects.toMatchObject({
      hint: expect.stringContaining("nanoseconds => 'truncate'"),
    });
});

test.each(['lz4.feather', 'zstd.feather'])('%s', async (name) => {
  const expected = Array.from({ length: 30_000 }, (_, i) => `${Math.floor(i / 50)},${i % 7 ? `row ${i % 3}` : ''}`);
  expect((await ownRows(holding(name), `'${name}'`)).map(String)).toEqual(expected);
});

test('a dictionary grows and is replaced', async () => {
  expect((await ownRows(holding('deltas.arrows'), "'deltas.arrows'")).flat()).toEqual(['a', 'b', 'c', null, 'a', 'z']);
});

test('a stream gives its first rows while the rest is on its way', async () => {
  const body = data('deltas.arrows').subarray(0, -20);
  const { db } = connectTo({ routes: { 'https://data.test/s': { body, ending: 'stall' } } });
  expect((await db.query("SELECT word FROM 'https://data.test/s' LIMIT 2")).rows).toEqual([
    { word: 'a' },
    { word: 'b' },
  ]);
});

test('columns may be cut into batches at different rows', async () => {
  const column = (maxBatchRows: number) =>
    arrow.columnFromArray([...Array(50).keys()], arrow.int64(), { maxBatchRows });
  const { db } = connectTo();
  db.register('t', arrow.tableFromColumns({ a: column(7), b: column(16) }));
  expect((await db.query('SELECT count(*) AS n, sum(a) AS s FROM t WHERE a = b')).rows).toEqual([{ n: 50, s: 1225 }]);
});

test.each(['kinds.arrow', 'deltas.arrows'])('%s is refused wherever it is cut', async (name) => {
  const bytes = data(name);
  for (let end = 0; end < bytes.length; end += bytes.length > 2000 ? 397 : 8) {
    const counting = holding(name, bytes.subarray(0, end)).query(`SELECT count(*) FROM '${name}'`);
    await expect(counting).rejects.toMatchObject({ code: '22P04', source: name });
  }
});

test.each(['kinds.arrow', 'deltas.arrows', 'lz4.feather'])('damage to %s is never an internal error', async (name) => {
  const codes = new Set<string>();
  for (const bytes of damagedCopies(data(name), 60))
    await holding(name, bytes)
      .query(`SELECT * FROM '${name}' LIMIT 9`)
      .catch((error) => codes.add(error.code === 'XX000' ? error.stack : error.code));
  expect([...codes].filter((code) => code.length > 5)).toEqual([]);
  expect(codes).toContain('22P04');
});

describe('results', () => {
  const { db } = connectTo();

  test('are exact', async () => {
    const sql = "SELECT 9007199254740993 AS n, 12345678901234567890.12 AS d, 'é' AS s, ARRAY[1.5, NULL] AS a";
    const table = await db.arrow(sql, [], { numbers: 'exact' });
    expect(table.toArray()).toEqual([{ n: 9007199254740993n, d: 1234567890123456789012n, s: 'é', a: [15n, null] }]);
    expect(table.getChild('d').type).toMatchObject({ scale: 2 });
    expect(table.schema.metadata).toEqual(new Map([['eddyline.status', 'final']]));
  });

  test('take a scale that comes late', async () => {
    const bytes = await db.arrowIPC(
      'SELECT CASE WHEN i < 70000 THEN 1.0 ELSE 0.25 END AS d FROM generate_series(1, 70000) AS i',
    );
    const column = arrow.tableFromIPC(bytes).getChild('d');
    expect([column.length, column.at(0), column.at(69_999)]).toEqual([70_000, 1, 0.25]);
  });

  test('keep their columns when there are no rows', async () => {
    const table = await db.arrow('SELECT 1 AS n WHERE false');
    expect([table.names, table.numRows]).toEqual([['n'], 0]);
  });
});
