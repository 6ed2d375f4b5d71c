/** Whatever the indexes and the query, the answer is the scan's: its rows, their order and their types. */
import { expect, test } from 'vitest';
import { Dice } from '../rig/dice.ts';
import { ORIGIN, World } from './support.ts';

const COLUMNS = ['id', 'k', 'n', 't', 'd', 'x'] as const;
type Name = (typeof COLUMNS)[number];

const KINDS = ['index scan of', 'index-only scan of', 'the union of', 'intersected with', 'joined to'];
const TEXTS = ['a', 'ab', 'b,"quoted"', 'two\nlines', 'é', 'z'.repeat(300)];

/** The last row widens `n` and `x`, far beyond any sample. */
function valueOf(column: Name, row: number, rows: number, dice: Dice): string | number | null {
  if (column !== 'id' && row < rows - 1 && dice.chance(0.1)) return null;
  if (column === 'n') return row === rows - 1 ? 0.5 : dice.int(-50, 50);
  if (column === 'x') return row === rows - 1 ? 1e300 : dice.int(0, 80);
  if (column === 'd') return `2026-0${dice.int(1, 9)}-1${dice.int(0, 9)}`;
  return column === 't' ? dice.pick(TEXTS) + 'w'.repeat(dice.int(0, 9)) : column === 'k' ? dice.int(0, 40) : row;
}

function randomFile(rows: number, dice: Dice): [name: string, content: string] {
  const records = dice.list(rows, rows, (row) => ({
    ...Object.fromEntries(COLUMNS.map((column) => [column, valueOf(column, row, rows, dice)])),
    pad: 'p'.repeat(400),
  }));
  const [newline, mark] = [dice.pick(['\n', '\r\n', '\n\n']), dice.pick(['', '\uFEFF'])];
  const ending = dice.pick(['', newline]);
  const format = dice.pick(['csv', 'csv', 'jsonl', 'json']);
  if (format === 'json') return ['f.json', JSON.stringify(records, undefined, dice.pick([0, 1]))];
  if (format === 'jsonl')
    return ['f.jsonl', mark + records.map((record) => JSON.stringify(record)).join(newline) + ending];
  const field = (value: unknown): string =>
    typeof value === 'string' && /[",\n]/.test(value) ? `"${value.replaceAll('"', '""')}"` : String(value ?? '');
  const lines = [Object.keys(records[0]), ...records.map((record) => Object.values(record).map(field))];
  return ['f.csv', mark + lines.map((line) => line.join()).join(newline) + ending];
}

function randomTest(columns: readonly Name[], rows: number, dice: Dice): string {
  const column = dice.pick(columns);
  const constant = (): string => {
    const value = valueOf(column, dice.pick([0, dice.int(0, rows), rows - 1]), rows, dice);
    return typeof value === 'string' ? `'${value}'` : String(value !== null && dice.chance(0.1) ? value + 0.5 : value);
  };
  return dice.weighted(
    [4, () => `${column} = ${constant()}`],
    [2, () => `${column} ${dice.pick(['<', '<=', '>', '>='])} ${constant()}`],
    [1, () => `${column} BETWEEN ${constant()} AND ${constant()}`],
    [1, () => `${column} IN (${dice.list(1, 5, constant).join()})`],
    [3, () => `${randomTest(columns, rows, dice)} AND ${randomTest(columns, rows, dice)}`],
    [2, () => `(${randomTest(columns, rows, dice)} OR ${randomTest(columns, rows, dice)})`],
  );
}

test('random queries over random indexes give what the scan gives', async () => {
  const dice = new Dice(1);
  let plans = '';
  for (let run = 0; run < 14; run++) {
    const world = new World();
    const rows = dice.pick([3, 600, 600]);
    const [name, content] = randomFile(rows, dice);
    world.write(name, content);
    const table = `'${dice.chance(0.5) ? name : `${ORIGIN}/${name}`}'`;
    const { db, session } = world.connect({ memory: dice.pick([undefined, 500]) });
    const keys = dice.list(1, 3, () => dice.shuffled(COLUMNS).slice(0, dice.int(1, 3)));
    for (const key of keys) await db.query(`CREATE INDEX ON ${table} (${key.join()})`);
    for (let query = 0; query < 10; query++) {
      const items = dice.pick(['*', '*', 'count(*) AS c', dice.pick(keys).join(), [...new Set(keys.flat())].join()]);
      const sql = `SELECT ${items} FROM ${table} WHERE ${randomTest(keys.flat(), rows, dice)}`;
      const { columns, rows: found } = await db.query(sql);
      expect(JSON.stringify({ columns, rows: found }), `run ${run}: ${sql}`).toBe(
        JSON.stringify(await world.scanned(sql)),
      );
      expect([session.pool.used, world.host.openFiles.size]).toEqual([0, 0]);
      if (!KINDS.every((kind) => plans.includes(kind))) plans += await world.analyze(sql);
    }
  }
  expect(KINDS.filter((kind) => !plans.includes(kind))).toEqual([]);
});
