import { PGlite } from '@electric-sql/pglite';
import { describe, expect, test } from 'vitest';
import { parse } from '../../src/sql/parse.ts';
import { collect, expressionOf, queryOf, selectOf, shape } from './support.ts';

describe('sugar', () => {
  test.each([
    ['x BETWEEN a AND b', 'x >= a AND x <= b'],
    ['x NOT BETWEEN a AND b', 'x < a OR x > b'],
    ['x BETWEEN SYMMETRIC a AND b', '(x >= a AND x <= b) OR (x >= b AND x <= a)'],
    ['x NOT BETWEEN SYMMETRIC a AND b', '(x < a OR x > b) AND (x < b OR x > a)'],
    ['x NOT IN (1, 2)', 'NOT x IN (1, 2)'],
    ['x NOT IN (SELECT 1)', 'NOT x = ANY (SELECT 1)'],
    ['x IS TRUE', 'NOT x IS DISTINCT FROM true'],
    ['x IS NOT FALSE', 'x IS DISTINCT FROM false'],
    ['x NOTNULL', 'x IS NOT NULL'],
    ['x != 1', 'x <> 1'],
    ['CASE x WHEN 1 THEN a WHEN 2 THEN b END', 'CASE WHEN x = 1 THEN a WHEN x = 2 THEN b END'],
    [`x NOT ILIKE p ESCAPE '!'`, `x !~~* like_escape(p, '!')`],
    ['x SIMILAR TO p', 'x ~ similar_to_escape(p)'],
    ['EXTRACT(YEAR FROM d)', `"extract"('year', d)`],
    ['t AT TIME ZONE z', 'timezone(z, t)'],
    ['NULLIF(a, GREATEST(b, c))', '"nullif"(a, "greatest"(b, c))'],
    ['CURRENT_TIMESTAMP(0)', '"current_timestamp"(0)'],
    ['count(*)', 'count()'],
    ['x COLLATE "C"', 'x'],
    ['(SELECT 1 ORDER BY 1 USING > LIMIT ALL)', '(SELECT 1 ORDER BY 1 DESC NULLS FIRST)'],
    ['EXISTS (TABLE t)', 'EXISTS (SELECT * FROM t)'],
  ])('%s', async (sugar, plain) => {
    expect(shape(await expressionOf(sugar))).toEqual(shape(await expressionOf(plain)));
  });
});

test.each([
  ['0', '0'],
  ['-7', '-7'],
  ['1_000.5e-3', '1000.5e-3'],
  ['0b101', '5'],
  ['-0xFFFF_FFFF_FFFF_FFFF', '-18446744073709551615'],
  ['0o777777777777', '68719476735'],
  ['123456789012345678901234567890', '123456789012345678901234567890'],
])('the number %s', async (sql, text) => {
  expect(await expressionOf(sql)).toMatchObject({ kind: 'number', text });
});

test.each([
  ['false', { kind: 'boolean', value: false }],
  [`''`, { kind: 'string', value: '' }],
  ['$2', { kind: 'parameter', number: 2 }],
  ['-x', { operator: '-', operands: [{ kind: 'name' }] }],
  ['a OR b OR c OR d', { kind: 'or', operands: { length: 4 } }],
  ['x <> ALL (a)', { kind: 'quantifiedArray', operator: '<>', quantifier: 'all' }],
  ['a[1][:2]', { kind: 'slice', from: undefined, to: { text: '2' }, operand: { kind: 'subscript' } }],
  ['x::numeric(12, 0)[]', { type: { name: 'numeric', modifiers: [12, 0], array: true } }],
  [`interval '1-2' year to month`, { type: { modifiers: [], intervalUnit: 'month' } }],
  ['x::interval(3)', { type: { modifiers: [3], intervalUnit: undefined } }],
  [
    'mode() WITHIN GROUP (ORDER BY x) FILTER (WHERE y)',
    { withinGroup: true, orderBy: [{ nullsFirst: false }], filter: { kind: 'name' } },
  ],
  ['rank() OVER W', { over: { base: 'w', frame: undefined } }],
  [
    'sum(x) OVER (w ROWS 2 PRECEDING)',
    {
      over: {
        base: 'w',
        frame: {
          unit: 'rows',
          start: { kind: 'preceding', offset: { text: '2' } },
          end: { kind: 'current row' },
          exclude: 'nothing',
        },
      },
    },
  ],
  [
    'sum(x) OVER (GROUPS BETWEEN 1 FOLLOWING AND UNBOUNDED FOLLOWING EXCLUDE TIES)',
    { over: { frame: { unit: 'groups', start: { kind: 'following' }, end: { kind: 'unbounded' }, exclude: 'ties' } } },
  ],
  [
    'sum(x) OVER (RANGE BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING EXCLUDE GROUP)',
    { over: { frame: { unit: 'range', start: { kind: 'unbounded' }, end: { kind: 'preceding' }, exclude: 'group' } } },
  ],
])('the expression %s', async (sql, expected) => {
  expect(await expressionOf(sql)).toMatchObject(expected);
});

