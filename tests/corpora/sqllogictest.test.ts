import { readdirSync, readFileSync } from 'node:fs';
import { gunzipSync } from 'node:zlib';
import { afterAll, expect, test } from 'vitest';
import { sharedPath } from './shared.ts';
import { runScript } from './sqllogictest.ts';

const MAX_FAILED_SHARE = 0.001;

const corpus = sharedPath('corpora/sqllogictest');
const files = readdirSync(corpus, { recursive: true, encoding: 'utf8' }).filter((name) => name.endsWith('.test.gz'));
const total = { queries: 0, passed: 0, ms: 0 };

afterAll(() => {
  const rate = Math.round((1000 * total.queries) / total.ms);
  process.stdout.write(`\nsqllogictest: ${total.passed} of ${total.queries} queries pass, at ${rate} a second\n`);
});

test('the corpus is there', () => expect(files).not.toEqual([]));

test.each(files)('%s', async (name) => {
  const outcomes = await runScript(gunzipSync(readFileSync(`${corpus}/${name}`)).toString());
  const queries = outcomes.filter(({ isQuery }) => isQuery);
  const failed = queries.filter(({ fault }) => fault !== undefined);
  total.queries += queries.length;
  total.passed += queries.length - failed.length;
  total.ms += queries.reduce((sum, { ms }) => sum + ms, 0);
  expect(outcomes.filter(({ isQuery, fault }) => !isQuery && fault !== undefined)).toEqual([]);
  const examples = failed.slice(0, 10).map(({ sql, fault }) => `${sql}\n  ${fault}\n`);
  expect(failed.length / queries.length, examples.join('')).toBeLessThanOrEqual(MAX_FAILED_SHARE);
});
