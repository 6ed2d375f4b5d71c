import { describe, expect, test } from 'vitest';
import { database, everyArrival, rowsOf, sqlFor, URL } from './support.ts';

const ORDERS = `\ufeff{"shop":"é","orders":[
  {"id":1,"items":[{"id":10,"sku":"a"},{"sku":"b"}],"who":"Ann"},
  {"who":"nobody","items":[]},
  {"items":[{"sku":"c"}],"id":3}],"total":3}`;
const ALL = 'SELECT * FROM $doc';

describe('rows', () => {
  // prettier-ignore
  test.each<[string, string, string, string, object[]]>([
    ['* has the fields of repeating ancestors', ORDERS, '$.orders[*].items[*]', ALL, [
      { id: 10, sku: 'a', orders_id: 1, who: 'Ann' },
      { id: null, sku: 'b', orders_id: 1, who: 'Ann' },
      { id: null, sku: 'c', orders_id: 3, who: null },
    ]],
    ['the envelope is there by name, before or after', ORDERS, 'orders[*].items', 'SELECT DISTINCT shop, root_total FROM $doc', [{ shop: 'é', root_total: 3 }]],
    ['an index', ORDERS, '$.orders[2].items[0]', 'SELECT sku, id FROM $doc', [{ sku: 'c', id: 3 }]],
    ['one object', '{"a":{"b":1}}', '$.a', ALL, [{ b: 1 }]],
    ['bare values', '{"a":[12, 345,null]}', '$.a[*]', ALL, [{ value: 12 }, { value: 345 }, { value: null }]],
    ['arrays in arrays', '[[1,2],[],[3]]', '$[*][*]', ALL, [{ value: 1 }, { value: 2 }, { value: 3 }]],
    ['members, with their keys', '{"u":{"ann":{"n":1},"bob":{"n":2}}}', '$.u.*', ALL, [{ n: 1, key: 'ann' }, { n: 2, key: 'bob' }]],
    ['JSON Lines', '{"a":[{"x":1}],"n":7}\n{"n":8,"a":[{"x":2}]}\n', '$.a[*]', ALL, [{ x: 1, n: 7 }, { x: 2, n: 8 }]],
    ['the last of a repeated key', '{"k":1,"a":[0],"k":22}', '$.a', 'SELECT k FROM $doc', [{ k: 22 }]],
    ["a late key of the rows' own takes its name", '{"k":1,"a":[{},{"k":2}]}', '$.a', 'SELECT k, root_k FROM $doc', [{ k: null, root_k: 1 }, { k: 2, root_k: 1 }]],
    ['late widening', '[{"k":1,"a":[1]},{"a":[2.5],"k":"x"}]', '$[*].a', ALL, [{ value: 1, k: '1' }, { value: 2.5, k: 'x' }]],
    ['nested ancestors’ fields', '{"a":[0],"m":{\r\n"p":[7]}}', '$.a', 'SELECT m.p FROM $doc', [{ p: [7] }]],
    ['long integers, and strings of digits', '{"a":[{"n":9007199254740993,"s":"9"}]}', '$.a', ALL, [{ n: 9007199254740993n, s: '9' }]],
    ['keys that differ by case', '{"a":[{"m":{"k":1,"K":2},"M":3}]}', '$.a', 'SELECT "m".k, "m"."K", "M" FROM $doc', [{ k: 1, K: 2, M: 3 }]],
    ['offsets from UTC', '{"a":["2025-01-01T03:00:00+03:00","2024-12-31T19:00:00-05:00"]}', '$.a', 'SELECT count(DISTINCT value) FROM $doc', [{ count: 1 }]],
    ['a late key', '{"a":[{"x":1},{"x":2},{"y":3}]}', '$.a', 'SELECT count(*) AS n, sum(y) FROM $doc', [{ n: 3, sum: 3 }]],
    ['lists in the rows', '{"a":[{"t":[1,2]},{"t":[]},{"t":null}]}', '$.a', 'SELECT u FROM $doc, unnest(t) u', [{ u: 1 }, { u: 2 }]],
    ['an empty list', '{"a":[]}', '$.a[*].b[*]', 'SELECT count(x) FROM $doc', [{ count: 0 }]],
    ['a null list', '{"a":null}', '$.a', ALL, []],
  ])('%s', async (_, text, path, select, rows) => {
    for (const { db, location } of everyArrival(text))
      expect((await db.query(sqlFor(select, 'json', location, path))).rows).toEqual(rows);
  });

  test('declared columns, of the rows and of their ancestors', async () => {
    const declared = ", columns => 'who text, orders_id text, id numeric, absent date'";
    const [first] = await rowsOf('json', ORDERS, ALL, '$.orders[*].items', declared);
    expect(first).toEqual({ id: 10, sku: 'a', orders_id: '1', who: 'Ann', absent: null });
  });

  test("another table's column comes before an envelope's", async () => {
    const select = 'SELECT DISTINCT total FROM $doc, (SELECT 9 AS total) t';
    expect(await rowsOf('json', ORDERS, select, '$.orders')).toEqual([{ total: 9 }]);
  });

  test('a document may be joined to itself, though each side learns something late', async () => {
    const doc = '[{"k":1,"a":[{"x":1,"y":1}]},{"a":[{"x":1.5,"y":"z"}],"k":"w"}]';
    const select = 'SELECT l.x, r.y, r.k FROM $doc l JOIN $doc r USING (x) ORDER BY 1';
    for (const { db, location } of everyArrival(doc)) {
      const { rows } = await db.query(sqlFor(select, 'json', location, '$[*].a'));
      expect(rows.map(Object.values)).toEqual([
        [1, '1', '1'],
        [1.5, 'z', 'w'],
      ]);
    }
  });

  test('a glob keeps the spelling of a column that another file makes text', async () => {
    const db = database({ files: { 'a.json': '{"r":[{"v":1.50}]}', 'b.json': '{"r":[{"v":"x"}]}' } });
    const { rows } = await db.query("SELECT v FROM read_json(ARRAY['a.json', 'b.json'], path => '$.r')");
    expect(rows).toEqual([{ v: '1.50' }, { v: 'x' }]);
  });

  test('the path applies to every page of a list', async () => {
    const db = database({
      routes: { [URL]: '{"data":[{"x":1}],"next":"?page=2"}', [`${URL}?page=2`]: '{"data":[{"x":2}],"next":null}' },
    });
    expect((await db.query(sqlFor(ALL, 'json', URL, '$.data[*]'))).rows).toEqual([{ x: 1 }, { x: 2 }]);
  });
});

