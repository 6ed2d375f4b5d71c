/** Random tables, with few enough distinct values that rows match, tie and repeat. */
import type { Dice } from '../rig/dice.ts';
import type { Cells, Table } from '../rig/postgres.ts';

/** `int` values stay small, so that they can count, and neither engine overflows. */
export type Kind = 'int' | 'decimal' | 'text';

export const COLUMNS: Readonly<Record<string, Kind>> = { a: 'int', b: 'int', n: 'decimal', t: 'text' };

export const TEXTS = ['a', 'b', 'ab', 'Z', 'é', 'ａ', '😀', 'common prefix', 'common prefix, "and"\nmore'];

/** In the order in which a table may come to them: the scale grows, and then the values outgrow a double. */
export const DECIMALS = `1 2 0 1.0 2.5 -0.25 2.500 0.0001
  9007199254740991 -9007199254740991 9007199254740992 9007199254740993 123456789012345678901234`.split(/\s+/);

export function randomTable(name: string, size: number, dice: Dice): Table {
  const nulls = dice.pick([0, 0.1, 0.1, 0.4]);
  const keys = size > 100 ? size : dice.pick([2, 4, 6]);
  const decimals = dice.pick([3, 8, 10, DECIMALS.length]);
  const rows: Cells[] = [];
  while (rows.length < size) {
    const reached = Math.ceil((decimals * (rows.length + 1)) / size);
    const cells = [dice.int(0, keys), dice.int(-1, 3), dice.pick(DECIMALS.slice(0, reached)), dice.pick(TEXTS)];
    const repeats = rows.length > 0 && dice.chance(0.15);
    const row = cells.map((cell) => (dice.chance(nulls) ? null : String(cell)));
    // In CSV, a row of nothing but separators is no row.
    if (row.some((cell) => cell !== null)) rows.push(repeats ? dice.pick(rows) : row);
  }
  // Then `a` can be declared a key.
  if (dice.chance(0.3))
    for (const [i, a] of dice.shuffled([...rows.keys()]).entries()) rows[i] = rows[i].with(0, String(a));
  return { name, columns: 'a bigint, b bigint, n numeric, t text', rows };
}
