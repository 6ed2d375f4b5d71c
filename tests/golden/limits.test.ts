/** Statements too large to record. Each must give its answer or be refused; the test's timeout catches a hang. */
import { expect, test } from 'vitest';
import { connect, type EddylineError } from '../../src/node/index.ts';

const TOO_COMPLEX = '54001';

function list(count: number, item: (i: number) => string, separator = ', '): string {
  return Array.from({ length: count }, (_, i) => item(i)).join(separator);
}

function nest(depth: number, wrap: (inner: string) => string, core: string): string {
  return Array.from({ length: depth }).reduce(wrap, core);
}

/** Each level reads the one before, whose name it is given. */
function commonTables(depth: number, level: (before: string) => string): string {
  const levels = list(depth, (i) => `t${i + 1} AS (${level(`t${i}`)})`);
  return `WITH t0 AS (SELECT x FROM one), ${levels} SELECT x FROM t${depth} WHERE x > 0`;
}

function views(depth: number, level: (before: string) => string): string {
  const levels = list(depth, (i) => `CREATE VIEW t${i + 1} AS ${level(`t${i}`)};`, '');
  return `CREATE VIEW t0 AS SELECT x FROM one; ${levels} SELECT x FROM t${depth} WHERE x > 0`;
}

const selfJoin = (t: string): string => `SELECT a.x FROM ${t} a JOIN ${t} b USING (x)`;
const doubled = (t: string): string => `SELECT x + x AS x FROM ${t}`;
const overOne = (expression: string): string => `SELECT ${expression} FROM one`;

