import { readdirSync, readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { everyCut, read } from '../formats/read.ts';

const corpora = new URL('../../../shared/corpora/', import.meta.url);

function filesIn(folder: string, extension: string): string[] {
  const names = readdirSync(new URL(folder, corpora)).filter((name) => name.endsWith(extension));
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

test.each(filesIn('jsontestsuite/', '.json'))('JSONTestSuite: %s', (name) => {
  const bytes = contents(`jsontestsuite/${encodeURIComponent(name)}`);
  const expected: unknown = JSON.parse(bytes.toString());
  const records = Array.isArray(expected) ? expected : [expected];
  for (const cut of everyCut(bytes)) expect(read('json', bytes, cut).rows).toHaveLength(records.length);

  const [[nested]] = read('json', `{"v":[${bytes.toString()}]}`).rows;
  expect(JSON.parse(nested as string)).toEqual([expected]);
  if (records.every((record) => typeof record === 'string')) expect(read('json', bytes).rows.flat()).toEqual(records);
});
