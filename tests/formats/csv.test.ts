import { parse } from 'csv-parse/sync';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { encodeUtf8 } from '../../src/data/utf8.ts';
import { attempt, everyCut, read } from './read.ts';

describe('as people save it', () => {
  // prettier-ignore
  test.each<[string, string, string[], unknown[][], Record<string, unknown>?]>([
    ['a byte-order mark and CRLF', '\ufeff"a",b\r\n1,x\r\n', ['a', 'b'], [[1, 'x']]],
    ['CR', 'a,b\r1,x\r2,y\r', ['a', 'b'], [[1, 'x'], [2, 'y']]],
    ['mixed breaks, and none at the end', 'a,b\n1,x\r\n2,y\r3,"z"', ['a', 'b'], [[1, 'x'], [2, 'y'], [3, 'z']]],
    ['blank lines', '\n,,\r\na,b\n\n1,x\n  \r\n\r\n2,y\n\n', ['a', 'b'], [[1, 'x'], [2, 'y']]],
    ['blank lines in one column', 'a\r\n1\r\n\r\n2\r\n', ['a'], [[1], [null], [2]]],
    ['rows of delimiters', 'a,b\n1,x\n,\n,,,\n', ['a', 'b'], [[1, 'x'], [null, null]]],
    ['semicolons and decimal commas', '"a";"b, c"\n1,5;2,5\n', ['a', 'b, c'], [['1,5', '2,5']]],
    ['tabs', 'a\tb\n1\tx, y\n', ['a', 'b'], [[1, 'x, y']]],
    ['pipes', 'a|b\n1|x;y\n', ['a', 'b'], [[1, 'x;y']]],
    ["Excel's sep= line", 'sep=:\r\na:b\r\n1,2:3\r\n', ['a', 'b'], [['1,2', 3]]],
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
    ['a given delimiter', 'a,b c\n1,2 3\n', ['a,b', 'c'], [['1,2', 3]], { delimiter: ' ' }],
    ['a word for NULL', 'a,b\nNA,"NA"\n1,NA\n', ['a', 'b'], [[null, 'NA'], [1, null]], { null_text: 'NA' }],
    ['a number for NULL', 'a\n-999\n-9990\n', ['a'], [[null], [-9990]], { null_text: '-999' }],
  ])('%s', (_, text, names, rows, options) => {
    for (const cut of everyCut(text)) expect(read('csv', text, { ...cut, options })).toMatchObject({ names, rows });
  });
});

describe('faults', () => {
  const latin1 = (text: string): Uint8Array => Uint8Array.from(text, (character) => character.charCodeAt(0));

  test.each<[string | Uint8Array, number, RegExp, RegExp]>([
    ['a,b\n1,"x\ny"\n2,"z\n3,w\n', 4, /never closed/, /doubled/],
    ['a,b\r\n1,2\r\n"x"y,3\r\n', 3, /follows a closing quote/, /doubled/],
    ['a,b\r1,2\r\rbreak\r3,4\r', 4, /expected 2 fields but found 1/, /skip/],
    ['a,b\n1,2\n1,2,3', 3, /expected 2 fields but found 3/, /Quote/],
    ['Report\na,b\n1,2\n', 2, /expected 1 field but found 2/, /skip/],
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

  test('a title above semicolons is not read as one column', () => {
    expect(attempt('csv', 'Report\na;b\n1;2\n')).toMatchObject({ line: 2, hint: expect.stringMatching(/skip/) });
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
  const options = { delimiter: ',', header: false, columns: 'a text, b text, c text' };

  function oracle(csv: string, relaxQuotes: boolean): unknown[][] {
    return parse(csv, {
      relax_quotes: relaxQuotes,
      skip_empty_lines: true,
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
