/** What COPY writes, as Eddyline, DuckDB and flechette read it. */
import { readFileSync, writeFileSync } from 'node:fs';
import { tableFromIPC } from '@uwdata/flechette';
import { afterAll, describe, expect, test } from 'vitest';
import { connect } from '../../src/node/index.ts';
import { lines } from '../api/support.ts';
import { Dice } from '../rig/dice.ts';
import { duckRows, ownRows } from './oracle.ts';
import { temporaryPaths } from './support.ts';

const pathOf = temporaryPaths();
const db = await connect({ threads: 1 });
afterAll(() => db.close());

const digits = (dice: Dice, most: number): string => dice.list(1, most, () => dice.int(0, 9)).join('');
const signed = (dice: Dice, most: number): string => dice.pick(['', '-']) + digits(dice, most);
const instant = (dice: Dice): string => `${dice.int(1000, 9999)}-0${dice.int(1, 9)}-28 23:59:58.${digits(dice, 6)}`;

const LITERALS: [type: string, make: (dice: Dice) => string][] = [
  ['boolean', (dice) => dice.pick(['true', 'false'])],
  ['bigint', (dice) => signed(dice, 1)],
  ['bigint', (dice) => dice.pick([signed(dice, 18), '9223372036854775807', '-9223372036854775808'])],
  ['numeric', (dice) => `${signed(dice, 6)}.${digits(dice, 4)}`],
  ['numeric', (dice) => `${signed(dice, 25)}.${digits(dice, 12)}`],
  ['double precision', (dice) => dice.pick([`${signed(dice, 17)}e${dice.int(-30, 30)}`, 'NaN', '-Infinity', '0'])],
  ['text', (dice) => dice.list(0, 60, () => dice.pick(['a', 'é', '🌲', '\n', ' '])).join('')],
  ['text', (dice) => dice.pick(['', 'yes', 'no'])],
  ['date', (dice) => instant(dice).slice(0, 10)],
  ['time', (dice) => instant(dice).slice(11)],
  ['timestamp', instant],
  ['timestamptz', (dice) => `${instant(dice)}+05:30`],
  ['interval', (dice) => `${dice.int(0, 99)} months ${dice.int(0, 99)} days ${dice.int(0, 1e6)} milliseconds`],
];

async function randomTable(seed: number): Promise<string> {
  const dice = new Dice(seed);
  const columns = [false, true].flatMap((list) =>
    LITERALS.map(([type, make]) => ({ type, make, list, nulls: dice.pick([0, 0.2, 0.9]) })),
  );
  const cell = ({ type, make, list, nulls }: (typeof columns)[number]): string => {
    const scalar = (): string => (dice.chance(nulls) ? 'NULL' : `'${make(dice)}'`);
    if (!list) return `${scalar()}::${type}`;
    return `${dice.chance(nulls) ? 'NULL' : `ARRAY[${dice.list(0, 3, scalar).join()}]`}::${type}[]`;
  };
  const rows = dice.list(1, 60, () => `(${columns.map(cell).join()})`);
  await db.query(`CREATE TABLE t${seed} AS VALUES ${rows.join()}`);
  return `t${seed}`;
}

test.each([1, 2, 3])('random table %i', async (seed) => {
  const table = await randomTable(seed);
  const expected = await ownRows(db, table);
  const types = async (from: string): Promise<unknown> => (await db.query(`SELECT * FROM ${from} LIMIT 0`)).columns;
  const options = `(row_group_size ${seed % 2 ? 7 : 1000}, compression ${seed % 3 ? 'snappy' : 'uncompressed'})`;
  for (const [name, given] of [
    ['t.parquet', options],
    ['t.arrow', ''],
    ['t.ipc', '(stream true)'],
  ]) {
    await db.query(`COPY (SELECT * FROM ${table}) TO '${pathOf(name)}' ${given}`);
    expect(await ownRows(db, `'${pathOf(name)}'`)).toEqual(expected);
    expect(await types(`'${pathOf(name)}'`)).toEqual(await types(table));
  }
  expect(await duckRows(`FROM '${pathOf('t.parquet')}'`)).toEqual(expected);
  db.register('again', tableFromIPC(readFileSync(pathOf('t.arrow'))));
  expect(await ownRows(db, 'again')).toEqual(expected);
});

describe.each(['parquet', 'arrow'])('%s', (extension) => {
  const path = pathOf(`out.${extension}`);
  const copied = async (sql: string, then = '*'): Promise<object[]> => {
    await db.query(`COPY (${sql}) TO '${path}'`);
    return (await db.query(`SELECT ${then} FROM '${path}'`, [], { numbers: 'exact' })).rows;
  };

  test('a longer fraction and a longer integer may come after the first group', async () => {
    writeFileSync(pathOf('late.csv'), `d,n\n${lines(130_000, () => '1.5,1')}0.0001,${10n ** 30n}\n`);
    const rows = await copied(`SELECT * FROM '${pathOf('late.csv')}'`, 'sum(d)::text AS d, sum(n)::text AS n');
    expect(rows).toEqual([{ d: '195000.0001', n: String(10n ** 30n + 130_000n) }]);
  });

  test('what no decimal holds is kept as text', async () => {
    const [wide, widest] = [`${'9'.repeat(70)}.5`, `0.${'0'.repeat(90)}1`];
    expect(await copied(`SELECT ${wide} AS wide, ${widest} AS widest`)).toEqual([{ wide, widest }]);
  });

  test('a declared scale, JSON, a bare NULL and a fine interval', async () => {
    const sql = `SELECT 1::numeric(9, 2) AS d, '{"n": 12345678901234567890}'::json AS j, NULL AS x, interval '-1 microsecond' AS i`;
    expect(await copied(sql)).toEqual([{ d: '1.00', j: { n: 12345678901234567890n }, x: null, i: '-00:00:00.000001' }]);
  });

  test('an empty result keeps its columns', async () => {
    expect(await copied("SELECT 1 AS n, 'a' AS s WHERE false", 'count(n) + count(s) AS n')).toEqual([{ n: 0n }]);
  });

  test('long values', async () => {
    const sql = 'SELECT repeat(md5(i::text), 3000) AS s FROM generate_series(1, 50) AS i';
    const digest = "string_agg(right(s, 9), '') AS ends, sum(octet_length(s)) AS size";
    expect(await copied(sql, digest)).toEqual(
      (await db.query(`SELECT ${digest} FROM (${sql}) AS t`, [], { numbers: 'exact' })).rows,
    );
  });
});

test('DuckDB reads many pages and dictionaries, and prunes by their statistics', async () => {
  const sql = `SELECT i, i % 1000 * 0.01 AS d, nullif('k' || i % 300, 'k0') AS k, repeat((i * 7919 % 130003)::text, 4) AS h FROM generate_series(1, 130000) AS i`;
  await db.query(`CREATE TABLE big AS ${sql}; COPY (SELECT * FROM big) TO '${pathOf('big.parquet')}'`);
  const summary = `SELECT count(k) AS a, sum(i) AS b, sum(d) AS c, max(h) AS d, min(k) AS e`;
  for (const filter of ['true', 'i > 129990', "h >= '9999'", "k = 'k99' AND d <= 0.99"]) {
    const expected = await ownRows(db, `(${summary} FROM big WHERE ${filter}) AS s`);
    expect(await duckRows(`${summary} FROM '${pathOf('big.parquet')}' WHERE ${filter}`)).toEqual(expected);
  }
});
