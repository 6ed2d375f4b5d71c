import { parse } from 'csv-parse/sync';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { encodeUtf8 } from '../../src/data/utf8.ts';
import { fileSource } from '../../src/sources/file-source.ts';
import { testHost } from '../rig/host.ts';
import { open, readBySplits } from '../sources/reading.ts';
import { attempt, everyCut, read } from './read.ts';

describe('as people save it', () => {
  // prettier-ignore
  test.each<[string, string, string[], unknown[][], Record<string, unknown>?]>([
    ['a byte-order mark and CRLF', '\ufeff"a",b\r\n1,x\r\n', ['a', 'b'], [[1, 'x']]],
    ['CR', 'a,b\r1,x\r2,y\r', ['a', 'b'], [[1, 'x'], [2, 'y']]],
    ['mixed breaks, and none at the end', 'a,b\n1,x\r\n2,y\r3,"z"', ['a', 'b'], [[1, 'x'], [2, 'y'], [3, 'z']]],
    ['blank lines', '\n,,\r\na,b\n\n1,x\n  \r\n\r\n2,y\n\n', ['a', 'b'], [[1, 'x'], [2, 'y']]],
    ['blank lines in one column', 'a\r\n1\r\n\r\n2\r\n', ['a'], [[1], [null], [2]]],
    ['rows of delimiters', 'a,b\n1,x\n,\n,,,\n', ['a', 'b'], [[1, 'x']]],
    ['rows of delimiters, kept', 'a,b\n1,x\n,\n,,,\n', ['a', 'b'], [[1, 'x'], [null, null]], { keep_blank_rows: true }],
    ['rows of NULLs under a header that says so', '"a,b","c",d\n,,\n1,2,3\n', ['a,b', 'c', 'd'], [[null, null, null], [1, 2, 3]]],
    ['rows of delimiters under quoted names', '"a","b"\n,\n1,2\n', ['a', 'b'], [[1, 2]]],
    ['one column that holds semicolons', 'tags\na;b\nc;d\n', ['tags'], [['a;b'], ['c;d']]],
    ['the markers of statistical offices', 'a,b\n1,..\n:,2\n', ['a', 'b'], [[1, null], [null, 2]]],
    ['blank lines after one column', 'a\n1\n\n \n', ['a'], [[1]]],
    ['spaces after delimiters', 'a, "b, c", d\n1, "x, ""y""" , z \n2, , " "\n', ['a', 'b, c', 'd'], [[1, 'x, "y"', 'z'], [2, null, ' ']]],
    ['spaces kept on request', 'a, b\n1, x\n', ['a', 'b'], [[1, ' x']], { trim: false }],
    ['trailing delimiters', 'a,b,\n1,x,\n2,y,\n', ['a', 'b'], [[1, 'x'], [2, 'y']]],
    ['a trailing delimiter in the header', 'a,b,\n1,x\n', ['a', 'b'], [[1, 'x']]],
    ['trailing delimiters in the records', 'a,b\n1,x,\n2,y,\n', ['a', 'b'], [[1, 'x'], [2, 'y']]],
    ['empty columns on the left', ',,a,b\n,,1,x\n', ['a', 'b'], [[1, 'x']]],
    ['values under no name', ',a,b,\n,1,x,\n7,2,y,z\n', ['column1', 'a', 'b', 'column4'], [[null, 1, 'x', null], [7, 2, 'y', 'z']]],
    ['quotes around everything', '"a","b"\n"1",""\n"",""\n"2","x"\n', ['a', 'b'], [[1, null], [2, 'x']]],
    ['quotes around text alone', '"a","b"\n1,""\n2,"x"\n', ['a', 'b'], [[1, ''], [2, 'x']]],
    ['a padded title', 'Sales,,\n,,\na,b,c\n1,2,3\n', ['a', 'b', 'c'], [[1, 2, 3]]],
    ['numbers and no header', '5,x\n2,y\n', ['column1', 'column2'], [[5, 'x'], [2, 'y']]],
    ['numbers as names, on request', '5,x\n2,y\n', ['5', 'x'], [[2, 'y']], { header: true }],
    ['semicolons and decimal commas', '"a";"b, c"\n1,5;2,5\n', ['a', 'b, c'], [['1.5', '2.5']]],
    ['tabs', 'a\tb\n1\tx, y\n', ['a', 'b'], [[1, 'x, y']]],
    ['pipes', 'a|b\n1|x;y\n', ['a', 'b'], [[1, 'x;y']]],
    ["Excel's sep= line", 'sep=:\r\na:b\r\n1,2:3\r\n', ['a', 'b'], [['1.2', 3]]],
    ['quotes inside a bare field', 'a,b\n5" nail,x""y"\n', ['a', 'b'], [['5" nail', 'x""y"']]],
    ['quoted delimiters, quotes and breaks', 'a,b\n"x,""y""\r\nz",""""\n', ['a', 'b'], [['x,"y"\r\nz', '"']]],
    ['NULL and empty text', 'a,b\n,""\n"",1\nx,\n', ['a', 'b'], [[null, null], ['', 1], ['x', null]]],
    ['untidy names', ' a ,,a,a_1,"a"\n1,2,3,4,5\n', ['a', 'column2', 'a_2', 'a_1', 'a_3'], [[1, 2, 3, 4, 5]]],
    ['padding', 'a,b,c\n 1 , 1970-01-02\t, x \n', ['a', 'b', 'c'], [[1, 1, ' x ']]],
    ['only a header', 'a,b', ['a', 'b'], []],
    ['nothing', '', [], []],
    ['no header', '1,x\n2,y\n', ['column1', 'column2'], [[1, 'x'], [2, 'y']], { header: false }],
    ['names for a file without', '1,2\n', ['n', 's'], [[1, '2']], { header: false, columns: 'n int, s text' }],
    ['skipped lines', 'A "title\r\n\r\na;b\r\n1;2\r\n', ['a', 'b'], [[1, 2]], { skip: 2 }],
    ['a given delimiter', 'a,b c\n1,2 3\n', ['a,b', 'c'], [['1.2', 3]], { delimiter: ' ' }],
    ['a word for NULL', 'a,b\nNA,"NA"\n1,NA\n', ['a', 'b'], [[null, 'NA'], [1, null]], { null_text: 'NA' }],
    ['a number for NULL', 'a\n-999\n-9990\n', ['a'], [[null], [-9990]], { null_text: '-999' }],
  ])('%s', (_, text, names, rows, options) => {
    for (const cut of everyCut(text)) expect(read('csv', text, { ...cut, options })).toMatchObject({ names, rows });
  });
});

