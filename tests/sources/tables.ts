/** Seeded tables, written as each format, with text that is awkward to cut. */
import { seededRandom } from '../rig/host.ts';

export type Table = [id: number, note: string | null, amount: number][];

const NOTES = [
  'plain',
  'a,b',
  'two\nlines',
  '\n',
  'say "hi"',
  '"\n"',
  'é🌲',
  '7,fake,7\n8,fake,8\n',
  '}\n{',
  '},{"id":',
  null,
];

export function randomTable(seed: number, length: number): Table {
  const random = seededRandom(seed);
  return Array.from({ length }, (_, id) => {
    const note = id === 0 ? 'first' : NOTES[Math.floor(random() * NOTES.length)];
    return [id, note?.repeat(random() < 0.03 ? 60 : 1) ?? null, Math.floor(random() * 1e6)];
  });
}

const quoted = (note: string | null): string => (note === null ? '' : `"${note.replaceAll('"', '""')}"`);
const csvLines = (table: Table): string[] => [
  'id,note,amount',
  ...table.map(([id, note, amount]) => `${id},${quoted(note)},${amount}`),
];
const objects = (table: Table): object[] => table.map(([id, note, amount]) => ({ id, note, amount }));

/** By file name. */
export const WRITERS: Readonly<Record<string, (table: Table) => string>> = {
  'unix.csv': (table) => `${csvLines(table).join('\n')}\n`,
  'windows.csv': (table) => `\uFEFF${csvLines(table).join('\r\n')}`,
  'lines.ndjson': (table) => objects(table).reduce<string>((text, row) => `${text}${JSON.stringify(row)}\n`, ''),
  'compact.json': (table) => JSON.stringify(objects(table)),
  'pretty.json': (table) => `${JSON.stringify(objects(table), null, 2)}\n\n`,
};

/** A header, and `count` lines numbered from 0. */
export function numberedCsv(count: number): string {
  return `id,name\n${Array.from({ length: count }, (_, id) => `${id},row ${id}\n`).join('')}`;
}
