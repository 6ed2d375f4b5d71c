import { describe, expect, test } from 'vitest';
import { parse } from '../../src/sql/parse.ts';
import { errorOf, expressionOf, queryOf, selectOf } from './support.ts';

describe('syntax errors', () => {
  // A ^ marks where the error should point.
  test.each([
    ['SELECT a FROM ^`my table`', /double quotes/],
    ['SELECT `a` ^FROM t', /double quotes/],
    ['SELECT a, ^order FROM t', /ORDER is a reserved word/],
    ['SELECT * FROM t WHERE ^end > 1', /END is a reserved word/],
    ['SELECT left ^FROM t', /LEFT is a reserved word/],
    ['SELECT count(*) ^year FROM t', /write AS year/],
    ['SELECT a FROM t GROUP BY ALL^', /no BY ALL/],
    ['SELECT a FROM t ORDER BY ^ALL', /no BY ALL/],
    ['SELECT a FROM t QUALIFY ^rank() OVER () = 1', /no QUALIFY/],
    ['SELECT a FROM t WHERE b ^QUALIFY c', /no QUALIFY/],
    ['SELECT * ^EXCLUDE (a) FROM t', /List those/],
    ['SELECT TOP ^5 a FROM t', /LIMIT/],
    ['SELECT * FROM data^/a.csv', /single quotes/],
    [`SELECT 1 AS ^'one'`, /double quotes/],
    [`INSERT INTO ^'a.csv' VALUES (1)`, /not a file/],
    ['SELECT ^[1, 2]', /ARRAY/],
    ['SELECT f(a, ^)', /comma/],
    ['SELECT a FROM t, ^WHERE b', /comma/],
    ['^FROM t', /starts with SELECT/],
    [`SELECT '🌲'; DESC 'é' x ^y`, undefined],
    [`SELECT 1 FROM 'a' WHERE^`, undefined],
    [`SELECT 'é🌲', ^'open`, undefined],
    ['SELECT 1^\0', undefined],
    ['SELECT f(a => 1, ^2)', undefined],
  ])('%j', async (marked, hint) => {
    expect(await errorOf(marked.replace('^', ''))).toMatchObject({ code: '42601', position: marked.indexOf('^') + 1 });
    expect((await errorOf(marked.replace('^', ''))).hint ?? '').toMatch(hint ?? /^$/);
  });

  test.each([
    `SELECT * FORM 'https://u:secret@h/a'`,
    `SELECT 1 AS 'https://h/?key=secret'`,
    `SELECT * FROM 'https://u:secret@h`,
  ])('the message for %s holds no secret', async (sql) => expect((await errorOf(sql)).message).not.toContain('secret'));
});

test.each([
  ['SELECT 1 FROM t FOR UPDATE', 'FOR UPDATE'],
  ['SELECT 1 INTO t', 'SELECT INTO'],
  ['SELECT 1 FROM t TABLESAMPLE system (1)', 'TABLESAMPLE'],
  ['SELECT 1 FROM f() AS (a int)', 'column definition list'],
  ['SELECT 1 FROM ROWS FROM (f(), g())', 'ROWS FROM'],
  ['SELECT 1 FROM a JOIN b USING (k) AS j', 'USING (...) AS'],
  ['SELECT a COLLATE "de_DE"', 'COLLATE'],
  [`SELECT b'01'`, 'bit string'],
  ['SELECT (a).*', '.*'],
  ['SELECT f(VARIADIC a)', 'VARIADIC'],
  ['SELECT a IS JSON', 'IS JSON'],
  [`SELECT json_value(a, '$')`, 'JSON_VALUE'],
  ['SELECT xmlelement(name a)', 'XMLELEMENT'],
  ['SELECT a::int[][]', 'several dimensions'],
  ['WITH RECURSIVE w AS (SELECT 1) SEARCH DEPTH FIRST BY a SET b SELECT 1', 'SEARCH'],
  ['WITH RECURSIVE w AS (SELECT 1) CYCLE a SET b USING c SELECT 1', 'CYCLE'],
  ['WITH w AS (DELETE FROM t) SELECT 1', 'DELETE'],
  ['INSERT INTO t VALUES (1) RETURNING a', 'RETURNING'],
  ['INSERT INTO t VALUES (1) ON CONFLICT DO NOTHING', 'ON CONFLICT'],
  ['UPDATE t SET a = 1 FROM u', 'UPDATE ... FROM'],
  ['UPDATE t SET (a, b) = (1, 2)', 'SET (a, b)'],
  ['UPDATE t SET a[1] = 1', 'part of a column'],
  ['DELETE FROM t USING u', 'DELETE ... USING'],
  ['TRUNCATE a, b', 'several tables'],
  ['CREATE TABLE t (a int CHECK (a > 0))', 'CHECK'],
  ['CREATE TABLE t (a int, FOREIGN KEY (a) REFERENCES u)', 'FOREIGN KEY'],
  ['CREATE TABLE s.t (a int)', 'schema'],
  ['CREATE TABLE t AS SELECT 1 WITH NO DATA', 'WITH NO DATA'],
  ['CREATE MATERIALIZED VIEW v AS SELECT 1', 'MATERIALIZED VIEW'],
  ['CREATE INDEX ON t (lower(a))', 'index on an expression'],
  ['DROP SCHEMA s', 'DROP SCHEMA'],
  ['EXPLAIN (FORMAT json) SELECT 1', 'FORMAT JSON'],
  ['SET LOCAL seed = 1', 'SET LOCAL'],
  ['RESET ALL', 'RESET ALL'],
  ['ALTER TABLE t ADD a int', 'ALTER TABLE'],
  ['BEGIN', 'BEGIN'],
])('%s is refused by name', async (sql, construct) => {
  expect(await errorOf(sql)).toMatchObject({ code: '0A000', message: expect.stringContaining(construct) });
});

