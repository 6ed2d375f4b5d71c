import fc from 'fast-check';
import { isLosslessNumber, parse } from 'lossless-json';
import { describe, expect, test } from 'vitest';
import { formatExact, parseExact } from '../../src/data/exact.ts';
import { attempt, everyCut, read } from './read.ts';

describe('records', () => {
  // prettier-ignore
  test.each<[string, string, string[], unknown[][], Record<string, unknown>?]>([
    ['lines', '{"a":1,"b":"x"}\r\n\n{"b":"y","a":2}\n{}', ['a', 'b'], [[1, 'x'], [2, 'y'], [null, null]]],
    ['objects run together', '\ufeff{\n "a" : 1\n}{"a":2} {"a":  3}', ['a'], [[1], [2], [3]]],
    ['an array', ' [ {"a":1} ,\n{"a":null},null ] \n', ['a'], [[1], [null], [null]]],
    ['a lone object', '{"data": [1, {"x": 2}], "ok": true}', ['data', 'ok'], [['[1,{"x":2}]', true]]],
    ['indented values', '{"v":[\r\n "a \\\\", "\\" b" ],"w":" "}', ['v', 'w'], [['["a \\\\","\\" b"]', ' ']]],
    ['bare values', '[12, 345,6]', ['value'], [[12], [345], [6]]],
    ['bare lines', '12\n"x"\nfalse\n34', ['value'], [['12'], ['x'], ['false'], ['34']]],
    ['arrays as lines', '[1]\n[2, 3]\n', ['value'], [['[1]'], ['[2,3]']], { lines: true }],
    ['an empty array', '[ ]', [], []],
    ['nothing', ' \n', [], []],
    ['a late key', '{"a":1}\n{"a":2,"A":null}\n{"b":3}', ['a', 'A', 'b'], [[1, null, null], [2, null, null], [null, null, 3]]],
    ['escaped and repeated keys', '{"é":1}{"\\u00e9":2,"":0}{"é":"x","é":3}', ['é', ''], [[1, null], [2, 0], [3, null]]],
    ['escapes', '{"s":"\\"\\\\\\/\\b\\f\\n\\r\\t\\u0000\\u20ac\\ud83c\\udf32\\ud83c!"}', ['s'], [['"\\/\b\f\n\r\t\0€🌲\ufffd!']]],
    ['strings that look like more', '{"n":"1","b":"true","z":"null","e":""}', ['n', 'b', 'z', 'e'], [['1', 'true', 'null', '']]],
    ['scalars among objects', '{"v":1.0}{"v":"a\\n"}{"v":{}}{"v":null}', ['v'], [['1.0'], ['"a\\n"'], ['{}'], [null]]],
    ['declared keys', '{"a":"7","b":[1]}', ['a', 'b', 'c'], [[7, '[1]', null]], { columns: 'a int, b text, c date' }],
  ])('%s', (_, text, names, rows, options) => {
    for (const cut of everyCut(text)) expect(read('json', text, { ...cut, options })).toMatchObject({ names, rows });
  });

  test('keys that are not watched for are skipped, however many', () => {
    const text = Array.from({ length: 20_000 }, (_, i) => `{"k${i}":0,"a":${i}}\n`).join('');
    expect(read('json', text, { head: 20, wanted: ['a'] }).rows).toEqual(Array.from({ length: 20_000 }, (_, i) => [i]));
    expect(attempt('json', text)).toMatchObject({ code: '54000', line: 4096 });
  });
});

describe('faults', () => {
  test.each<[string, number, RegExp]>([
    ['[1,\n]', 2, /expected a value but found "]"; JSON allows no comma/],
    ['[,1]', 1, /expected a value/],
    ['[{}\n{}]', 2, /expected "," or "]"/],
    ['{"a":1}\n{"a":1,}', 2, /expected a key/],
    ['{"a":1}\n{"a":1\n{"a":1}', 3, /expected "," or "}"/],
    ['{"a":1}\n{"a" 1}', 2, /expected ":"/],
    ['{"a":1},\n{"a":1}', 1, /expected a value but found ","/],
    ['{}\n{"a":{"b":[01]}}', 2, /leading zero/],
    ['{}\n{"a":1.}', 2, /expected a digit/],
    ['{}\n{"a":NaN}', 2, /expected a value but found "N"; JSON has no NaN/],
    ['{}\n// note', 2, /no comments/],
    ['{}\n{"a":"\\x"}', 2, /escape/],
    ['{}\n{"a":"\\u12g4"}', 2, /escape/],
    ['{}\n{"a":"\t"}', 2, /a string holds U\+0009/],
    ['{}\n{"a":"x\n"}', 2, /a string holds a line break/],
    ['1\ntruefalse', 2, /white space/],
    ['{}\n{"a":\n"x', 2, /ends inside a record/],
    ['[{},\n{}', 2, /before its array is closed/],
    ['[{},\n', 2, /before its array is closed/],
    ['[', 1, /before its array is closed/],
    ['[{}]\n\nx', 3, /follows the end of the array/],
    ['{}\n\0', 2, /U\+0000/],
  ])('%j', (text, line, message) => {
    const fault = { code: '22P04', line, message: expect.stringMatching(message) };
    for (const cut of everyCut(text)) {
      expect(attempt('json', text, cut)).toMatchObject(fault);
      expect(attempt('json', text, { ...cut, wanted: [] })).toMatchObject(fault);
    }
  });

  test.each([
    ['between records', '{"a":1,"b":2}\r\n\n\r'.repeat(3)],
    ['in predicted gaps', '{\r\n"a":1,\r"b":2}\n'.repeat(3)],
    ['in nested values', '{"a":1,"b":[\n\n]}\n'.repeat(3)],
  ])('lines are counted %s', (_, sound) => {
    const text = `${sound}{"a":}`;
    for (const cut of everyCut(text)) expect(attempt('json', text, cut)).toMatchObject({ line: 10 });
  });

  test('bad UTF-8 in a value that is not wanted', () => {
    const bytes = Uint8Array.from('{}\n{"a":"\xff"}', (character) => character.charCodeAt(0));
    expect(attempt('json', bytes, { head: 3, wanted: [] })).toMatchObject({ code: '22021', line: 2 });
  });

  test('nesting', () => {
    const nested = (depth: number): string => `{"a":${'['.repeat(depth - 1)}${']'.repeat(depth - 1)}}`;
    expect(read('json', nested(1000)).types).toEqual(['json']);
    expect(attempt('json', nested(1001))).toMatchObject({ code: '54000' });
    expect(attempt('json', '['.repeat(1e6))).toMatchObject({ code: '54000' });
  });
});

