/** A grouped sum over JSON Lines: about 400 MB at scale 1. */
import { stat } from 'node:fs/promises';
import { tpchFiles } from '../data.ts';
import type { Options } from '../options.ts';
import { raceAll } from '../race.ts';
import { megabytes } from '../report.ts';

const sql = `SELECT o_orderpriority, o_orderstatus, count(*) AS n, sum(o_totalprice) AS total
  FROM orders GROUP BY o_orderpriority, o_orderstatus ORDER BY o_orderpriority, o_orderstatus`;

export async function json(options: Options): Promise<boolean> {
  const tables = await tpchFiles(sql, options, 'jsonl');
  console.log(`${megabytes((await stat(tables.orders)).size)} of JSON Lines.`);
  return raceAll([{ name: 'grouped sum', sql, tables, format: 'json' }], options);
}