describe('limits', () => {
  const nest = (depth: number, wrap: (inner: string) => string): string =>
    Array.from({ length: depth }).reduce(wrap, '1');
  const list = (length: number, item: (i: number) => string, separator = ', '): string =>
    Array.from({ length }, (_, i) => item(i)).join(separator);

  test.each([
    ['an operator chain', `SELECT 1${' + 1'.repeat(1000)}`],
    ["a chain past the parser's stack", `SELECT 1${' + 1'.repeat(50_000)}`],
    ['parentheses', `SELECT ${nest(20_000, (x) => `(${x})`)}`],
    ['subscripts', `SELECT a${'[1]'.repeat(2000)}`],
    ['subqueries', `SELECT ${nest(101, (x) => `(SELECT ${x})`)}`],
    ['unions', list(1100, () => 'SELECT 1', ' UNION ')],
    ['joins', `SELECT 1 FROM ${list(1100, (i) => `t${i}`, ' CROSS JOIN ')}`],
    ['SYMMETRIC in SYMMETRIC', `SELECT ${'(a BETWEEN SYMMETRIC b AND '.repeat(40)}1${')'.repeat(40)}`],
    ['CUBE in CUBE', `SELECT ${nest(20, (x) => `(SELECT 1 GROUP BY CUBE (a, b, ${x}))`)}`],
    ['a wide CUBE', `SELECT 1 GROUP BY CUBE (${list(13, (i) => `c${i}`)})`],
    ['many ROLLUPs', `SELECT 1 GROUP BY ${list(40, (i) => `ROLLUP (c${i})`)}`],
  ])('too complex: %s', async (_name, sql) => {
    expect((await errorOf(sql)).code).toBe('54001');
    expect(await parse('SELECT 1')).toHaveLength(1);
  });

  test('text past the size limit is refused', async () => {
    expect((await errorOf(' '.repeat(5 << 20))).code).toBe('54000');
  });

  test('large statements within the limits are accepted', async () => {
    expect((await expressionOf(`1${' + 1'.repeat(999)}`)).kind).toBe('operator');
    expect((await expressionOf(nest(100, (x) => `(SELECT ${x})`))).kind).toBe('scalarQuery');
    expect(await expressionOf(list(5000, (i) => `a = ${i}`, ' OR '))).toMatchObject({ operands: { length: 5000 } });
    expect(await expressionOf(`a IN (${list(10_000, String)})`)).toMatchObject({ list: { length: 10_000 } });
    expect(await queryOf(`VALUES ${list(10_000, (i) => `(${i}, 'é')`)}`)).toMatchObject({
      body: { rows: { length: 10_000 } },
    });
    expect((await selectOf(`SELECT 1 GROUP BY CUBE (${list(12, (i) => `c${i}`)})`)).groupingSets).toHaveLength(4096);
  });
});