test.each([
  ['a, (b, (c, d))', ['abcd']],
  ['()', ['']],
  ['ROLLUP (a, (b, c))', ['abc', 'a', '']],
  ['a, CUBE (b, c)', ['abc', 'ab', 'ac', 'a']],
  ['GROUPING SETS (a, (), ROLLUP (b)), GROUPING SETS (c, d)', ['ac', 'ad', 'c', 'd', 'bc', 'bd', 'c', 'd']],
  ['DISTINCT ROLLUP (a, b), ROLLUP (A)', ['abA', 'aA', '']],
])('GROUP BY %s', async (clause, sets) => {
  const { groupingSets = [] } = await selectOf(`SELECT 1 GROUP BY ${clause}`);
  expect(groupingSets.map((set) => collect(set, 'text').join(''))).toEqual(sets);
});

test('the clauses around a set operation belong to the right query', async () => {
  const sql = `WITH RECURSIVE w AS (VALUES (1)) (SELECT DISTINCT ON (a) a LIMIT 1) EXCEPT ALL SELECT DISTINCT b
    ORDER BY 1 OFFSET 2 FETCH FIRST 3 ROWS WITH TIES`;
  expect(await queryOf(sql)).toMatchObject({
    recursive: true,
    with: [{ query: { body: { kind: 'values' } } }],
    body: {
      kind: 'except',
      all: true,
      left: { limit: { text: '1' }, body: { distinct: [{ kind: 'name' }] } },
      right: { limit: undefined, body: { distinct: true } },
    },
    offset: { text: '2' },
    limit: { text: '3' },
    withTies: true,
  });
});

test.each([
  ['EXPLAIN ANALYZE SELECT 1', { kind: 'explain', analyze: true }],
  ['EXPLAIN (ANALYZE off, FORMAT text) SELECT 1', { kind: 'explain', analyze: false }],
  ['SET integer_division TO on', { kind: 'set', name: 'integer_division', value: 'on' }],
  ['SET seed = 0', { value: '0' }],
  [`SET TIME ZONE 'Asia/Tokyo'`, { name: 'timezone', value: 'Asia/Tokyo' }],
  [`SET TIME ZONE INTERVAL '-03:30' HOUR TO MINUTE`, { value: '-3.5' }],
  ['RESET seed', { kind: 'set', name: 'seed', value: undefined }],
  ['SHOW TABLES', { kind: 'show', name: 'tables' }],
  ['TRUNCATE t', { kind: 'delete', name: { text: 't' } }],
  ['DELETE FROM t AS u WHERE a', { kind: 'delete', alias: { text: 'u' }, where: { kind: 'name' } }],
  ['CREATE OR REPLACE TEMP VIEW v (a) AS SELECT 1', { kind: 'createView', replace: true, columns: [{ text: 'a' }] }],
  ['CREATE TEMP TABLE IF NOT EXISTS t AS SELECT 1', { kind: 'createTableAs', ifNotExists: true }],
  ['CREATE UNIQUE INDEX i ON t (a DESC, b)', { index: { text: 'i' }, unique: true, columns: { length: 2 } }],
  [
    'INSERT INTO t (a) VALUES (DEFAULT)',
    { columns: [{ text: 'a' }], query: { body: { rows: [[{ kind: 'default' }]] } } },
  ],
  ['DROP VIEW IF EXISTS v', { kind: 'drop', object: 'view', ifExists: true }],
  [
    'CREATE TABLE t (Id int, b text UNIQUE DEFAULT 1, c date NOT NULL, PRIMARY KEY (ID))',
    {
      columns: [{ notNull: true }, { notNull: false, default: { text: '1' } }, { notNull: true }],
      unique: [[{ text: 'b' }], [{ text: 'ID' }]],
    },
  ],
])('%s', async (sql, expected) => {
  expect(await parse(sql)).toMatchObject([expected]);
});

test('columns without an alias are named as PostgreSQL names them', async () => {
  const sql = `SELECT 1, true, a::text, 1::int, date '2020-01-01', (a + 1)::text::int, lower('x')::text, -a,
    CASE WHEN true THEN 1 END, CASE WHEN true THEN 1 ELSE a END, CASE WHEN true THEN 1 ELSE 2::int END, coalesce(a, 1),
    nullif(a, 1), (ARRAY[1])[1], ('{1}'::int[])[1], ARRAY(SELECT 1), (1, 2), EXISTS (SELECT 1), NOT EXISTS (SELECT 1),
    (SELECT 1 AS b UNION SELECT 1), (SELECT count(*)), (VALUES (1)), a IN (SELECT 1), a IS NULL, current_date,
    extract(day FROM now()), trim('x'), now() AT TIME ZONE 'UTC' FROM (VALUES (1)) t (a)`;
  const postgres = new PGlite();
  const { fields } = await postgres.query(sql);
  await postgres.close();
  expect((await selectOf(sql)).items.map((item) => item.defaultName)).toEqual(fields.map((field) => field.name));
});
