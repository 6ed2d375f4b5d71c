/** Chains of joins of every kind on plain keys, which is where access methods and key filters come into play. */
import type { Dice } from '../rig/dice.ts';
import type { Table } from '../rig/postgres.ts';

export function randomKeyJoin(tables: readonly Table[], dice: Dice): string {
  const names = dice.shuffled(tables.map(({ name }) => name)).slice(0, dice.int(2, 3));
  if (dice.chance(0.2)) names.push(dice.pick(names));
  const key = (alias: string): string => `${alias}.${dice.pick(['a', 'a', 'b'])}`;
  const narrowing = (alias: string): string =>
    dice.pick([
      'true',
      'true',
      `${alias}.b >= 1`,
      `${key(alias)} IN (${dice.list(1, 4, () => dice.int(0, 6)).join()})`,
    ]);
  const visible = ['x0'];
  const [values, from, where] = [['x0.a', 'x0.t'], [`${names[0]} x0`], [narrowing('x0')]];
  for (let i = 1; i < names.length; i++) {
    const [table, alias] = [names[i], `x${i}`];
    const equality = (): string =>
      `${key(alias)} ${dice.chance(0.1) ? 'IS NOT DISTINCT FROM' : '='} ${key(dice.pick(visible))}`;
    const on = [...dice.list(1, dice.pick([1, 1, 2]), equality), narrowing(alias)].join(' AND ');
    const grouped = `(SELECT a, count(*) AS b, sum(n) AS n FROM ${table} GROUP BY a)`;
    const join = (kind: string, side: string) => (): void => {
      from.push(`${kind} ${side} ${alias} ON ${on}`);
      values.push(`${alias}.b`, `${alias}.n`);
      visible.push(alias);
    };
    const matches = `FROM ${table} ${alias} WHERE ${on}`;
    dice.weighted<unknown>(
      [5, join('JOIN', table)],
      [3, join(dice.pick(['LEFT JOIN', 'LEFT JOIN', 'RIGHT JOIN']), table)],
      [1, join(dice.pick(['JOIN', 'LEFT JOIN']), grouped)],
      [2, () => where.push(`${dice.pick(['', 'NOT '])}EXISTS (SELECT ${matches})`)],
      [
        1,
        () => where.push(`${key('x0')} ${dice.pick(['IN', 'NOT IN'])} (SELECT ${key(alias)} FROM ${table} ${alias})`),
      ],
      [1, () => values.push(`(SELECT count(*) ${matches})`)],
    );
  }
  const list = values.map((value, i) => `${value} AS c${i}`).join(', ');
  return `SELECT ${list} FROM ${from.join(' ')} WHERE ${where.join(' AND ')}`;
}
