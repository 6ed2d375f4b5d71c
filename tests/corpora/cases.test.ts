import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { afterAll, expect, test } from 'vitest';
import { connect } from '../../src/node/index.ts';
import { sharedPath } from './shared.ts';

const cases = readdirSync(sharedPath('cases'));
const db = await connect({ threads: 1 });
afterAll(() => db.close());

function read(name: string, file: string): string {
  return readFileSync(sharedPath('cases', name, file), 'utf8').trim();
}

/** The rows as arrays, with long integers and decimals as strings. */
async function run(name: string): Promise<unknown[][]> {
  const sql = read(name, 'query.sql').replace(/(?<=FROM ')/g, () => `${sharedPath('cases', name)}/`);
  const { rows } = await db.query(sql, [], { numbers: 'exact' });
  const spelt = (value: bigint): number | string => (Number.isSafeInteger(Number(value)) ? Number(value) : `${value}`);
  return rows.map((row) => Object.values(row).map((value) => (typeof value === 'bigint' ? spelt(value) : value)));
}

const failing = cases.filter((name) => existsSync(sharedPath('cases', name, 'expected-error.txt')));
const answered = cases.filter((name) => !failing.includes(name));

test.each(answered)('%s gives its rows', async (name) => {
  expect(await run(name)).toEqual(JSON.parse(read(name, 'expected.json')));
});

test.each(failing)('%s gives its error', async (name) => {
  await expect(run(name)).rejects.toThrow(new RegExp(read(name, 'expected-error.txt')));
});
