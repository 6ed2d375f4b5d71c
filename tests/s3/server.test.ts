/** Against the server that .ci/with-s3 starts, which serves each folder of S3_FOLDER as a bucket. */
import { statSync } from 'node:fs';
import { gzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { lines } from '../api/support.ts';
import { connectOnDisk, numbered, planOf, valuesOf, writeFiles } from '../files/support.ts';

const folder = process.env.S3_FOLDER;
if (folder === undefined) throw new Error('Run these tests under .ci/with-s3.');

test.each(['a b.csv', 'a+b=c&d.csv', "é😀(!)'~.csv", '100%20.csv', 'a#b;,@$.csv', 'x[1]*.csv'])(
  'the key %s',
  async (key) => {
    writeFiles(folder, { [`odd/${key}/${key}`]: 'n\n1\n' });
    const db = connectOnDisk();
    for (const location of [`s3://odd/${key}/${key}`, `s3://odd/${key}/*`]) {
      const { rows } = await db.query('SELECT n, filename FROM read_csv($1, filename => true)', [location]);
      expect(rows).toEqual([{ n: 1, filename: `s3://odd/${key}/${key}` }]);
    }
  },
);

test('a glob of more keys than a page lists, with partitions', async () => {
  writeFiles(
    folder,
    numbered(1100, (i) => [`many/k=${i % 11}/${i}.csv`, `n\n${i}\n`]),
  );
  const db = connectOnDisk();
  expect(await valuesOf(db, "SELECT count(*), sum(n) FROM 's3://many/**'")).toEqual([[1100, 604_450]]);
  expect(await planOf(db, "SELECT sum(n) FROM 's3://many/*/*.csv' WHERE k = 3")).toContain(' 102 requests');
});

test('large and compressed objects', async () => {
  const text = `n\n${lines(2_000_000, String)}`;
  writeFiles(folder, { 'large/a.csv': text, 'large/b': gzipSync(text, { level: 1 }) });
  expect(await valuesOf(connectOnDisk(), "SELECT count(*), max(n) FROM 's3://large/*'")).toEqual([
    [4_000_000, 1_999_999],
  ]);
});

test('Parquet is read by ranges', async () => {
  writeFiles(folder, { 'columns/_SUCCESS': '' });
  const db = connectOnDisk();
  const path = `${folder}/columns/a.parquet`;
  await db.query(`COPY (SELECT n, md5(n::text) FROM generate_series(1, 300000) AS n) TO '${path}'`);
  for (const location of ['s3://columns/a.parquet', 's3://columns/*']) {
    let last;
    for await (last of db.refine(`SELECT max(n) FROM '${location}'`));
    expect(last?.rows).toEqual([{ max: 300_000 }]);
    expect(last?.sources[0].bytes).toBeLessThan(statSync(path).size / 2);
  }
});

test.each([
  [{ AWS_SECRET_ACCESS_KEY: 'wrong' }, 'odd/a.csv', /SignatureDoesNotMatch/],
  [{ AWS_ACCESS_KEY_ID: '', AWS_SECRET_ACCESS_KEY: '' }, 'odd/*', /answered 40[03]/],
  [{}, 'odd/none.csv', /NoSuchKey/],
  [{}, 'none/*', /NoSuchBucket/],
])('with %j, s3://%s is refused', async (variables, location, message) => {
  writeFiles(folder, { 'odd/a.csv': 'n\n1\n' });
  const db = connectOnDisk({ host: () => ({ environment: { ...process.env, ...variables } }) });
  await expect(db.query(`SELECT * FROM 's3://${location}'`)).rejects.toThrow(message);
});
