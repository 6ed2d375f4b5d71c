/** Everyday jobs of many kinds, so that tuning for TPC-H does not hide a slow path elsewhere. */
import { tpchFiles } from '../data.ts';
import type { Job } from '../job.ts';
import type { Options } from '../options.ts';
import { raceAll } from '../race.ts';

const queries: { name: string; sql: string; input?: string; format?: Job['format'] }[] = [
  { name: 'count(*)', sql: 'SELECT count(*) AS n FROM lineitem' },
  { name: 'LIKE filter', sql: "SELECT count(*) AS n FROM lineitem WHERE l_comment LIKE '%bold%foxes%'" },
  {
    name: 'many groups',
    sql: `SELECT l_partkey, l_suppkey, count(*) AS n, sum(l_quantity) AS quantity
      FROM lineitem GROUP BY l_partkey, l_suppkey ORDER BY quantity DESC LIMIT 10`,
  },
  {
    name: 'count(DISTINCT)',
    sql: 'SELECT l_shipmode, count(DISTINCT l_partkey) AS parts FROM lineitem GROUP BY l_shipmode',
  },
  { name: 'top-k', sql: 'SELECT * FROM lineitem ORDER BY l_extendedprice DESC LIMIT 100' },
  {
    name: 'full sort to CSV',
    sql: 'SELECT o_orderkey, o_clerk, o_orderdate, o_totalprice FROM orders ORDER BY o_totalprice DESC, o_orderkey',
    format: 'csv',
  },
  {
    name: 'window',
    sql: `SELECT nth, count(*) AS n, avg(spent) AS spent
      FROM (
        SELECT row_number() OVER history AS nth, sum(o_totalprice) OVER history AS spent
        FROM orders WINDOW history AS (PARTITION BY o_custkey ORDER BY o_orderdate, o_orderkey)
      ) AS numbered
      GROUP BY nth ORDER BY nth`,
  },
  {
    name: 'text functions',
    sql: `SELECT upper(split_part(o_orderpriority, '-', 2)) || substring(o_clerk FROM 15) AS label,
        sum(length(replace(trim(o_comment), ' the ', ' '))) AS letters
      FROM orders GROUP BY 1 ORDER BY 1`,
  },
  {
    name: 'date_trunc',
    sql: `SELECT CAST(date_trunc('month', l_shipdate) AS date) AS shipped, sum(l_extendedprice) AS total
      FROM lineitem GROUP BY 1 ORDER BY 1`,
  },
  { name: 'SELECT * to CSV', sql: 'SELECT * FROM orders', format: 'csv' },
  {
    name: 'JSON array',
    sql: 'SELECT ps_suppkey % 10 AS digit, sum(ps_supplycost * ps_availqty) AS stock FROM partsupp GROUP BY 1',
    input: 'json',
  },
  { name: 'tiny file', sql: 'SELECT n_regionkey, count(*) AS n FROM nation GROUP BY n_regionkey ORDER BY n_regionkey' },
];

export async function width(options: Options): Promise<boolean> {
  console.log(`Single jobs over the TPC-H-shaped tables at scale ${options.scale}.`);
  const jobs: Job[] = [];
  for (const { name, sql, input, format = 'json' } of queries) {
    jobs.push({ name, sql, tables: await tpchFiles(sql, options, input), format });
  }
  return raceAll(jobs, options);
}