describe('against oracles', () => {
  test('a value after a predicted key is read, or refused, as it is after a new one', () => {
    const pieces = fc.constantFrom(...'0|1|23|-|.|e|E|+|"|\\|n| |\t|,|}|é|true|fals|null|[]'.split('|'));
    const runs = fc.tuple(fc.constantFrom('7', 'x'), fc.nat(130)).map(([unit, count]) => unit.repeat(count));
    const text = fc
      .array(fc.oneof({ arbitrary: pieces, weight: 6 }, runs), { maxLength: 5 })
      .map((all) => all.join(''));
    const values = fc.oneof(
      text,
      text.map((inner) => `"${inner}"`),
    );
    const options = { columns: 'a json, b json' };
    fc.assert(
      fc.property(values, fc.constantFrom(',"b":1}\n', '}', ''), fc.nat(8), (value, rest, shift) => {
        const after = (first: string): unknown =>
          attempt('json', `${' '.repeat(shift)}${first}\n{"a":${value}${rest}`, { options });
        expect(after('{"a":0,"b":0}')).toEqual(after('{"b":0,"a":0}'));
      }),
      { seed: 1, numRuns: 3000 },
    );
  });

  const record = fc.record(
    {
      text: fc.string({ unit: 'binary', maxLength: 30 }).map((text) => JSON.stringify(`x${text}`)),
      'a rather long key, with "quotes"': fc.bigInt({ min: -(10n ** 25n), max: 10n ** 25n }).map(String),
      price: fc.tuple(fc.integer(), fc.nat(999)).map(([whole, fraction]) => `${whole}.${fraction}`),
      flag: fc.constantFrom('true', 'false', 'null'),
      nested: fc.json({ maxDepth: 2 }).map((json) => `[${json}]`),
    },
    { requiredKeys: [] },
  );
  const spelt = fc
    .tuple(record, fc.constantFrom('', '', ' ', '\n\t'), fc.boolean())
    .map(([fields, space, reversed]) => {
      const members = Object.entries(fields).map(([key, value]) => `${space}${JSON.stringify(key)}:${space}${value}`);
      return `{${(reversed ? members.toReversed() : members).join(',')}${space}}`;
    });
  const records = fc.array(spelt, { maxLength: 12 });
  const steps = fc.integer({ min: 1, max: 400 });

  test('sound files give the values that lossless-json does', () => {
    fc.assert(
      fc.property(records, fc.boolean(), steps, (texts, array, step) => {
        const { names, rows } = read('json', array ? `[${texts.join(',')}]` : texts.join('\n'), { step });
        const expected = texts.map((text) => parse(text) as Record<string, unknown>);
        expect(names).toEqual([...new Set(expected.flatMap(Object.keys))]);
        const actual = rows.map((row) =>
          row.map((value, i) => {
            if (names[i] === 'nested' && value !== null) return parse(value as string);
            return typeof value === 'number' ? String(value) : value;
          }),
        );
        const digits = (value: unknown): unknown =>
          isLosslessNumber(value) ? formatExact(parseExact(value.value)!) : value;
        expect(actual).toEqual(expected.map((fields) => names.map((name) => digits(fields[name] ?? null))));
      }),
      { seed: 4, numRuns: 400 },
    );
  });

  test('damaged files are refused exactly when JSON.parse refuses them', () => {
    const damages = fc.constantFrom('', ...'"\\,:[]{}0-.eEu \n\0x'.split(''));
    fc.assert(
      fc.property(records, fc.nat(), fc.nat(1), damages, steps, (texts, at, removed, damage, step) => {
        // Each record twice, so that the damage also lands where the keys are predicted.
        const characters = Array.from(`${texts.flatMap((text) => [text, text]).join(',')}]`);
        const text = `[${characters.toSpliced(at % characters.length, removed, damage).join('')}`;
        expect('kind' in attempt('json', text, { step, wanted: [] })).toBe(!parses(text));
      }),
      { seed: 5, numRuns: 2000 },
    );
  });
});

function parses(text: string): boolean {
  try {
    JSON.parse(text);
    return true;
  } catch {
    return false;
  }
}
