import { readdirSync, readFileSync } from 'node:fs';
import { parse } from 'csv-parse/sync';
import { expect, test } from 'vitest';
import { attempt, everyCut, read } from '../formats/read.ts';

const corpora = new URL('../../../shared/corpora/', import.meta.url);

function filesIn(folder: string, extension: string): string[] {
  const names = readdirSync(new URL(folder, corpora)).filter((name) => name.toLowerCase().endsWith(extension));
  if (names.length === 0) throw new Error(`no ${extension} files in ${folder}`);
  return names;
}

function contents(path: string): Buffer {
  return readFileSync(new URL(path, corpora));
}

test.each(filesIn('csv-spectrum/csvs/', '.csv'))('csv-spectrum: %s', (name) => {
  const bytes = contents(`csv-spectrum/csvs/${name}`);
  const expected = JSON.parse(contents(`csv-spectrum/json/${name.replace('.csv', '.json')}`).toString());
  const names = Object.keys(expected[0]);
  const options = { columns: Object.fromEntries(names.map((column) => [column, 'text'])) };
  for (const cut of everyCut(bytes)) {
    expect(read('csv', bytes, { ...cut, options })).toMatchObject({ names, rows: expected.map(Object.values) });
  }
});

/** Its cleaned version is ragged too. */
const RAGGED = 'permanent_secretary_and_director_general_expenses_and_hospitality_april_to_june_2012.csv';

/** The cleaned files differ from their originals in white space, and in characters that were in another encoding. */
function essence(cells: readonly unknown[]): string[] {
  const kept = cells.map((cell) => (typeof cell === 'string' ? cell.replace(/[^!-~]/g, '') : ''));
  return kept.slice(0, kept.findLastIndex((cell) => cell !== '') + 1);
}

test.each(filesIn('csv-pollock/csv/', '.csv'))('csv-pollock: %s', (name) => {
  const [bytes, cleaned] = ['csv', 'clean'].map((part) => contents(`csv-pollock/${part}/${encodeURIComponent(name)}`));
  if (name === RAGGED) {
    expect(attempt('csv', bytes)).toMatchObject({ message: 'expected 9 fields but found 3' });
    return;
  }
  // One cleaned file has a slip of the hand.
  const [given, ...records] = parse(cleaned.toString().replace('0.\\', '0.0'), { relax_column_count: true }).map(
    essence,
  );
  const { names, rows } = read('csv', bytes);
  // R's row names have no heading.
  const header = given[0] === 'x' ? ['', ...given] : given;
  expect(rows).toHaveLength(records.length);
  const written = names.slice(0, header.length).map((each, i) => {
    if (header[i] === `col_${i}`) return each.replace(`column${i + 1}`, header[i]);
    return each === `column${i + 1}` ? '' : each.startsWith(`${header[i]}_`) ? header[i] : each;
  });
  expect(essence(written)).toEqual(header);
  const options = { columns: Object.fromEntries(names.map((column) => [column, 'text'])) };
  expect(read('csv', bytes, { options }).rows.map(essence)).toEqual(records);
});

test.each(filesIn('jsontestsuite/', '.json'))('JSONTestSuite: %s', (name) => {
  const bytes = contents(`jsontestsuite/${encodeURIComponent(name)}`);
  const expected: unknown = JSON.parse(bytes.toString());
  const records = Array.isArray(expected) ? expected : [expected];
  for (const cut of everyCut(bytes)) expect(read('json', bytes, cut).rows).toHaveLength(records.length);

  const [[nested]] = read('json', `{"v":[${bytes.toString()}]}`).rows;
  expect(JSON.parse(nested as string)).toEqual([expected]);
  if (records.every((record) => typeof record === 'string')) expect(read('json', bytes).rows.flat()).toEqual(records);
});
