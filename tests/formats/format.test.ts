import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { encodeUtf8 } from '../../src/data/utf8.ts';
import { createDecoder, guessStart, mergeLayouts, readOptions, sniff, survey } from '../../src/formats/format.ts';
import type { Decoded, Layout, Surveyed, Widened } from '../../src/formats/layout.ts';
import { attempt, layoutOf, read } from './read.ts';

function decode(layout: Layout, text: string, wanted: string[], watch = false): unknown {
  const bytes = encodeUtf8(text);
  return createDecoder(layout, wanted, watch).decode(bytes, { stop: bytes.length, first: true, last: false });
}

function typesOf({ columns }: Layout): string[] {
  return columns.map(({ name, type }) => `${name} ${type}`);
}

describe('widening', () => {
  test('takes in every wanted column at once, and blames the first value', () => {
    const result = decode(layoutOf('csv', 'a,b,c\n1,1,1\n'), '1,1,x\n1,1.5,x\nx,1e3,x\n', ['a', 'b']) as Widened;
    expect(result).toMatchObject({ kind: 'widened', column: { name: 'b', type: 'double precision' }, line: 1 });
    expect(typesOf(result.layout)).toEqual(['a text', 'b double precision', 'c bigint']);
  });

  test('adds a key only when watching, and only from a whole record', () => {
    const layout = layoutOf('json', '{"a":1}');
    const text = '{"a":1}\n{"b":true}\n{"c":1';
    expect(decode(layout, text, ['a'])).toMatchObject({ kind: 'decoded', consumed: 18, lines: 1 });
    const result = decode(layout, text, [], true) as Widened;
    expect(result).toMatchObject({ column: { name: 'b', type: 'boolean' }, line: 1 });
    expect(typesOf(result.layout)).toEqual(['a bigint', 'b boolean']);
  });

  test('a survey covers every column, and counts', () => {
    const bytes = encodeUtf8(`${'{"a":1}\n'.repeat(30_000)}{"a":0.5,"b":[]}\n`);
    const result = survey(layoutOf('json', '{"a":1}'), bytes, {
      stop: bytes.length,
      first: true,
      last: true,
    }) as Surveyed;
    expect(result).toMatchObject({ consumed: bytes.length, lines: 30_001, rows: 30_001 });
    expect(typesOf(result.layout)).toEqual(['a numeric', 'b json']);
  });

  test('layouts merge by what they have seen', () => {
    const merged = mergeLayouts(layoutOf('json', '{"a":1e0,"b":1}'), layoutOf('json', '{"c":1,"a":9007199254740993}'));
    expect(typesOf(merged)).toEqual(['a numeric', 'b bigint', 'c bigint']);
  });
});

describe('boundaries', () => {
  const notes = fc.sample(fc.constantFrom('plain', 'two\nlines, "quoted"', '', 'é\r\n\r\nx'), { seed: 1, numRuns: 60 });
  const objects = notes.map((note, id) => ({ id, note, parts: [{ id: 1 }, { id: 2 }] }));

  test.each([
    ['csv', `id,note,n\r\n${notes.map((note, id) => `${id},"${note.replaceAll('"', '""')}",0\r\n`).join('')}`],
    ['json', objects.map((object) => `${JSON.stringify(object)}\r\n`).join('')],
    ['json', objects.map((object) => JSON.stringify(object, null, 2)).join('\n')],
    ['json', objects.map((object) => JSON.stringify(object)).join('')],
    ['json', notes.map((note) => JSON.stringify(note)).join('\n')],
    ['json', JSON.stringify(objects)],
    ['json', JSON.stringify(objects, null, 1)],
  ] as const)('a guess is where the split before it ends (%s %#)', (format, text) => {
    const layout = layoutOf(format, text);
    const bytes = encodeUtf8(text).subarray(layout.start);
    const decoder = createDecoder(layout, [], false);
    for (let stop = 1; stop < bytes.length * 0.9; stop++) {
      const before = decoder.decode(bytes, { stop, first: true, last: true }) as Decoded;
      expect(stop - 1 + guessStart(layout, bytes.subarray(stop - 1))).toBe(before.consumed);
      const rest = bytes.subarray(before.consumed);
      const after = decoder.decode(rest, { stop: rest.length, first: false, last: true }) as Decoded;
      expect(before.batch.length + after.batch.length).toBe(notes.length);
    }
  });

  test('an element of an array does not wait for its comma', () => {
    expect(sniff('json', encodeUtf8('[{"a":1'), false, {}, 'UTC')).toBeUndefined();
    expect(sniff('json', encodeUtf8('[{"a":1}'), false, {}, 'UTC')).toMatchObject({ recordBytes: 7 });
  });
});

describe('sizes', () => {
  test('a great many tiny records', () => {
    const bytes = encodeUtf8('1\n'.repeat(3e6));
    const decoder = createDecoder(layoutOf('csv', 'a\n1\n'), ['a'], false);
    const { batch, lines } = decoder.decode(bytes, { stop: bytes.length, first: true, last: true }) as Decoded;
    expect([batch.length, lines, batch.slice(3e6 - 1, 3e6).toRows(['bigint'])]).toEqual([3e6, 3e6, [[1]]]);
  });

  test('a large record is read, and an endless one refused', () => {
    const large = 'x\n'.repeat(2e6);
    expect(read('csv', `a,b\n"${large}",1\n`).rows[0][0] === large).toBe(true);
    expect(attempt('csv', `a,b\n1,2\n"${'x'.repeat(65 << 20)}`)).toMatchObject({ code: '54000', line: 3 });
    expect(attempt('csv', '\n'.repeat(65 << 20))).toMatchObject({ code: '54000', line: 1 });
    expect(attempt('csv', `a${',a'.repeat(20_000)}\n`)).toMatchObject({ code: '54000', line: 1 });
  });

  test('a column may be wanted twice, and in any order', () => {
    expect(read('csv', 'a,b\n"""""x",1\n', { wanted: ['b', 'a', 'a'] }).rows).toEqual([[1, '""x', '""x']]);
  });
});

describe('options', () => {
  test.each([
    'id INT, "the ""sum""" decimal(12, 2), at timestamp(3)  with time zone',
    '{"id": "int", "the \\"sum\\"": "numeric", "at": "timestamptz"}',
    { id: 'bigint', 'the "sum"': 'numeric', at: 'timestamptz' },
  ])('columns => %j', (columns) => {
    expect([...readOptions('csv', { columns }).columns!]).toEqual([
      ['id', 'bigint'],
      ['the "sum"', 'numeric'],
      ['at', 'timestamptz'],
    ]);
  });

  test.each<[Record<string, unknown>, object]>([
    [{ delimeter: ';' }, { hint: 'Did you mean "delimiter"?' }],
    [{ constructor: 1 }, { hint: expect.stringContaining('null_text') }],
    [{ columns: 'a bigin' }, { code: '42704', hint: 'Did you mean "bigint"?' }],
    [{ columns: 'a' }, { code: '22023' }],
    [{ columns: '{a: int}' }, { code: '22023' }],
    [{ delimiter: '::' }, { code: '22023' }],
    [{ delimiter: '"' }, { code: '22023' }],
    [{ skip: -1 }, { code: '22023' }],
    [{ header: 'maybe' }, { code: '22023' }],
  ])('%j is refused', (named, error) => {
    expect(() => readOptions('csv', named)).toThrow(expect.objectContaining(error));
  });
});
