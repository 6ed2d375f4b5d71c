import fc from 'fast-check';
import { afterAll, expect, test } from 'vitest';
import { connect } from '../../src/node/index.ts';

const db = await connect();
afterAll(() => db.close());

const text = (maxLength: number): fc.Arbitrary<string> =>
  fc.string({ unit: fc.constantFrom('a', 'a', 'b', 'B', ' ', 'é', 'İ', 'ɐ', '🌲'), maxLength, size: 'max' });

const MEMBERS = ['', 'a', 'b', 'B', 'é', '🌲', 'aa', 'ab', 'ba', 'a ', ' a', 'aé', 'bb'].map((each) => `'${each}'`);

test.each([
  'lower(x)',
  'upper(x) || lower(x)',
  'x || $p || x || x',
  'replace(x, $p, $q)',
  'replace(upper(x), $p, $q || $q || $q)',
  'split_part(x, $p, $n)',
  'btrim(x, $p) || ltrim(x) || rtrim(x, $q)',
  'right(x, $n)',
  'strpos(x, $p)',
  `left(x, $n) IN (${MEMBERS.join(', ')})`,
  'CASE WHEN length(x) > $n THEN lower(x) ELSE x || $p END',
])('%s is the same on bytes as on constants', async (template) => {
  const rows = fc.array(fc.option(text(60)), { minLength: 1, maxLength: 8 });
  await fc.assert(
    fc.asyncProperty(rows, text(3), text(3), fc.integer({ min: 1, max: 4 }), async (xs, p, q, n) => {
      const sql = template.replaceAll('$p', `'${p}'`).replaceAll('$q', `'${q}'`).replaceAll('$n', String(n));
      const literals = xs.map((x) => (x === null ? 'NULL::text' : `'${x}'`));
      // The join gives each text twice running.
      const from = `(VALUES ${literals.map((x, i) => `(${i}, ${x})`).join(', ')}) t (i, x), generate_series(1, 2)`;
      const found = await db.query(`SELECT ${sql} AS y FROM ${from} ORDER BY i`);
      const folded = await db.query(
        `SELECT ${literals.map((x, i) => `${sql.replace(/\bx\b/g, x)} AS y${i}`).join(', ')}`,
      );
      expect(found.rows.map(({ y }) => y)).toEqual(Object.values(folded.rows[0]).flatMap((y) => [y, y]));
    }),
    { seed: 1, numRuns: 30 },
  );
});
