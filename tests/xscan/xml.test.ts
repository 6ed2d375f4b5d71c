import { describe, expect, test } from 'vitest';
import { all } from '../api/support.ts';
import { database, everyArrival, rowsOf, sqlFor, URL, type Content } from './support.ts';

const ALL = 'SELECT * FROM $doc';
const SHOP = `<shop city="Oslo"><name>North</name>
  <order id="1"><item id="10"/><who>Ann</who><item id="11"/></order>
  <order id="2"><who>Bob</who><item id="12"/></order>
  <tag>a</tag><total>3</total><tag>b</tag></shop>`;

const rowsIn = (rows: string): string => `<rs>${rows}</rs>`;

describe('rows along a path', () => {
  // prettier-ignore
  test.each<[string, string, string, object[], string?]>([
    ["* has ancestors' attributes, and the fields of those that repeat", SHOP, '/shop/order/item', [
      { id: 10, order_id: 1, who: 'Ann', city: 'Oslo' },
      { id: 11, order_id: 1, who: 'Ann', city: 'Oslo' },
      { id: 12, order_id: 2, who: 'Bob', city: 'Oslo' },
    ]],
    ['other fields are there by name', SHOP, '//item', [{ name: 'North', shop_total: 3, tag: ['a', 'b'] }], 'SELECT name, shop_total, tag FROM $doc LIMIT 1'],
    ['a wildcard, and rows of text', '<a><b><c>1</c></b><d><c u="m">2</c></d></a>', '/a/*/c', [{ c: 1, u: null }, { c: 2, u: 'm' }]],
    ['rows within rows', '<a><n v="1"><n v="2"><n v="3"/></n><n v="4"/></n></a>', 'n', [{ v: 1 }, { v: 2 }, { v: 3 }, { v: 4 }], 'SELECT v FROM $doc'],
    ['a prefix stands for its namespace', '<a xmlns:p="u"><p:r>1</p:r><r>2</r><r xmlns="u">3</r></a>', '/a/p:r', [{ r: 1 }, { r: 3 }]],
    ['two prefixes for one namespace', '<a xmlns="d" xmlns:p="u"><r><p:v>1</p:v></r><r xmlns:q="u"><q:v>2</q:v></r></a>', '/a/r', [{ v: 1 }, { v: 2 }]],
    ['rivals for a name', '<a xmlns:p="u"><r t="1"><p:t>2</p:t></r><r><t>3</t></r></a>', '/a/r', [{ '@t': 1, p_t: 2, t: null }, { '@t': null, p_t: null, t: 3 }]],
    ['a child that repeats late is a list in every row', rowsIn('<r><c>1</c></r><r/><r><c>2</c><d/><c>x</c></r>'), '//r', [{ c: [1], d: null }, { c: null, d: null }, { c: [2, 'x'], d: null }]],
    ['so is an object', rowsIn('<r><c a="1"/></r><r><c a="2"/><c/></r>'), '//r', [{ c: [{ a: 1 }] }, { c: [{ a: 2 }, null] }]],
    ['attributes stand beside text', rowsIn('<r><p c="NOK">1.5</p></r><r><p>2</p></r>'), '//r', [{ p: 1.5, p_c: 'NOK' }, { p: 2, p_c: null }]],
    ['and beside a blank among texts', rowsIn('<r><p c="NOK">1.5</p></r><r><p c="EUR"/></r>'), '//r', [{ p: 1.5, p_c: 'NOK' }, { p: null, p_c: 'EUR' }]],
    ['nested values', rowsIn('<r><l><i n="1"/></l></r><r><l><i n="2"/><i n="3"/></l></r>'), '//r', [{ sum: 6 }], 'SELECT sum(i.n) FROM $doc, unnest(l.i) i'],
    ['mixed content and CDATA', rowsIn('<r><p> a <b>b</b> <i>c</i><![CDATA[<&>]]><!-- no -->"\r\n\\ </p></r>'), '//r', [{ p: 'a b c<&>"\n\\' }]],
    ['kept space, and nil', rowsIn('<r xmlns:s="http://www.w3.org/2001/XMLSchema-instance"><p xml:space="preserve"> a </p><q s:nil="true" u="1"/></r>'), '//r', [{ p: ' a ', q: null, q_u: 1 }]],
    ['entities', `<!DOCTYPE r [<!-- <!ENTITY a "no"> --><!ENTITY a "é&b;&#33;"><!ENTITY b '&amp;'>]><r v="&a;">&b;&#x1F332;</r>`, '/r', [{ r: '&🌲', v: 'é&!' }]],
    ['blank lines first', '\r\n\n<?xml version="1.0"?><r>1</r>', '/r', [{ r: 1 }]],
    ['an empty list', '<shop>\n</shop>', '/shop/order/item', []],
    ['an empty list at any depth', '<r><status>0</status><items/></r>', '//item', []],
    ['an empty feed', '<rss><channel><title>T</title></channel></rss>', '/rss/channel/item', []],
  ])('%s', async (_, text, path, rows, select = ALL) => {
    for (const { db, location } of everyArrival(text))
      expect((await db.query(sqlFor(select, 'xml', location, path))).rows).toEqual(rows);
  });

  test.each([
    ['a local file', 'doc', '', ['a']],
    ['a download', URL, '', 'a'],
    ['a declared column', URL, ", columns => 'c json'", 'a'],
  ])('streamed rows go on past a late repeat: %s', async (_, location, option, first) => {
    const [early, late] = [`<rs>${'<r><c>a</c></r>'.repeat(20)}`, '<r><c>b</c><c>c</c></r></rs>'];
    const routes = { [URL]: { body: [{ bytes: early }, { bytes: late, delay: 500 }] } };
    const db = database({ files: { doc: early + late }, routes }, { sampleBytes: 50, batchBytes: 50 });
    const values: unknown[] = [];
    for await (const { c } of db.stream(sqlFor(ALL, 'xml', location, '//r', option))) values.push(c);
    expect(values).toEqual([...Array(20).fill(first), ['b', 'c']]);
  });

  test("but not past a late field that takes over an ancestor's name", async () => {
    const [early, late] = [`<rs>${'<o id="1"><r n="1"/></o>'.repeat(20)}`, '<o id="2"><r id="x"/></o></rs>'];
    const routes = { [URL]: { body: [{ bytes: early }, { bytes: late, delay: 500 }] } };
    const rows = database({ routes }, { sampleBytes: 50, batchBytes: 50 }).stream(sqlFor(ALL, 'xml', URL, '/rs/o/r'));
    await expect(all(rows)).rejects.toThrow('changes rows that were already delivered');
  });

  test('long texts, values and comments stay whole and apart', async () => {
    const [long, written] = ['a<'.repeat(40_000), 'a&lt;'.repeat(40_000)];
    const row = `<r a="${written}"><!--${long}--><b>${written}</b><?p ${long}?><c><![CDATA[${long}]]></c></r>`;
    const doc = `<!DOCTYPE rs [<!ENTITY e "E"><!--${long}-->]>${' '.repeat(99_999)}${rowsIn(`${row}<r a="&e;"/>`)}`;
    expect(await rowsOf('xml', doc, ALL, '//r')).toEqual([
      { a: long, b: long, c: long },
      { a: 'E', b: null, c: null },
    ]);
  });

  test('text is typed as in CSV', async () => {
    const row = (late: string): string =>
      `<r zip="007" n="9007199254740993" ok="True" half=".5"><d> 2024-05-31 </d><late>${late}</late><s>null</s></r>`;
    const db = database(
      { files: { 'a.xml': rowsIn(row('1.50').repeat(50) + row('x')) } },
      { sampleBytes: 99, batchBytes: 99 },
    );
    const { columns, rows } = await db.query("SELECT * FROM 'a.xml'");
    expect(columns.map(({ type }) => type)).toEqual(['text', 'bigint', 'boolean', 'numeric', 'date', 'text', 'text']);
    expect(rows[0]).toEqual({
      zip: '007',
      n: 9007199254740993n,
      ok: true,
      half: 0.5,
      d: '2024-05-31',
      late: '1.50',
      s: 'null',
    });
  });

  test.each<[string, Content, string?]>([
    ['declared', Buffer.from('<?xml version="1.0" encoding="windows-1252"?><r>\xe9\x80</r>', 'latin1')],
    ['marked, whatever is declared', Buffer.from('\ufeff<?xml version="1.0" encoding="UTF-8"?><r>é€</r>', 'utf16le')],
    ['big-endian', Buffer.from('\ufeff<r>é€</r>', 'utf16le').swap16()],
    ['declared as UTF-16 by .NET', '<?xml version="1.0" encoding="utf-16"?><r>é€</r>'],
    [
      'named',
      Buffer.from('<?xml version="1.0" encoding="koi8-r"?><r>\xe9\x80</r>', 'latin1'),
      ", encoding => 'cp1252'",
    ],
  ])('an encoding that is %s', async (_, content, option) => {
    for (const { db, location } of everyArrival(content))
      expect((await db.query(sqlFor(ALL, 'xml', location, '/r', option))).rows).toEqual([{ r: 'é€' }]);
  });
});

