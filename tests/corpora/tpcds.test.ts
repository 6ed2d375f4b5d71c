import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { findMismatch, type Reference } from '../../bench/check/compare.ts';
import { referenceFor } from '../../bench/check/reference.ts';
import { quoted } from '../../bench/job.ts';
import { connect } from '../../src/node/index.ts';
import { openDuckdb } from '../bench/duckdb.ts';
import { sharedPath } from './shared.ts';
import { generateCsv, parseSchema } from './tpcds-data.ts';

const MIN_INFORMATIVE_ANSWERS = 95;

function readCorpus(kind: 'schema' | 'queries'): { name: string; sql: string }[] {
  const corpus = sharedPath('corpora/tpcds', kind);
  return readdirSync(corpus).map((name) => ({ name, sql: readFileSync(join(corpus, name), 'utf8') }));
}

const ddl = readCorpus('schema')
  .map(({ sql }) => sql)
  .join('\n');
const schema = parseSchema(ddl);
const queries = readCorpus('queries').map(({ name, sql }) => ({ name, sql: sql.trim().replace(/;$/, '') }));
const eddylineTypes: Record<string, string> = { integer: 'bigint', decimal: 'numeric', varchar: 'text', date: 'date' };

const folder = mkdtempSync(join(tmpdir(), 'eddyline-tpcds-'));
const eddyline = await connect({ threads: 1 });
const references = new Map<string, Reference>();

beforeAll(async () => {
  const duckdb = await openDuckdb();
  await duckdb(ddl);
  for (const [table, csv] of Object.entries(
    generateCsv(
      schema,
      queries.map(({ sql }) => sql),
    ),
  )) {
    const path = join(folder, `${table}.csv`);
    writeFileSync(path, csv);
    await duckdb(`COPY ${table} FROM ${quoted(path)} (HEADER)`);
    const columns = schema[table].map(({ name, type }) => `${name} ${eddylineTypes[type.split('(')[0]]}`).join(', ');
    await eddyline.query(`CREATE VIEW ${table} AS SELECT * FROM read_csv(${quoted(path)}, columns => '${columns}')`);
  }
  for (const { name, sql } of queries) references.set(name, await referenceFor(sql, duckdb));
});

afterAll(async () => {
  await eddyline.close();
  rmSync(folder, { recursive: true });
});

test('nearly all of the 99 answers hold more than NULLs and zeros', () => {
  const informative = [...references.values()].filter(({ ties }) => ties.flat(2).some(Boolean));
  expect(references.size).toBe(99);
  expect(informative.length).toBeGreaterThanOrEqual(MIN_INFORMATIVE_ANSWERS);
});

describe('agrees with DuckDB', () => {
  test.each(queries)('$name', async ({ name, sql }) => {
    const { rows } = await eddyline.query(sql);
    expect(findMismatch(rows.map(Object.values), references.get(name)!)).toBeUndefined();
  });
});
