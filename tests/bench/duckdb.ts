import { DuckDBInstance } from '@duckdb/node-api';
import type { Oracle } from '../../bench/check/reference.ts';

/** A new in-memory database that sorts NULLs as PostgreSQL does. */
export async function openDuckdb(): Promise<Oracle> {
  const instance = await DuckDBInstance.create(':memory:', { default_null_order: 'nulls_last_on_asc_first_on_desc' });
  const connection = await instance.connect();
  return async (sql) => (await connection.runAndReadAll(sql)).getRowsJS();
}
