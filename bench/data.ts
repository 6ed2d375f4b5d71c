/** The benchmark's input files, generated on first use. */
import { existsSync } from 'node:fs';
import { mkdir, rename } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { ensureFile, type Kind } from './generate/table.ts';
import { tpchTables } from './generate/tpch.ts';
import { quoted } from './job.ts';
import type { Options } from './options.ts';
import { duckdbOracle } from './process.ts';

const SQL_TYPES: Record<Kind, string> = { integer: 'BIGINT', cents: 'DECIMAL(15,2)', date: 'DATE', text: 'VARCHAR' };

/** The path of each TPC-H table that the query names. DuckDB writes the Parquet files, with its default settings. */
export async function tpchFiles(sql: string, options: Options, extension = 'csv'): Promise<Record<string, string>> {
  const words = new Set(sql.toLowerCase().split(/\W+/));
  const paths: Record<string, string> = {};
  for (const [name, table] of Object.entries(tpchTables(options.scale))) {
    if (!words.has(name)) continue;
    const stem = join(options.dataDir, `tpch-sf${options.scale}`, name);
    const path = (paths[name] = `${stem}.${extension}`);
    if (extension !== 'parquet') await ensureFile(path, table);
    else {
      const types = Object.values(table.columns).map((kind) => quoted(SQL_TYPES[kind]));
      const rows = `SELECT * FROM read_csv(${quoted(await ensureFile(`${stem}.csv`, table))}, types = [${types.join()}])`;
      await ensureCopy(path, (partial) => `COPY (${rows}) TO ${partial}`, options);
    }
  }
  return paths;
}

/** Has DuckDB write a file or folder unless it exists. `copy` gives the SQL that writes to a quoted path. */
export async function ensureCopy(path: string, copy: (to: string) => string, options: Options): Promise<void> {
  if (existsSync(path)) return;
  const partial = join(dirname(path), `${process.pid}-${basename(path)}`);
  await mkdir(dirname(path), { recursive: true });
  await duckdbOracle({ ...options, threads: 1 })(copy(quoted(partial)));
  await rename(partial, path);
}