describe('errors', () => {
  test.each<[string, string, RegExp, RegExp?]>([
    [ORDERS, '$.orders[*].item[*]', /\$\.orders\[\*\] has the keys "id", "items", "who"/, /"items"/],
    [ORDERS, '$.orders.items', /matches nothing/, /\$\.orders\[\*\]\.items/],
    [ORDERS, '$.shop[*]', /\$\.shop is not an array/],
    [ORDERS, '$..items', /is not valid/],
    [ORDERS, '$.orders[-1]', /from the end/],
  ])('a path that does not fit: %#', async (text, path, message, hint) => {
    await expect(rowsOf('json', text, ALL, path)).rejects.toMatchObject({
      code: '22023',
      message: expect.stringMatching(message),
      ...(hint && { hint: expect.stringMatching(hint) }),
    });
  });

  test.each<[string, number, RegExp]>([
    ['{"a":[1,\r\n2]', 2, /ends before the document does/],
    ['{"a":[1,\n]}', 2, /expected a value/],
    ['{"a":[1],\n\n"b":[tru]}', 3, /expected a value/],
    ['{"a":[1]\n"b":1}', 2, /expected "," or "}"/],
    ['{"a":[1],\n"b" 1}', 2, /expected ":"/],
    ['{"a":[1]}\n}', 2, /expected a value/],
  ])('%j', async (text, line, message) => {
    for (const { db, location } of everyArrival(text)) {
      const counted = db.query(sqlFor('SELECT count(*) FROM $doc', 'json', location, '$.a'));
      await expect(counted).rejects.toMatchObject({ code: '22P04', line, message: expect.stringMatching(message) });
    }
  });

  test("an ancestor's value that does not fit its declared type", async () => {
    const declared = rowsOf('json', ORDERS, 'SELECT who FROM $doc', '$.orders[*].items', ", columns => 'who date'");
    await expect(declared).rejects.toMatchObject({ line: 2, message: expect.stringContaining('"Ann"') });
  });

  test('a name that never turns up', async () => {
    for (const { db, location } of everyArrival(ORDERS))
      await expect(db.query(sqlFor('SELECT totl FROM $doc', 'json', location, '$.orders'))).rejects.toMatchObject({
        code: '42703',
        hint: 'Did you mean "total"?',
      });
  });

  test.each(['{"b":', '{"a":[', '{"a":[{"x":'])('endless nesting after %s', async (start) => {
    await expect(rowsOf('json', start + '['.repeat(1e6), ALL, '$.a')).rejects.toMatchObject({ code: '54000' });
  });

  test('a list beside the path may be longer than any record, but is then no column', async () => {
    const doc = `{"a":[1],"b":[${`"${'x'.repeat(1 << 20)}",`.repeat(65)}0],"c":2}`;
    const db = database({ files: { doc } });
    expect((await db.query(sqlFor('SELECT c FROM $doc', 'json', 'doc', '$.a'))).rows).toEqual([{ c: 2 }]);
    await expect(db.query(sqlFor('SELECT b FROM $doc', 'json', 'doc', '$.a'))).rejects.toMatchObject({ code: '54000' });
  });
});
