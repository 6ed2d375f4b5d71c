/**
 * Makes the command's code cache by running it on everyday queries. The cache then holds only the functions that they
 * used, and loads in a fraction of the time that all would take. V8 compiles any other when it is first called.
 */
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Script } from 'node:vm';

const QUERIES = `
  CREATE VIEW sales AS SELECT * FROM 'sales.csv';
  CREATE VIEW shops AS SELECT * FROM 'shops.json';
  COPY (SELECT * FROM 'sample.ndjson') TO 'sample.parquet';
  SELECT count(*), max(note), sum(price), min(day) FROM 'sample.parquet' WHERE id > 5;
  SELECT shop, count(*), avg(price) FROM 'sample.ndjson' GROUP BY 1;
  SELECT city, extract(year FROM day) AS year, count(DISTINCT shop), avg(price), min(price), max(day),
    sum(CASE WHEN note LIKE '%ab%' OR city IN ('a', 'b') THEN price * (1 - 0.1) ELSE 0 END) / sum(price) AS share
  FROM sales JOIN shops ON shop = shops.id
  WHERE day BETWEEN date '2020-01-01' AND date '2020-01-01' + interval '9' year AND substring(city, 1, 1) <> 'x'
  GROUP BY 1, 2 HAVING count(*) > 1 ORDER BY share DESC, city LIMIT 10;
  WITH totals AS (SELECT shop, sum(price) AS total FROM sales GROUP BY shop)
  SELECT s.city, count(t.total) FROM shops s LEFT JOIN totals t ON t.shop = s.id, shops other
  WHERE other.id = s.id AND t.total > (SELECT avg(total) FROM totals)
    AND EXISTS (SELECT * FROM 'sample.ndjson' x WHERE x.shop = s.id AND x.id <> s.id)
    AND s.id NOT IN (SELECT id FROM shops WHERE city = 'x')
    AND s.id >= (SELECT min(id) FROM shops y WHERE y.city = s.city)
  GROUP BY 1 ORDER BY 2;`;

const LAST_QUERY = `SELECT DISTINCT *, upper(note) || '!', price::float FROM 'sample.ndjson' ORDER BY note, id`;

/** The sales are many enough to be read in splits. */
function writeTables() {
  const sale = (id) => ({
    id,
    shop: id % 50,
    price: id / 4,
    day: `202${id % 9}-03-14`,
    note: `${id % 7}, `.repeat(60),
  });
  const sales = Array.from({ length: 50_000 }, (_, id) => sale(id));
  const lines = sales.map(({ id, shop, price, day, note }) => `${id},${shop},${price},${day},"${note}"\n`);
  const shops = Array.from({ length: 50 }, (_, id) => ({ id, city: `city ${id % 9}` }));
  writeFileSync('sales.csv', `id,shop,price,day,note\n${lines.join('')}`);
  writeFileSync(
    'sample.ndjson',
    sales
      .slice(0, 500)
      .map((each) => `${JSON.stringify(each)}\n`)
      .join(''),
  );
  writeFileSync('shops.json', JSON.stringify(shops));
}

const bundle = process.argv[2];
const script = new Script(readFileSync(`${bundle}.js`, 'latin1'), { filename: `${bundle}.js` });

/** Runs the command in this process, until it asks to exit. If it fails it says so, and the cache only holds less. */
function rehearse(...args) {
  process.argv = [process.execPath, bundle, '--threads', '1', '--cache-dir', '.', ...args];
  return new Promise((resolve) => {
    process.exit = resolve;
    script.runInThisContext()(createRequire(bundle), bundle);
  });
}

const [home, folder] = [process.cwd(), mkdtempSync(join(tmpdir(), 'eddyline-build-'))];
try {
  process.chdir(folder);
  writeTables();
  await rehearse('--format', 'csv', QUERIES + LAST_QUERY);
  await rehearse('--format', 'json', LAST_QUERY);
  writeFileSync(`${bundle}.cache`, script.createCachedData());
} finally {
  process.chdir(home);
  rmSync(folder, { recursive: true });
}
