import { readdirSync, readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { connectTo } from '../api/support.ts';
import { duckRows, ownRows } from '../columnar/oracle.ts';
import { sharedPath } from './shared.ts';

const folder = sharedPath('corpora/parquet-testing');
const names = readdirSync(folder).filter((name) => name.endsWith('.parquet'));

test('the corpus is there', () => expect(names.length).toBeGreaterThan(50));

function read(name: string): Promise<unknown[][]> {
  return ownRows(connectTo({ files: { [name]: readFileSync(`${folder}/${name}`) } }).db, `'${name}'`);
}

/** DuckDB refuses or misreads these, so they are checked against what their descriptions say. */
const DESCRIBED: Record<string, (rows: unknown[][]) => void> = {
  'byte_stream_split_extended.gzip.parquet': (rows) => {
    const every = (parity: number): unknown[][] => rows.map((row) => row.filter((_, i) => i % 2 === parity));
    expect(rows).toHaveLength(200);
    expect(every(1)).toEqual(every(0));
  },
  'int96_from_spark.parquet': (rows) =>
    expect(rows.flat()).toEqual([
      '2024-01-01T20:34:56.123456',
      '2024-01-01T01:00:00',
      '9999-12-31T03:00:00',
      '2024-12-30T23:00:00',
      null,
      '290000-12-30T23:00:00',
    ]),
  'map_no_value.parquet': (rows) =>
    expect(rows[2]).toEqual([{ 7: null, 8: null, 9: null }, ['7', '8', '9'], ['7', '8', '9']]),
};

test.each(names)('parquet-testing: %s', async (name) => {
  const rows = await read(name);
  if (name in DESCRIBED) DESCRIBED[name](rows);
  else expect(rows).toEqual(await duckRows(`FROM '${folder}/${name}'`));
});
