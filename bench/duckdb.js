// DuckDB's side of a race, doing as little as a program can: node duckdb.js THREADS json|csv SQL
import { createRequire } from 'node:module';

// The package is CommonJS, and `require` loads it sooner than `import` does.
const { DuckDBInstance } = createRequire(import.meta.url)('@duckdb/node-api');

const [threads, format, sql] = process.argv.slice(2);
const instance = await DuckDBInstance.create(':memory:', { threads });
const connection = await instance.connect();
if (format === 'csv') {
  await connection.run(`COPY (${sql}) TO '/dev/stdout' (FORMAT csv)`);
} else {
  const rows = (await connection.runAndReadAll(sql)).getRowsJS();
  console.log(JSON.stringify(rows, (_, value) => (typeof value === 'bigint' ? Number(value) : value)));
}
