import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { isComplete, parse } from '../../src/sql/parse.ts';
import { collect, errorOf, expressionOf, queryOf, selectOf, shape } from './support.ts';

describe('locations', () => {
  test.each([
    [`SELECT * FROM 'a.csv'`, ['a.csv']],
    [`SELECT * FROM'a'x,'b'y JOIN 'c' ON x.k IN ('p', 'q') AND y.k = ANY (ARRAY['r', 's']), 'd'`, ['a', 'b', 'c', 'd']],
    [`SELECT * FROM (('a' JOIN 'b' USING (k)) LEFT JOIN ('c' CROSS JOIN 'd') ON true)`, ['a', 'b', 'c', 'd']],
    [
      `SELECT (SELECT 1 FROM 'a'), 'text' FROM 'b' GROUP BY 1, 'x' UNION SELECT 1, 'y' FROM 'c' ORDER BY 1, 'z'`,
      ['a', 'b', 'c'],
    ],
    [`SELECT 'é🌲' FROM /* ü */ 'año''s 🌲.csv' -- end`, ["año's 🌲.csv"]],
    [`SELECT * FROM E'a\\tb', $$it's$$, U&'\\00e9', 'one'\n'two'`, ['a\tb', "it's", 'é', 'onetwo']],
    [`SELECT t.from, 1 AS from, 2 AS distinct FROM 'a' t`, ['a']],
    [`WITH w AS (SELECT * FROM 'a') SELECT * FROM w, read_csv('p', delimiter => ';'), (VALUES ('q'), ('r')) v`, ['a']],
    [`SELECT extract(year FROM '2020-01-01'), trim(both FROM 'x'), a IS DISTINCT FROM 'y', 'z'`, []],
    [`SELECT 1 FROM t JOIN u ON a IS NOT DISTINCT FROM 'y'`, []],
    [`SELECT 1; CREATE VIEW v AS SELECT * FROM 'a'; INSERT INTO t SELECT * FROM 'b'`, ['a', 'b']],
  ])('%s', async (sql, locations) => {
    expect(collect(await parse(sql), 'location')).toEqual(locations);
  });

  test('any text survives as a location, a name and a string, and what follows keeps its position', async () => {
    const text = fc
      .string({ unit: 'binary', minLength: 1, maxLength: 90, size: 'max' })
      .filter((s) => !s.includes('\0'));
    const property = fc.asyncProperty(text, async (value) => {
      const [literal, name] = [`'${value.replaceAll("'", "''")}'`, `"${value.replaceAll('"', '""')}"`];
      const sql = `SELECT ${literal} AS ${name}, FROM ${literal} WHERE marker`;
      expect(await selectOf(sql)).toMatchObject({
        items: [{ expression: { value }, alias: { text: value, quoted: true } }],
        from: [{ location: value }],
        where: { position: sql.lastIndexOf('marker') + 1 },
      });
      expect((await errorOf(`${sql} 42`)).position).toBe(sql.length + 2);
    });
    await fc.assert(property, { seed: 1, numRuns: 300 });
  });
});

test.each([
  ['DESCRIBE t', 'SELECT * FROM t'],
  [`desc'a.csv'`, `SELECT * FROM 'a.csv'`],
  [`DESCRIBE read_csv('a', header => false)`, `SELECT * FROM read_csv('a', header => false)`],
  ['DESCRIBE TABLE s.T', 'SELECT * FROM s.T'],
  [`DESCRIBE SELECT a, FROM 'b'`, `SELECT a FROM 'b'`],
  ['DESC (VALUES (1))', 'VALUES (1)'],
])('%s', async (sql, query) => {
  expect(shape(await parse(sql))).toEqual([{ kind: 'describe', query: shape(await queryOf(query)) }]);
});

test('positions count from the start of the script', async () => {
  const sql = `SELECT '🌲';\nDESC Missing; SET Seed = 1`;
  const [, described, set] = await parse(sql);
  expect(collect(described, 'from')).toMatchObject([[{ position: sql.indexOf('Missing') + 1 }]]);
  expect(set).toMatchObject({ name: 'seed', position: sql.indexOf('Seed') + 1 });
});

describe('names', () => {
  const long = 'N'.repeat(70);

  test.each([
    ['SELECT x AS Total, total, "total" TOTAL', ['x', 'Total', 'total', '"total"', 'TOTAL']],
    ['SELECT sum(x) Sum, d::date AS Date, t.year AS YEAR', ['x', 'Sum', 'd', 'Date', 't', 'year', 'YEAR']],
    [
      'SELECT f() OVER (ORDER BY x NULLS LAST) AS Last, x::double precision AS Precision',
      ['x', 'Last', 'x', 'Precision'],
    ],
    ['SELECT 1 FROM (SELECT 1 AS x FROM x) "x" (X), y Y', ['x', 'x', '"x"', 'X', 'y', 'Y']],
    ['SELECT k FROM a JOIN b K USING ("k"), c', ['k', 'a', 'b', 'K', '"k"', 'c']],
    ['WITH W (w, "w") AS (SELECT 1) TABLE w', ['W', 'w', '"w"', 'w']],
    [`SELECT ${long}a, ${long}b "${long.toLowerCase()}c"`, [`${long}a`, `${long}b`, `"${long.toLowerCase()}c"`]],
    [`SELECT Größe, ${'É'.repeat(40)}, (j).Key, U&"d\\0061t"`, ['Größe', 'É'.repeat(40), 'j', 'Key', '"dat"']],
    ['UPDATE T t SET A = a WHERE "a"', ['T', 't', 'A', 'a', '"a"']],
    ['DROP TABLE a, A, "a"', ['a', 'A', '"a"']],
  ])('%s', async (sql, expected) => {
    const names: string[] = [];
    JSON.stringify(await parse(sql), (_field, value) => {
      if (value?.quoted !== undefined) names.push(value.quoted ? `"${value.text}"` : value.text);
      return value;
    });
    expect(names).toEqual(expected);
  });

  test('functions, options and types are in lower case', async () => {
    expect(await expressionOf('Pg_Catalog.Round(x::BigInt, Places => 1)')).toMatchObject({
      name: 'round',
      args: [{ type: { name: 'int8' } }],
      options: [{ name: 'places' }],
    });
  });
});

test.each(['', ' ;; ', '-- nothing', '/* nothing */;'])('%j holds no statement', async (sql) => {
  expect(await parse(sql)).toEqual([]);
});

test.each([
  ['', true],
  ['SELECT 1; -- done', true],
  ['SELECT 1x', true],
  ['SELECT 1', false],
  ['SELECT 1; SELECT', false],
  [`SELECT ';`, false],
  ['SELECT ";', false],
  ['SELECT $$;', false],
  ['SELECT 1 -- ;', false],
  ['SELECT 1 /* /* */ ;', false],
])('%j is complete: %s', async (sql, complete) => {
  expect(await isComplete(sql)).toBe(complete);
});
