import fc from 'fast-check';
import stringWidth from 'string-width';
import { describe, expect, test } from 'vitest';
import type { ResultColumn, SourceProgress } from '../../src/api/results.ts';
import { describeError } from '../../src/cli/terminal/error.ts';
import { finalFrame, partialFrame, type Screen } from '../../src/cli/terminal/frame.ts';
import { PLAIN } from '../../src/cli/terminal/palette.ts';
import { printTable } from '../../src/cli/terminal/print.ts';
import { EddylineError } from '../../src/data/errors.ts';
import { exact } from '../../src/data/exact.ts';
import { answer, delivery, printed } from './support.ts';

const SCREEN: Screen = { width: 80, height: 24, palette: PLAIN, timeZone: 'UTC' };
const CITY: ResultColumn = { name: 'city', type: 'text' };
const TOTAL: ResultColumn = { name: 'total', type: 'numeric', scale: 2 };
const CITIES = delivery(
  [CITY, TOTAL],
  [
    ['東京', exact(15n, 1)],
    ['NULL', null],
    ['\x1b[2J\n', 1200],
  ],
);

function source(name: string, rest: Partial<SourceProgress> = {}): SourceProgress {
  return { name, state: 'reading', rows: 12_345, prefix: true, bytes: 2_500_000, requests: 1, ...rest };
}

test('a partial answer', () => {
  const sources = [
    source('sales.csv', { totalBytes: 10_000_000 }),
    source('stdin', { state: 'done', rows: 1, bytes: 12 }),
  ];
  expect(partialFrame(answer(CITIES, { status: 'partial', rowCount: 50, sources }), 'interrupted', SCREEN)).toEqual([
    '┌─────────────┬─────────┐',
    '│ city        │   total │',
    '│ text        │ numeric │',
    '├─────────────┼─────────┤',
    '│ 東京        │    1.50 │',
    '│ "NULL"      │    NULL │',
    '│ \\u001b[2J\\n │ 1200.00 │',
    '└─────────────┴─────────┘',
    '  sales.csv  ━━━━────────────  12,345 rows  2.5 MB of 10.0 MB  reading',
    '  stdin                              1 row               12 B  done',
    '■ interrupted, not final · 50 rows so far, 3 shown · 1.2 s',
  ]);
});

const text = fc.string({ unit: fc.constantFrom(...'abc 東🌲\x1b\x9b\n\u202e', 'e\u0301'), maxLength: 50, size: 'max' });
const answers = fc
  .integer({ min: 1, max: 6 })
  .chain((width) =>
    fc.record({
      names: fc.array(text, { minLength: width, maxLength: width }),
      rows: fc.array(fc.array(fc.option(text), { minLength: width, maxLength: width }), { maxLength: 6 }),
      sources: fc.array(fc.tuple(text, fc.option(fc.nat(), { nil: undefined })), { maxLength: 6 }),
    }),
  )
  .map(({ names, rows, sources }) =>
    answer(
      delivery(
        names.map((name) => ({ name, type: 'text' })),
        rows,
      ),
      {
        sources: sources.map(([name, totalBytes]) => source(name, { totalBytes })),
      },
    ),
  );

test('frames fit any window, and hold nothing that commands it', () => {
  const property = fc.property(
    answers,
    fc.integer({ min: 8, max: 140 }),
    fc.integer({ min: 2, max: 20 }),
    (shown, width, height) => {
      const screen = { ...SCREEN, width, height };
      const live = partialFrame(shown, 'running', screen);
      expect(live.length).toBeLessThan(height);
      for (const line of [...live, ...finalFrame(shown, screen)]) {
        expect(stringWidth(line)).toBeLessThanOrEqual(width);
        expect(line).not.toMatch(/[\p{Cc}\u202e]/u);
      }
    },
  );
  fc.assert(property, { seed: 1, numRuns: 60 });
});

test('the final table wraps values and moves columns down, and loses none', () => {
  const columns = Array.from({ length: 9 }, (_, i): ResultColumn => ({ name: `c${i}`, type: 'text' }));
  const row = columns.map((_, i) => 'ABCDEFGHI'[i].repeat(20 * i + 1));
  const frame = finalFrame(answer(delivery(columns, [row])), SCREEN).join('');
  expect(
    frame
      .replace(/[^A-I]/g, '')
      .split('')
      .toSorted()
      .join(''),
  ).toBe(row.join(''));
});

test('the final table states what it leaves out', () => {
  const frame = finalFrame(answer(delivery([CITY], [['x'.repeat(3000)], ['y']]), { rowCount: 5000 }), SCREEN).join('');
  expect(frame).toContain('✓ final · 5,000 rows');
  expect(frame).toContain('Only the first 2 rows are shown. Values are cut at 2,000 characters.');
});

test('a table in a pipe is whole, with the columns of its last rows', async () => {
  const long = 'x'.repeat(3000);
  const table = await printed(printTable, delivery([CITY], [[long]]), delivery([CITY, TOTAL], [['y', 1]]));
  expect(table).toContain(`│ ${long} │    NULL │\n│ ${'y'.padEnd(3000)} │    1.00 │\n`);
});

describe('errors', () => {
  const describeAt = (sql: string, mark: string): string =>
    describeError(
      new EddylineError('42703', 'no \x1b[31m', { position: sql.lastIndexOf(mark) + 1, hint: 'Try.' }),
      sql,
      PLAIN,
    );

  test('point at their place', () => {
    expect(describeAt(`SELECT 1,\r\n\t'東', oops\r\nFROM t`, 'oops').split('\n')).toEqual([
      'error: no \\u001b[31m (42703)',
      `  2 │   '東', oops`,
      '    │         ^',
      'hint: Try.',
      '',
    ]);
  });

  test('show only the part of a long line that matters', () => {
    const [, line, caret] = describeAt(`SELECT ${'a, '.repeat(9000)}oops${', b'.repeat(9000)}`, 'oops').split('\n');
    expect(line.length).toBeLessThanOrEqual(80);
    expect(line.indexOf('oops')).toBe(caret.indexOf('^'));
  });

  test.each(['oops', 'secret', 'SELECT'])('hide the secrets of URLs, with the caret at %s', (mark) => {
    const sql = `SELECT 1 FROM 'http://u:a''secret@h/?k=secret', "http://h/?k=secret", oops`;
    expect(describeAt(sql, mark)).not.toContain('secret');
  });

  test('name their source, once', () => {
    const details = { source: 'a.csv', line: 7 };
    expect(describeError(new EddylineError('22P04', 'ragged', details), '', PLAIN)).toContain('in a.csv, line 7');
    expect(describeError(new EddylineError('22P04', 'a.csv, line 7: ragged', details), '', PLAIN)).not.toContain(
      ' in ',
    );
  });
});
