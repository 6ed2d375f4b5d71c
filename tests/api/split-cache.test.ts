/** A file that a query mentions several times, against copies of it that are each mentioned once. */
import { expect, test, vi } from 'vitest';
import { Dice } from '../rig/dice.ts';
import { connectTo, lines } from './support.ts';

const QUERIES = [
  'SELECT count(*), sum(x) FROM $1 AS f WHERE x > (SELECT avg(x) FROM $2 WHERE k = f.k)',
  'SELECT id FROM $1 WHERE k IN (SELECT id FROM $2 WHERE x < 9) AND id NOT IN (SELECT k + 40 FROM $3 WHERE k > 5) ORDER BY 1',
  'SELECT (SELECT count(*) FROM $1), (SELECT max(x) FROM $2), (SELECT sum(k) FROM $3)',
];

async function run(csv, template, copies) {
  const { db, host } = connectTo({ files: { '1.csv': csv, '2.csv': csv, '3.csv': csv } }, {}, { splitBytes: 1024 });
  const open = vi.spyOn(host, 'open');
  const { rows } = await db.query(template.replace(/\$(\d)/g, (_, n) => `'${copies ? n : 1}.csv'`));
  return { rows, opened: open.mock.calls.length };
}

test.each([
  ['is parsed once', '1', true],
  ['is parsed once more after a late fraction', '0.25', true],
  ['is parsed each time if it has a number too large to keep', `1${'0'.repeat(17)}1`, false],
])('a file %s', async (_, late, saves) => {
  const dice = new Dice(1);
  const note = () => `"${'1,2,3,\n'.repeat(dice.int(0, 3))}"`;
  const row = (i) => `${i},${dice.chance(0.1) ? '' : dice.int(0, 30)},${i === 300 ? late : dice.int(0, 99)},${note()}`;
  const csv = `id,k,x,note\n${lines(1000, row)}`;
  for (const template of QUERIES) {
    const [once, apart] = [await run(csv, template, false), await run(csv, template, true)];
    expect(once.rows).toEqual(apart.rows);
    expect(once.opened < 0.8 * apart.opened).toBe(saves);
  }
});
