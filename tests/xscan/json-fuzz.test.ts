/** Random documents, whole and damaged, against lossless-json and a recursive reading of the path. */
import { isLosslessNumber, parse, stringify } from 'lossless-json';
import { expect, test } from 'vitest';
import { Dice } from '../rig/dice.ts';
import { everyArrival, sqlFor } from './support.ts';

/** The rows are `x` and `y` under `a` and `b`. Their ancestors have `m` and `n`. */
const PATH = '$.a[*].b[*]';
const SELECT = 'SELECT x::text, y::text, m::text, n::text FROM $doc';
const DECLARED = ", columns => 'x json, y json'";

function documentOf(dice: Dice): string {
  const space = (): string => dice.pick(['', '', '', ' ', '\n', '\r\n']);
  const join = (parts: string[]): string => space() + parts.map((part) => part + space()).join(`,${space()}`);
  const array = (make: () => string, least = 0): string => `[${join(dice.list(least, 3, make))}]`;
  const object = (members: Record<string, () => string>, needed = ''): string => {
    const kept = Object.entries(members).filter(([key]) => needed.includes(key) || dice.chance(0.6));
    return `{${join(dice.shuffled(kept).map(([key, make]) => `"${key}"${space()}:${space()}${make()}`))}}`;
  };
  const scalar = (): string => dice.pick(['1', '-20.50', '12345678901234567890', '"]}"', '"é\\"\\\\"', 'true', 'null']);
  const any = (): string =>
    dice.weighted([4, scalar], [1, () => array(scalar)], [1, () => object({ a: scalar, b: () => array(scalar) })]);
  const field = (): string => dice.pick(['1', '23', '"é}"', '"7"']);
  const row = (): string => object({ x: any, y: any });
  const group = (least = 0): string => object({ b: () => array(row, least), n: field, z: any }, least ? 'bn' : '');
  const groups = (): string => `[${join(dice.shuffled([group(1), ...dice.list(0, 2, () => group())]))}]`;
  return object({ a: groups, m: field, z: any }, 'am');
}

type Tree = Record<string, unknown>;

function members(value: unknown): unknown[] {
  return typeof value !== 'object' || value === null || isLosslessNumber(value) ? [] : Object.values(value);
}

function expected(text: string): unknown[][] {
  const root = parse(text) as Tree;
  const plain = (value: unknown): string | null => (value === undefined ? null : String(value));
  return (members(root.a) as Tree[]).flatMap((group) =>
    (members(group.b) as Tree[]).map(({ x, y }) => [
      stringify(x ?? null),
      stringify(y ?? null),
      plain(root.m),
      plain(group.n),
    ]),
  );
}

test.each(Array.from({ length: 12 }, (_, seed) => seed))(
  'seed %i gives the same rows however it is cut',
  async (seed) => {
    const text = documentOf(new Dice(seed));
    for (const { db, location } of everyArrival(text, seed === 0 ? Infinity : 3)) {
      const { rows } = await db.query(sqlFor(SELECT, 'json', location, PATH, DECLARED));
      const tidy = (json: unknown): unknown => stringify(parse((json ?? 'null') as string));
      expect(rows.map(({ x, y, m, n }) => [tidy(x), tidy(y), m, n])).toEqual(expected(text));
    }
  },
);

test('a damaged document is refused just when the oracle refuses it', async () => {
  for (let seed = 0; seed < 60; seed++) {
    const dice = new Dice(seed);
    const whole = documentOf(dice);
    const at = dice.int(1, whole.length - 1);
    const text =
      whole.slice(0, at) + dice.pick(['', ',', '"', ']', '{', ':']) + (dice.chance(0.2) ? '' : whole.slice(at + 1));
    let sound = true;
    try {
      parse(text);
    } catch {
      sound = false;
    }
    for (const { db, location } of everyArrival(text, 0)) {
      const outcome = await db
        .query(sqlFor('SELECT count(*) FROM $doc', 'json', location, PATH))
        .catch((error) => error);
      expect(outcome.code === '22P04', text).toBe(!sound);
    }
  }
});