/** Each with the first value of its answer, or its error's code. */
// oxfmt-ignore
const CASES: readonly (readonly [name: string, sql: string, outcome: unknown])[] = [
  ['1,000 parentheses', overOne(nest(1000, (e) => `(${e})`, 'x')), 1],
  ['100,000 parentheses', overOne(`${'('.repeat(1e5)}x${')'.repeat(1e5)}`), TOO_COMPLEX],
  ['a sum of 990 terms', overOne(list(990, () => 'x', ' + ')), 990],
  ['a sum of 50,000 terms', overOne(list(50_000, () => 'x', ' + ')), TOO_COMPLEX],
  ['990 nested calls', overOne(nest(990, (e) => `abs(${e})`, 'x')), 1],
  ['1,000 nested calls', overOne(nest(1000, (e) => `abs(${e})`, 'x')), TOO_COMPLEX],
  ['200 nested CASEs', overOne(nest(200, (e) => `CASE WHEN x = 0 THEN 0 ELSE ${e} END`, 'x')), 1],
  ['200 nested COALESCEs', overOne(nest(200, (e) => `coalesce(${e}, 0)`, 'x')), 1],
  ['60 nested NULLIFs', overOne(nest(60, (e) => `nullif(${e}, 0)`, 'x')), 1],
  ['60 nested IN lists', overOne(nest(60, (e) => `(${e}) IN (true, false)`, 'x = 1')), true],
  ['60 nested BETWEENs', overOne(nest(60, (e) => `(${e}) BETWEEN false AND true`, 'x = 1')), true],
  ['60 nested simple CASEs', overOne(nest(60, (e) => `CASE ${e} WHEN 0 THEN 0 WHEN 1 THEN 1 END`, 'x')), 1],
  ['60 nested NOT INs', overOne(nest(60, (e) => `(${e}) NOT IN (SELECT x = 0 FROM one)`, 'x = 1')), true],
  ['60 nested row comparisons', overOne(nest(60, (e) => `(${e}, 1) < (true, 2)`, 'x = 1')), TOO_COMPLEX],
  ['a CASE of 2,000 branches', overOne(`CASE x ${list(2000, (i) => `WHEN ${1999 - i} THEN ${i}`, ' ')} END`), 1998],
  ['5,000 ORs', `${overOne('x')} WHERE ${list(5000, (i) => `x = ${i}`, ' OR ')}`, 1],
  ['5,000 ANDs', `${overOne('x')} WHERE ${list(5000, (i) => `x > ${-i}`, ' AND ')}`, 1],
  ['an IN list of 10,000', `${overOne('x')} WHERE x IN (${list(10_000, String)})`, 1],
  ['an IN list of 10,000 doubles', `${overOne('x')} WHERE x / 2 IN (${list(10_000, (i) => `${i}.5`)})`, 1],
  ['an IN list of 10,000 rows', `${overOne('x')} WHERE (x, x) IN (${list(10_000, (i) => `(${i}, ${i})`)})`, 1],
  ['10,000 VALUES', `SELECT count(*) FROM (VALUES ${list(10_000, (i) => `(${i}, 'a')`)}) v`, 10_000],
  ['an INSERT of 10,000', `INSERT INTO one VALUES ${list(10_000, (i) => `(${i})`)}; ${overOne('count(*)')}`, 10_001],
  ['1,500 columns', overOne(list(1500, (i) => `x + ${i} AS c${i}`)), 1],
  ['500 UNION ALL branches', `SELECT count(*) FROM (${list(500, () => overOne('x'), ' UNION ALL ')}) u`, 500],
  ['150 INTERSECT branches', list(150, () => overOne('x'), ' INTERSECT '), 1],
  ['5,000 UNION ALL branches', list(5000, () => overOne('x'), ' UNION ALL '), TOO_COMPLEX],
  ['60 joins', `${overOne('one.x')} ${list(60, (i) => `JOIN one t${i} ON t${i}.x = one.x`, ' ')}`, 1],
  ['60 left joins', `${overOne('t59.x')} ${list(60, (i) => `LEFT JOIN one t${i} USING (x)`, ' ')}`, 1],
  ['60 full joins', `${overOne('x')} ${list(60, (i) => `FULL JOIN one t${i} USING (x)`, ' ')}`, 1],
  ['250 tables in FROM', `${overOne('one.x')}, ${list(249, (i) => `one t${i}`)}`, 1],
  ['900 joins', `${overOne('x')} ${list(900, (i) => `JOIN one t${i} USING (x)`, ' ')}`, TOO_COMPLEX],
  ['5,000 tables in FROM', `${overOne('one.x')}, ${list(5000, (i) => `one t${i}`)}`, TOO_COMPLEX],
  ['90 nested tables', nest(90, (q) => `SELECT x + x - x AS x FROM (${q}) t WHERE x > 0`, overOne('x')), 1],
  ['1,000 nested tables', nest(1000, (q) => `SELECT x FROM (${q}) t`, overOne('x')), TOO_COMPLEX],
  ['90 nested scalar subqueries', nest(90, (q) => overOne(`(${q})`), overOne('x')), 1],
  ['40 subqueries that double', nest(40, (q) => `SELECT (SELECT x + x FROM (${q}) t) AS x`, overOne('x')), 2 ** 40],
  ['40 nested NOT IN subqueries', nest(40, (q) => `${overOne('x')} WHERE x + 1 NOT IN (${q})`, overOne('x')), 1],
  ['30 correlated levels',
    `${overOne('x')} o WHERE ${nest(30, (e) => `EXISTS (${overOne('1')} WHERE x = o.x AND ${e})`, 'true')}`, 1],
  ['7 correlated NOT INs',
    `${overOne('x')} o WHERE ${nest(7, (e) => `2 NOT IN (${overOne('x')} WHERE x = o.x AND ${e})`, 'true')}`, 1],
  ['30 correlated NOT INs',
    `${overOne('x')} o WHERE ${nest(30, (e) => `2 NOT IN (${overOne('x')} WHERE x = o.x AND ${e})`, 'true')}`, TOO_COMPLEX],
  ['50 common tables that double a sum', commonTables(50, doubled), 2 ** 50],
  ['50 common tables that double a join', commonTables(50, selfJoin), 1],
  ['30 correlated common tables that double a join',
    overOne(`(${commonTables(30, selfJoin).replace(' FROM one', '')})`), TOO_COMPLEX],
  ['150 chained common tables', commonTables(150, (t) => `SELECT x FROM ${t}`), 1],
  ['1,000 chained common tables', commonTables(1000, (t) => `SELECT x FROM ${t}`), TOO_COMPLEX],
  ['50 views that double a sum', views(50, doubled), 2 ** 50],
  ['50 views that double a join', views(50, selfJoin), 1],
  ['a cube of 20 keys', `${overOne('1')} GROUP BY CUBE (${list(20, (i) => `x + ${i}`)})`, TOO_COMPLEX],
  ['endless recursion',
    'WITH RECURSIVE r(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM r) SELECT count(*) FROM r', '54000'],
  ['exploding recursion',
    'WITH RECURSIVE r(n) AS (SELECT 1 UNION ALL SELECT n FROM r, generate_series(1, 9)) SELECT count(*) FROM r', '54000'],
];

test.each(CASES)('%s', { timeout: 30_000 }, async (_, sql, expected) => {
  const db = await connect({ threads: 1 });
  await db.query('CREATE TABLE one AS SELECT 1 AS x');
  const outcome: unknown = await db.query(sql).then(
    ({ rows }) => Object.values(rows[0])[0],
    (error: EddylineError) => error.code,
  );
  await db.close();
  expect(outcome).toBe(expected);
});
