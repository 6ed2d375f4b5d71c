import { existsSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import fc from 'fast-check';
import { strToU8, zipSync } from 'fflate';
import { readSheet } from 'read-excel-file/node';
import { afterAll, describe, expect, test } from 'vitest';
import { connect } from '../../src/node/index.ts';

const folder = mkdtempSync(join(tmpdir(), 'eddyline-'));
const db = await connect({ threads: 1 });
afterAll(async () => {
  await db.close();
  rmSync(folder, { recursive: true });
});

interface Book {
  /** The rows of each, as XML. A name that starts with a dot is hidden. */
  readonly sheets: Record<string, string>;
  readonly strings?: string;
  readonly properties?: string;
}

/** By style: general, a date, a time, a timestamp, a duration, and money whose unit looks like a date's code. */
const STYLES = `<styleSheet><numFmts><numFmt numFmtId="164" formatCode="[$-409]d\\ mmm\\ yyyy\\ h:mm AM/PM"/>
  <numFmt numFmtId="165" formatCode="0.00&quot; days&quot;;[Red]0"/></numFmts><cellStyleXfs><xf numFmtId="14"/></cellStyleXfs>
  <cellXfs>${[0, 14, 21, 164, 46, 165].map((id) => `<xf numFmtId="${id}"/>`).join('')}</cellXfs></styleSheet>`;

function zipped({ sheets, strings = '', properties = '' }: Book): Uint8Array {
  const names = Object.keys(sheets);
  const listed = names.map(
    (name, i) => `<sheet name="${name}" r:id="s${i}" state="${name[0] === '.' ? 'hidden' : 'visible'}"/>`,
  );
  const links = names.map((_, i) => `<Relationship Id="s${i}" Type="x/worksheet" Target="/xl/${i}.xml"/>`);
  const parts = {
    'xl/workbook.xml': `<workbook xmlns:r="r"><workbookPr ${properties}/><sheets>${listed.join('')}</sheets></workbook>`,
    'xl/_rels/workbook.xml.rels': `<Relationships>${links.join('')}</Relationships>`,
    'xl/styles.xml': STYLES,
    'xl/sharedStrings.xml': `<sst>${strings}</sst>`,
    ...Object.fromEntries(
      names.map((name, i) => [`xl/${i}.xml`, `<worksheet><sheetData>${sheets[name]}</sheetData></worksheet>`]),
    ),
  };
  return zipSync(Object.fromEntries(Object.entries(parts).map(([path, xml]) => [path, strToU8(xml)])), { level: 1 });
}

let files = 0;

function newPath(): string {
  return join(folder, `${files++}.xlsx`);
}

function saved(content: Book | Uint8Array): string {
  const path = newPath();
  writeFileSync(path, 'sheets' in content ? zipped(content) : content);
  return path;
}

const text = (value: string, place = ''): string =>
  `<c ${place && `r="${place}"`} t="inlineStr"><is><t>${value}</t></is></c>`;
const number = (value: string | number, style = 0): string => `<c s="${style}"><v>${value}</v></c>`;
const row = (...cells: string[]): string => `<row>${cells.join('')}</row>`;

async function rowsOf(path: string, options = ''): Promise<unknown[]> {
  const { rows } = await db.query(`SELECT * FROM read_xlsx($1${options && ', '}${options})`, [path], {
    numbers: 'exact',
  });
  return rows;
}

describe('cells', () => {
  const error = (code: string): string => `<c t="e"><f>x</f><v>${code}</v></c>`;
  const strings =
    '<si><r><t>ri</t></r><r><t>ch_x000D_</t></r><rPh><t>guide</t></rPh></si><si><t>"_x005F_x0041_"</t></si>';

  // prettier-ignore
  test.each<[string, string[], unknown[], string?, string?]>([
    ['float noise', ['19.989999999999998', '0.30000000000000004', '7.0000000000000007E-2', '1E-7', '1.234'].map((v) => number(v)), ['19.99', '0.3', '0.07', '0.0000001', '1.234']],
    ['long numbers', [number('9007199254740993'), number('1.5E+20')], [9007199254740993n, 15n * 10n ** 19n]],
    ['a third', [number('0.33333333333333331')], [1 / 3]],
    ['dates', [number(45306, 1), number(59, 1), number(61, 1)], ['2024-01-15', '1900-02-28', '1900-03-01']],
    ['dates from 1904', [number(43844, 1), number(0, 1)], ['2024-01-15', '1904-01-01'], '', 'date1904="1"'],
    ['a time that the format hides', [number(45306.5, 1)], ['2024-01-15T12:00:00']],
    ['timestamps', [number('45306.5729166667', 3), '<c t="d"><v>2024-01-02T03:04:05Z</v></c>'], ['2024-01-15T13:45:00', '2024-01-02T03:04:05']],
    ['times', [number(0.75, 2)], ['18:00:00']],
    ['durations', [number(1.5, 4)], ['36:00:00']],
    ['a unit in the format', [number(2.5, 5)], ['2.5']],
    ['booleans', ['<c t="b"><v>1</v></c>', '<c t="b"><v>0</v></c>'], [true, false]],
    ['formulas', ['<c><f>1+1</f><v>2</v></c>', '<c t="str"><f>""</f><v></v></c>', error('#N/A')], [2n, null, null]],
    ['a formula with no result', ['<c><f>1+1</f><v/></c>'], ['=1+1']],
    ['errors', [number(1), error('#DIV/0!')], ['1', '#DIV/0!']],
    ['errors as NULL', [number(1), error('#DIV/0!'), error('#REF!')], [1n, null, null], 'null_errors => true'],
    ['shared strings', ['<c t="s"><v>0</v></c>', '<c t="s"><v>1</v></c>'], ['rich\r', '"_x0041_"']],
    ['numbers as text', [text('1,234.5'), number(2), text('n/a')], ['1234.5', '2', null]],
    ['codes as text', [text('007'), number(2)], ['007', '2']],
    ['a number is never taken for thousands', [text('1,5'), number('1.234')], ['1,5', '1.234']],
    ['dates as text', [text('01/02/2024'), number(45306, 1)], ['2024-02-01', '2024-01-15'], "date_format => 'DD/MM/YYYY'"],
  ])('%s', async (_, cells, values, options, properties) => {
    const sheet = row(text('k'), text('v')) + cells.map((cell) => row(number(7), cell)).join('');
    const rows = await rowsOf(saved({ sheets: { a: sheet }, strings, properties }), options);
    expect(rows).toEqual(values.map((v) => ({ k: 7n, v })));
  });
});

describe('sheets', () => {
  const report =
    `<row r="2">${text('Two\nlines', 'B2')}</row><row r="4">${text('item', 'B4')}${text('sum')}</row>` +
    `<row r="5">${text('tea\nand jam', 'B5')}${number(1)}</row><row r="9">${text('pie', 'B9')}${text('ask')}</row>`;
  const book = saved({ sheets: { '.old': row(text('x')), Costs: report, Other: row(text('y')) + row(number(5)) } });

  test('titles, margins and blank rows are passed over, and an error names the row', async () => {
    expect(await rowsOf(book)).toEqual([
      { item: 'tea\nand jam', sum: '1' },
      { item: 'pie', sum: 'ask' },
    ]);
    await expect(db.query(`SELECT sum(sum) FROM '${book}'`)).rejects.toMatchObject({ line: 9 });
  });

  test('a range is read alone', async () => {
    expect(await rowsOf(book, "range => 'C4:C5'")).toEqual([{ sum: 1n }]);
  });

  test('one is chosen by name or number', async () => {
    for (const sheet of ["'other'", '3']) expect(await rowsOf(book, `sheet => ${sheet}`)).toEqual([{ y: 5n }]);
    await expect(rowsOf(book, 'sheet => 4')).rejects.toThrow('the sheets are ".old", "Costs", "Other"');
    for (const cover of ['', row(text('Read this first')) + row(text('See the next sheet.'))])
      await expect(rowsOf(saved({ sheets: { Cover: cover, Costs: report } }))).rejects.toThrow(/"Costs"/);
  });

  test('a late cell beyond the header adds its column', async () => {
    const sheet = row(text('a')) + row(number(1)).repeat(100) + row(number(2), number(3));
    expect((await rowsOf(saved({ sheets: { sheet } }))).at(-1)).toEqual({ a: 2n, column2: 3n });
  });
});

describe('refusals', () => {
  const sound = zipped({ sheets: { a: row(text('a')) + row(number(1)).repeat(50) } });
  const entry = Buffer.from(sound).lastIndexOf('PK\x01\x02');
  const withField = (offset: number, value: number): Uint8Array => {
    const bytes = sound.slice();
    new DataView(bytes.buffer).setUint32(entry + offset, value, true);
    return bytes;
  };

  test.each<[string, Book | Uint8Array, RegExp]>([
    ['an old workbook', Uint8Array.of(0xd0, 0xcf, 0x11, 0xe0, 0, 0), /\.xls/],
    ['CSV', strToU8('a,b\n1,2\n'), /not an xlsx/],
    ['another archive', zipSync({ 'a.csv': strToU8('a') }), /ZIP archive/],
    ['half a file', sound.subarray(0, sound.length - 30), /damaged/],
    ['a wrong checksum', withField(16, 1), /damaged/],
    ['a bomb', withField(24, 2 ** 31), /200 times/],
    ['a bomb that lies about its size', withField(24, 10), /stated size|damaged/],
    ['rows out of order', { sheets: { a: `<row r="2">${number(1)}</row><row r="1">${number(1)}</row>` } }, /order/],
    ['a row past the last', { sheets: { a: `<row r="999999999">${number(1)}</row>` } }, /outside/],
  ])('%s', async (_, content, message) => {
    await expect(rowsOf(saved(content))).rejects.toThrow(message);
  });
});

describe('COPY', () => {
  async function copied(query: string, params: unknown[] = []): Promise<string> {
    const path = newPath();
    await db.query(`COPY (${query}) TO '${path}'`, params);
    return path;
  }

  test('another reader finds the values, and those that a cell would change as text', async () => {
    const path = await copied(`SELECT 1 AS a, 19.99 AS b, true AS c, DATE '2024-01-15' AS d, NULL AS e,
      TIMESTAMP '2024-01-15 18:00' AS f, '=1+1' AS g, ' <&> ' AS h, 0.1::float8 + 0.2::float8 AS i, 1234567890123456 AS j,
      DATE '1899-12-31' AS k, TIMESTAMP '2024-01-15 18:00:00.000001' AS l, 'NaN'::float8 AS m`);
    // prettier-ignore
    expect(await readSheet(path, { trim: false })).toEqual([
      Array.from('abcdefghijklm'),
      [1, 19.99, true, new Date('2024-01-15'), null, new Date('2024-01-15T18:00Z'), '=1+1', ' <&> ', 0.1 + 0.2,
        '1234567890123456', '1899-12-31', '2024-01-15 18:00:00.000001', 'NaN'],
    ]);
  });

  test('random rows come back as they were', async () => {
    const units = fc.constantFrom(
      'a',
      'é',
      '🌲',
      '"',
      '<',
      '&',
      '\0',
      '\u001b',
      '\r',
      '\n',
      ' ',
      '_',
      '_x0041',
      '\ufffe',
    );
    const random = fc.record({
      s: fc.string({ unit: units }).map((tail) => `x${tail}`),
      n: fc.bigInt({ min: -(10n ** 20n), max: 10n ** 20n }),
      x: fc.double({ min: 1e-40, max: 1e6, noNaN: true }),
      ms: fc.integer({ min: -2e9, max: 2e9 }),
    });
    db.register('random', fc.sample(random, { seed: 1, numRuns: 3000 }));
    const query = `SELECT s, n, x, DATE '1970-01-01' + ms % 40000 AS d,
      TIMESTAMP '1970-01-01' + ms * INTERVAL '1.001 seconds' AS t FROM random`;
    const { rows } = await db.query(`SELECT s, n, x::float8 AS x, d, t FROM '${await copied(query)}'`);
    expect(rows).toEqual((await db.query(query)).rows);
  });

  test.each([
    ['SELECT NULL AS a FROM generate_series(1, 1048576)', /1048576 rows/],
    ["SELECT repeat('x', 32768) AS a", /32767 characters, and column "a" has 32768 in row 2/],
  ])('%s is past a limit', async (query, message) => {
    const path = newPath();
    await expect(db.query(`COPY (${query}) TO '${path}'`)).rejects.toThrow(message);
    expect(existsSync(path)).toBe(false);
  });
});

test('a row of spaces is blank, but a row of NULLs that COPY wrote is a record', async () => {
  const cleared = row(text('a'), text('b')) + row(text(' '), text('')) + row(number(1), number(2));
  expect(await rowsOf(saved({ sheets: { s: cleared } }))).toEqual([{ a: 1n, b: 2n }]);
  const path = newPath();
  await db.query(`COPY (SELECT * FROM (VALUES (NULL), ('x'), (' '), (NULL), (NULL)) AS t (a)) TO '${path}'`);
  expect(await rowsOf(path)).toEqual([null, 'x', ' ', null, null].map((a) => ({ a })));
  expect(await rowsOf(path, "range => 'A1:A5'")).toHaveLength(4);
});
