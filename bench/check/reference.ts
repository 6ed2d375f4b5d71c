/** Asks DuckDB for a query's answer, along with which of its rows could have come in another order. */
import { tied, type Reference, type Row } from './compare.ts';

export type Oracle = (sql: string) => Promise<readonly Row[]>;

/** How far past a LIMIT to look for rows that tie with the last one. */
const ROWS_PAST_LIMIT = 10_000;

/** `sql` is one query with no closing semicolon. */
export async function referenceFor(sql: string, oracle: Oracle): Promise<Reference> {
  const limitClause = /\bLIMIT\s+(\d+)\s*$/i.exec(sql);
  const limit = limitClause ? Number(limitClause[1]) : Infinity;
  const query = sql.slice(0, limitClause?.index);
  const names = (await oracle(`DESCRIBE ${query}`)).map(([name]) => String(name).toLowerCase());

  // A sort key that the answer does not show is selected as an extra column.
  const extras: string[] = [];
  const keyColumns = sortKeys(query).map((key) => {
    const shown = /^\d+$/.test(key) ? Number(key) - 1 : names.indexOf(key.toLowerCase());
    return shown >= 0 ? shown : names.length + extras.push(`, ${key} `) - 1;
  });
  const from = outermost(query).search(/\bFROM\b|$/i);
  const widerLimit = limitClause ? `LIMIT ${limit + ROWS_PAST_LIMIT}` : '';
  const rows = await oracle(query.slice(0, from) + extras.join('') + query.slice(from) + widerLimit);

  const keysOf = (row: Row): Row => keyColumns.map((column) => row[column]);
  const ties: Row[][] = [];
  rows.forEach((row, i) => {
    if (i === 0 || !tied(keysOf(rows[i - 1]), keysOf(row))) ties.push([]);
    ties[ties.length - 1].push(row.slice(0, names.length));
  });
  return { ties, limit };
}

/** The expressions of the query's own ORDER BY, without their directions. */
function sortKeys(query: string): string[] {
  const outline = outermost(query);
  const clause = /\bORDER\s+BY\b/i.exec(outline);
  if (!clause) return [];
  const start = clause.index + clause[0].length;
  return [...outline.slice(start).matchAll(/[^,]+/g)].map(({ index, 0: item }) =>
    query
      .slice(start + index, start + index + item.length)
      .trim()
      .replace(/(\s+(ASC|DESC))?(\s+NULLS\s+(FIRST|LAST))?$/i, ''),
  );
}

/** The text with all that is quoted, commented or in parentheses blanked, at the same length. */
function outermost(sql: string): string {
  let depth = 0;
  return sql.replace(/'[^']*'|"[^"]*"|--.*|[^]/g, (token) => {
    if (token === '(') depth++;
    if (token === ')') depth--;
    return depth > 0 || token.length > 1 ? ' '.repeat(token.length) : token;
  });
}
