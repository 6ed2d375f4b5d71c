/** A query over named files, and how each engine is asked for it. */

export interface Job {
  readonly name: string;
  /** One query with no closing semicolon. */
  readonly sql: string;
  /** The path or URL of each table that the query names. */
  readonly tables: Readonly<Record<string, string>>;
  /** `csv` is for long answers, which are compared by digest, so their order must leave no ties. */
  readonly format: 'json' | 'csv';
}

export function quoted(text: string): string {
  return `'${text.replaceAll("'", "''")}'`;
}

export function eddylineSql({ sql, tables }: Job): string {
  const views = Object.entries(tables).map(([name, path]) => `CREATE VIEW ${name} AS SELECT * FROM ${quoted(path)}; `);
  return views.join('') + sql;
}

/**
 * Common table expressions are DuckDB's fastest form: it sniffs each file once, and shares the scan of a table named
 * twice. Views make it sniff twice, and paths written in place make it sniff and scan at every mention.
 */
export function duckdbSql({ sql, tables }: Job): string {
  const definitions = Object.entries(tables).map(([name, path]) => `${name} AS (SELECT * FROM ${quoted(path)})`);
  return `WITH ${definitions.join(', ')} ${sql.replace(/^WITH\b/i, ',')}`;
}