describe('headers', () => {
  // prettier-ignore
  test.each<[string, string, string, number]>([
    ['a title above semicolons', 'Report\na;b\n1;2\n', 'a b', 1],
    ['a title with commas of its own', 'Made by Jo, Monday, 4 May\na,b\n1,2\n3,4\n', 'a b', 2],
    ['a title above words', 'Staff list\nname,city\nAnn,Oslo\n', 'name city', 1],
    ['a padded title above words', 'Staff,,\nname,city,team\nAnn,Oslo,red\n', 'name city team', 1],
    ['a padded word above two columns', 'Staff,\nname,city\nAnn,Oslo\n', 'name city', 1],
    ['spaces in the records alone', 'a,b\n1, "x, y"\n2, "z, w"\n', 'a b', 2],
    ['a title above one column', 'Sales by day\n\namount\n1\n2\n', 'amount', 2],
    ['comments above one column', '# Made: today\n# By: Jo\nname\nAnn\n', 'name', 1],
    ['a title above no records', 'Sales,,\n,,\na,b,c\n', 'a b c', 0],
    ['comments', '# made 2024-01-02, by hand\n# from a ledger\na,b,c\nx,y,z\n', 'a b c', 1],
    ['details of an account', 'Account:;12345\nFrom:;2024-01-01\nTo:;2024-02-01\n\nday;what;sum\n2024-01-02;tea;1,5\n', 'day what sum', 1],
    ['padded details', 'Report,Sales,,\nYear,2024,,\na,b,c,d\n1,2,3,4\n', 'a b c d', 1],
    ['groups above distinct names', 'Who,,What,\nid,name,item,price\n1,Ann,tea,2\n', 'id name item price', 1],
    ['groups above repeated names', 'in,,out,\nx,y,x,y\n1,2,3,4\n', 'in-x in-y out-x out-y', 1],
    ['names in two rows', 'day,cost,,total\n,air,rail,\n2024-01-01,£1,£2,£3\n', 'day cost-air cost-rail total', 1],
    ['an index with no name', ',name\n0,Ann\n1,Bob\n', 'column1 name', 2],
    ['a blank name above words', 'a,,c\nx,y,z\nu,v,w\n', 'a column2 c', 2],
    ['years as names', 'land,2019,2020\nNO,1.5,2000\nSE,2,3\n', 'land 2019 2020', 2],
    ['months as names', 'item,Jan 2024,2024-02\ntea,1,2\n', 'item Jan-2024 2024-02', 1],
    ['a series as names', 'size,10,20,30\ns,4,1,9\n', 'size 10 20 30', 1],
    ['percentages and bounds as names', 'k,25%,<5,5+\na,1,2,9\nb,3,5,4\n', 'k 25% <5 5+', 2],
    ['numbers in quotes as names', '"k","100","250"\n"a",3,9\n"b",4,4\n', 'k 100 250', 2],
    ['an index beside words', ',home town\nAnn,Oslo\nBob,Rome\n', 'column1 home-town', 2],
    ['an index beside a word and numbers', ',score\nAnn,absent\nBob,3\nCy,4\n', 'column1 score', 3],
    ['positions as names', ',0\n0,1.5\n1,2.5\n', 'column1 0', 2],
    ['dates and no header', '2024-01-01,tea\n2024-01-02,jam\n', 'column1 column2', 2],
    ["R's row names", '"a";"b"\n"r1";1;2\n"r2";3;4\n', 'column1 a b', 2],
    ['sections', 'North,\n,\nitem,sum\ntea,1\n,\nSouth,\n,\nitem,sum\njam,2\n', 'item sum', 2],
    ['records that all stop short', 'a,b,c,d,e\n1,2,3,4\n5,6,7,8\n9,9,9,9\n', 'a b c d e', 3],
  ])('%s', (_, text, names, count) => {
    const table = read('csv', text);
    expect([table.names.map((name) => name.replace(' ', '-')).join(' '), table.rows.length]).toEqual([names, count]);
  });

  test('a decimal comma puts the 1.234 of other columns in doubt', () => {
    expect(read('csv', 'a\tb\n1.230\t1,5\n').rows).toEqual([['1.230', '1.5']]);
  });

  test('a late value under no name adds its column, in its place', () => {
    const table = read('csv', `,a,b,\n${',1,x,\n'.repeat(80)},2,y,z\n7,3,y,\n`, { step: 400 });
    expect([table.names, ...table.rows.slice(-2)]).toEqual([
      ['column1', 'a', 'b', 'column4'],
      [null, 2, 'y', 'z'],
      [7, 3, 'y', null],
    ]);
  });
});

