import { describe, expect, test } from 'vitest';
import { findMismatch, type Row } from '../../bench/check/compare.ts';
import { referenceFor } from '../../bench/check/reference.ts';
import { openDuckdb } from './duckdb.ts';

const duckdb = await openDuckdb();
await duckdb(`CREATE TABLE t AS FROM (VALUES ('a', 1), ('b', 2), ('c', 2), ('d', 3), ('e', NULL)) v(name, score)`);

async function mismatch(sql: string, rows: Row[]): Promise<string | undefined> {
  return findMismatch(rows, await referenceFor(sql, duckdb));
}

describe('rows and their order', () => {
  // Each letter is a row.
  test.each([
    { clauses: '', right: ['abcde', 'edcba'], wrong: ['abcd', 'abcdd', 'abcdex', 'abcdx', ''] },
    { clauses: 'LIMIT 2', right: ['ab', 'ec'], wrong: ['a', 'aa', 'abc'] },
    { clauses: 'ORDER BY score', right: ['abcde', 'acbde'], wrong: ['bacde', 'eabcd', 'abbde'] },
    { clauses: 'ORDER BY score LIMIT 2', right: ['ab', 'ac'], wrong: ['ad', 'ba', 'bc'] },
    { clauses: 'ORDER BY score DESC NULLS LAST, 1 DESC', right: ['dcbae'], wrong: ['dbcae'] },
    { clauses: 'ORDER BY coalesce(score, 1) ASC LIMIT 3', right: ['aeb', 'eac'], wrong: ['abe', 'aed'] },
    { clauses: `WHERE name <> ') ORDER BY 1' ORDER BY score > 2`, right: ['cbade'], wrong: ['abdce'] },
    { clauses: 'WHERE name IN (SELECT name FROM t ORDER BY name LIMIT 2)', right: ['ab', 'ba'], wrong: ['ac'] },
    { clauses: `UNION ALL SELECT 'c' ORDER BY NAME LIMIT 4`, right: ['abcc'], wrong: ['abcd', 'bacc'] },
    { clauses: 'WHERE false', right: [''], wrong: ['a'] },
  ])('SELECT name FROM t $clauses', async ({ clauses, right, wrong }) => {
    const accepted: string[] = [];
    for (const answer of [...right, ...wrong]) {
      const rows = answer.split('').map((name) => [name]);
      if (!(await mismatch(`SELECT name FROM t ${clauses}`, rows))) accepted.push(answer);
    }
    expect(accepted).toEqual(right);
  });

  test('keys that differ only by rounding may come in either order', async () => {
    const sql = `SELECT name FROM (VALUES ('a', 0.3e0), ('b', 0.1e0 + 0.2e0)) v(name, x) ORDER BY x, name DESC`;
    expect(await mismatch(sql, [['a'], ['b']])).toBeUndefined();
    expect(await mismatch(sql, [['b'], ['a']])).toBeUndefined();
  });

  test('a mismatch names the row and both values', async () => {
    expect(await mismatch('SELECT 1, 2', [[1, 3]])).toBe('row 1 is [1,3], expected [1,2]');
  });
});

describe('values', () => {
  test.each([
    { value: '1234567.89', right: 1_234_567.890_000_1, wrong: 1_234_567.9 },
    { value: '10000000000000', right: 10_000_000_000_000n, wrong: 10_000_000_000_001 },
    { value: '0.1e0 + 0.2e0 - 0.3e0', right: 0, wrong: null },
    { value: `'infinity'::double`, right: Infinity, wrong: 1 },
    { value: 'NULL', right: null, wrong: '' },
    { value: `'7'`, right: '7', wrong: 7 },
    { value: `DATE '2001-02-03'`, right: '2001-02-03', wrong: '2001-02-04' },
    { value: `TIMESTAMP '2001-02-03 04:05:06'`, right: '2001-02-03T04:05:06', wrong: '2001-02-03' },
  ])('$value', async ({ value, right, wrong }) => {
    expect(await mismatch(`SELECT ${value}`, [[right]])).toBeUndefined();
    expect(await mismatch(`SELECT ${value}`, [[wrong]])).toBeDefined();
    expect(await mismatch(`SELECT ${value}`, [[right, right]])).toBeDefined();
  });
});