describe('rows without a path', () => {
  // prettier-ignore
  test.each<[string, string, object[]]>([
    ['below a header', '<x><head><f n="a"/><f n="b"/></head><body><row><v>100</v></row><row><v>200</v></row></body></x>', [{ v: 100 }, { v: 200 }]],
    ['the outer of two lists', SHOP.replaceAll(/<item[^>]*>/g, ''), [{ id: 1, who: 'Ann' }, { id: 2, who: 'Bob' }]],
    ['a list of one, by its name', '<x><at>1</at><orders><order><i a="1"/><i a="2"/></order></orders></x>', [{ i: [{ a: 1 }, { a: 2 }] }]],
    ['a feed of one', '<rss><channel><link a="1"/><link a="2"/><item><t>A</t></item></channel></rss>', [{ t: 'A' }]],
    ['an empty Atom feed', '<feed xmlns="http://www.w3.org/2005/Atom"><link a="1"/><link a="2"/></feed>', []],
    ['texts', '<a><b>1</b><b>2</b></a>', [{ b: 1 }, { b: 2 }]],
    ['texts, whatever wraps them', '<?xml version="1.0"?><!-- a licence --><answer xmlns="urn:a:long:name"><found><b>1</b><b>2</b></found></answer>', [{ b: 1 }, { b: 2 }]],
    ['one record of attributes', '<book title="A long enough title"><by>A</by><by>B</by></book>', [{ title: 'A long enough title', by: ['A', 'B'] }]],
    ['one record', '<catalog><book><title>T</title><by>A</by><by>B</by></book></catalog>', [{ title: 'T', by: ['A', 'B'] }]],
    ['a root of attributes', '<point x="1" y="2"/>', [{ x: 1, y: 2 }]],
    ['a root of text', '<token id="1">abc</token>', [{ token: 'abc', id: 1 }]],
    ['an empty page', '<orders page="1" total="0"/>', []],
    ['an empty root', '<catalog made="today"/>', []],
    ['an empty file', '\n', []],
  ])('%s', async (_, text, rows) => {
    expect(await rowsOf('xml', text, ALL)).toEqual(rows);
  });

  test('a web page is not a table', async () => {
    await expect(rowsOf('xml', '<!DOCTYPE html><html><p>Log in<br></html>', ALL)).rejects.toThrow(/HTML page/);
  });

  test('a list that is outgrown after the rows have begun is not passed off as the table', async () => {
    const body = [{ bytes: '<x><f n="a"/><f n="b"/>' }, { bytes: `${'<row v="1"/>'.repeat(9)}</x>`, delay: 500 }];
    await expect(database({ routes: { [URL]: { body } } }).query(sqlFor(ALL, 'xml', URL))).rejects.toMatchObject({
      hint: expect.stringContaining("path => '/x/row'"),
    });
  });
});