describe('faults', () => {
  const latin1 = (text: string): Uint8Array => Uint8Array.from(text, (character) => character.charCodeAt(0));

  test.each<[string | Uint8Array, number, RegExp, RegExp]>([
    ['a,b\n1,"x\ny"\n2,"z\n3,w\n', 4, /never closed/, /doubled/],
    ['a,b\r\n1,2\r\n"x"y,3\r\n', 3, /follows a closing quote/, /doubled/],
    ['a,b\r1,2\r\rbreak\r3,4\r', 4, /expected 2 fields but found 1/, /skip/],
    ['a,b\n1,2\n\nSource: a census\n', 4, /expected 2 fields but found 1/, /footnote/],
    ['a,b\n1,2\n1,2,3', 3, /expected 2 fields but found 3/, /Quote/],
    ['amount\n1,5\n2,5\n', 2, /expected 1 field but found 2/, /delimiter/],
    ['name\nSmith, Jo\nDoe, Al\n', 2, /expected 1 field but found 2/, /Quote/],
    ['a,b,c\n1,2\n3,4\n5,6\n', 2, /expected 3 fields but found 2/, /Quote/],
    ['a,b\nx,y,z\nu,v,w\n', 2, /expected 2 fields but found 3/, /Quote/],
    [latin1('a,b\n1,x\n2,cr\xe8me\n'), 3, /UTF-8/, /encoding/],
    [latin1('a,\xe9\n1,2\n'), 1, /UTF-8/, /encoding/],
    [latin1('a,b\n1,\xe2\x82'), 2, /UTF-8/, /encoding/],
    [latin1('\xff\xfea\0\n\0'), 1, /UTF-16/, /utf-16le/],
    [latin1('\0a\0\n\0b'), 1, /UTF-16/, /utf-16be/],
  ])('%j', (input, line, message, hint) => {
    const fault = { line, message: expect.stringMatching(message), hint: expect.stringMatching(hint) };
    for (const cut of everyCut(input)) {
      expect(attempt('csv', input, cut)).toMatchObject(fault);
      expect(attempt('csv', input, { ...cut, wanted: [] })).toMatchObject(fault);
    }
  });

  test('a table is not thrown away as the title of the next', () => {
    const fault = attempt('csv', 'a,b\n1,2\n3,4\n\nx,y,z\n5,6,7\n');
    expect(fault).toMatchObject({ line: 5, hint: expect.stringMatching(/skip => 4/) });
  });

  test('UTF-8 is judged as TextDecoder judges it', () => {
    const edges = [0x41, 0x80, 0x8f, 0x90, 0x9f, 0xa0, 0xbf, 0xc1, 0xc2, 0xdf, 0xe0, 0xed, 0xef, 0xf0, 0xf4, 0xf5];
    const tails = fc.array(fc.constantFrom(...edges), { minLength: 1, maxLength: 5 });
    fc.assert(
      fc.property(fc.nat(140), tails, (padding, tail) => {
        const bytes = Uint8Array.from([...encodeUtf8(`a\né${'x'.repeat(padding)}`), ...tail]);
        expect('kind' in attempt('csv', bytes)).toBe(new TextDecoder().decode(bytes).includes('\ufffd'));
      }),
      { seed: 1, numRuns: 10_000 },
    );
  });
});

