/** The benchmark's input files, generated on first use. */
import { join } from 'node:path';
import { ensureFile } from './generate/table.ts';
import { tpchTables } from './generate/tpch.ts';
import type { Options } from './options.ts';

/** The path of each TPC-H table that the query names. */
export async function tpchFiles(
  sql: string,
  { dataDir, scale }: Options,
  extension = 'csv',
): Promise<Record<string, string>> {
  const words = new Set(sql.toLowerCase().split(/\W+/));
  const paths: Record<string, string> = {};
  for (const [name, table] of Object.entries(tpchTables(scale))) {
    if (words.has(name))
      paths[name] = await ensureFile(join(dataDir, `tpch-sf${scale}`, `${name}.${extension}`), table);
  }
  return paths;
}