describe('errors', () => {
  test.each<[string, RegExp, string?]>([
    ['/shop/orders', /has \/shop, \/shop\/order \(2\)/, 'Did you mean "order"?'],
    ['/order', /matches nothing/, 'Did you mean "/shop/order"?'],
    ['/shop/name/first', /matches nothing/],
    ['//order[1]', /is not valid/],
  ])('the path %s', async (path, message, hint) => {
    const error = { code: '22023', message: expect.stringMatching(message), ...(hint && { hint }) };
    await expect(rowsOf('xml', SHOP, ALL, path)).rejects.toMatchObject(error);
  });

  test.each<[Content, number, RegExp]>([
    ['<a><r/>\r\n<r>', 2, /ends before <r> is closed/],
    ['<a><r/>\n<r/>\n', 3, /ends before <a> is closed/],
    ['<a>\n<r>\n</a>', 3, /<r>, opened on line 2/],
    ['\n<a><r/></a>\n<a/>', 3, /only one root/],
    ['<a>\n<r>A & B</r>\n<r>&amp;</r></a>', 2, /"&" begins no entity/],
    ['<a>\n<r>&nbsp;</r></a>', 2, /&nbsp; is not declared/],
    ['<a>\n<r x="1" x="2"/></a>', 2, /duplicate attribute/],
    ['<!DOCTYPE a [<!ENTITY e SYSTEM "other.xml">]>\n<a><r>&e;</r></a>', 2, /external/],
    ['<!DOCTYPE a [<!ENTITY e "&e;">]>\n<a><r>&e;</r></a>', 2, /refers to itself/],
    [Buffer.from('<a>\n<r/>\n<r>\xe9</r></a>', 'latin1'), 3, /invalid UTF-8/],
  ])('malformed document %#', async (content, line, message) => {
    for (const { db, location } of everyArrival(content)) {
      const counted = db.query(sqlFor('SELECT count(*) FROM $doc', 'xml', location, '//r'));
      await expect(counted).rejects.toMatchObject({ line, message: expect.stringMatching(message) });
    }
  });

  test('a value that does not fit its declared type names its own line', async () => {
    const declared = rowsOf('xml', '<a>\n<r>\n<u/>\n\n<v>x</v></r></a>', ALL, '//r', ", columns => 'v int'");
    await expect(declared).rejects.toMatchObject({ line: 5 });
  });

  const laughs = Array.from({ length: 12 }, (_, i) => `<!ENTITY e${i + 1} "${`&e${i};`.repeat(10)}">`).join('');
  test.each([
    ['nested entities', `<!DOCTYPE a [<!ENTITY e0 "ha">${laughs}]><a>&e12;</a>`],
    ['one entity many times', `<!DOCTYPE a [<!ENTITY e "${'x'.repeat(50_000)}">]><a>${'&e;'.repeat(50_000)}</a>`],
    ['endless children', `<as><a>${'<b/>'.repeat(1_000_002)}`],
    ['endless nesting', '<a>'.repeat(100_000)],
  ])('%s are refused', async (_, text) => {
    await expect(rowsOf('xml', text, ALL)).rejects.toMatchObject({ code: '54000' });
  });

  test('a long element beside the rows is passed over, but is no column', async () => {
    const doc = `<a><log>${`<e>${'x'.repeat(1 << 16)}</e>`.repeat(70)}</log><r v="1"/><n>2</n></a>`;
    expect(await rowsOf('xml', doc, 'SELECT v, n FROM $doc', '//r')).toEqual([{ v: 1, n: 2 }]);
    await expect(rowsOf('xml', doc, 'SELECT log FROM $doc', '//r')).rejects.toMatchObject({ code: '54000' });
  });
});