describe('against csv-parse', () => {
  const text = (...units: string[]): fc.Arbitrary<string> =>
    fc.string({ unit: fc.constantFrom(...units), maxLength: 40, size: 'max' });
  const field = fc.oneof(
    fc.constant(''),
    text('x', 'é', '🌲', ' ', '"').map((bare) => `x${bare}`),
    text('x', '€', ',', '""', '\n', '\r\n', '\r').map((inner) => `"${inner}"`),
  );
  const records = fc.array(fc.tuple(field, field, field, fc.constantFrom('\n', '\r\n', '\r', '\n\n')), {
    maxLength: 12,
  });
  const file = records.map((rows) => rows.map(([a, b, c, end]) => `${a},${b},${c}${end}`).join(''));
  const options = { delimiter: ',', header: false, columns: 'a text, b text, c text', keep_blank_rows: true };

  function oracle(csv: string, relaxQuotes: boolean, trim = false): unknown[][] {
    return parse(csv, {
      relax_quotes: relaxQuotes,
      skip_empty_lines: true,
      trim,
      record_delimiter: ['\r\n', '\n', '\r'],
      cast: (value, { quoting }) => (value === '' && !quoting ? null : value),
    });
  }

  test('sound files, in chunks of any size', () => {
    fc.assert(
      fc.property(file, fc.integer({ min: 1, max: 300 }), (csv, step) => {
        const bytes = encodeUtf8(csv);
        expect(read('csv', bytes, { options, step }).rows).toEqual(oracle(csv, true));
        expect(bytes).toEqual(encodeUtf8(csv));
      }),
      { seed: 2, numRuns: 400 },
    );
  });

  test('files with spaces around their fields, cut at every byte', () => {
    const spaces = fc.nat(70).map((count) => ' '.repeat(count > 66 ? count : count % 3));
    const bare = text('x', ' ').map((inner) => `x${inner}`);
    const quoted = text('x', ',', ' ', '""', '\n').map((inner) => `"${inner}"`);
    const padded = fc.tuple(spaces, fc.oneof(bare, quoted), spaces).map((parts) => parts.join(''));
    const lines = fc.array(fc.tuple(padded, padded, padded), { minLength: 1, maxLength: 3 });
    fc.assert(
      fc.property(lines, (rows) => {
        const csv = rows.map((row) => `${row.join(',')}\n`).join('');
        const expected = oracle(csv, false, true);
        for (const cut of everyCut(csv))
          expect(read('csv', csv, { ...cut, options: { ...options, trim: true } }).rows).toEqual(expected);
      }),
      { seed: 4, numRuns: 20 },
    );
  });

  test('sound files, in splits of any size', async () => {
    await fc.assert(
      fc.asyncProperty(file, fc.nat(), async (middle, size) => {
        const csv = `x,x,x\n${middle}x,x,x\n`;
        const host = testHost({ files: { 'a.csv': csv } });
        const sizes = { splitBytes: 1 + (size % (csv.length >> 1)), batchBytes: 90, sampleBytes: 50 };
        const relation = await open(fileSource('a.csv', { options, sizes }), host);
        expect(readBySplits(relation, host).batches.flat()).toEqual(oracle(csv, true));
        relation.close?.();
      }),
      { seed: 5, numRuns: 150 },
    );
  });

  test('damaged files fail alike however they are cut, and never where csv-parse reads them', () => {
    fc.assert(
      fc.property(
        file,
        fc.nat(),
        fc.constantFrom('"', ',', '\n', 'x'),
        fc.integer({ min: 1, max: 99 }),
        (sound, at, damage, step) => {
          const characters = Array.from(sound);
          const csv = `x,x,x\n${characters.toSpliced(at % (characters.length + 1), 1, damage).join('')}`;
          const whole = attempt('csv', csv, { options });
          expect(attempt('csv', csv, { options, step })).toEqual(whole);
          if ('kind' in whole) expect(() => oracle(csv, false)).toThrow(/Invalid|Quote/);
        },
      ),
      { seed: 3, numRuns: 600 },
    );
  });
});
