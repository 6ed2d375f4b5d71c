/** Local tables whose sizes are not what the plan expected. */
import { expect, test } from 'vitest';
import { connectTo, lines } from './support.ts';

const files = {
  'big.csv': `id,kind,tag\n${lines(150_000, (i) => `${i % 50_000},1,1`)}`,
  'small.csv': `id,kind\n${lines(40_000, (i) => `${i},${i % 1000}`)}`,
};

async function run(sql, routing) {
  const { db } = connectTo({ files }, { settings: { routing } }, { batchBytes: 32_768, sampleBytes: 32_768 });
  const story = (await db.query(`EXPLAIN ANALYZE ${sql}`)).rows.map(({ plan }) => plan).join('\n');
  return { rows: (await db.query(sql)).rows, story };
}

test('a filter that keeps far more than expected changes the stored side', async () => {
  const sql = "SELECT count(*) AS n FROM 'big.csv' b JOIN 'small.csv' s USING (id) WHERE b.kind = 1 AND b.tag = 1";
  const [adaptive, fixed] = [await run(sql, 'adaptive'), await run(sql, 'fixed')];
  expect([adaptive.rows, fixed.rows]).toEqual([[{ n: 120_000 }], [{ n: 120_000 }]]);
  expect(adaptive.story).toMatch(/Rule wrong size .*big.csv looks like giving .* so small.csv is read before big.csv/);
  expect(fixed.story).toMatch(/s -> b: 100%, 40,000 rows in/);
  expect(Number(/b -> s: 100%, ([\d,]+) rows in/.exec(adaptive.story)[1].replace(',', ''))).toBeGreaterThan(140_000);
});

test('a subquery that proves large is computed only for the keys of the other side', async () => {
  const sql = `SELECT count(*) AS n FROM 'small.csv' s
    WHERE s.kind < 10 AND 3 = (SELECT count(*) FROM 'big.csv' b WHERE b.id = s.id AND b.kind = 1 AND b.tag = 1)`;
  const [adaptive, fixed] = [await run(sql, 'adaptive'), await run(sql, 'fixed')];
  const groups = ({ story }) => Number(/Aggregate count\(\*\) by .*\[([\d,]+) rows/.exec(story)[1].replace(',', ''));
  expect([adaptive.rows, fixed.rows]).toEqual([[{ n: 400 }], [{ n: 400 }]]);
  expect(adaptive.story).toContain('Rule wrong size');
  expect(groups(fixed)).toBe(50_000);
  expect(groups(adaptive)).toBeLessThan(15_000);
});
