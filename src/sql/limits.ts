/** Bounds on a statement's shape. Later passes recurse over the tree and visit a shared operand once for each use. */
import { EddylineError, SqlState } from '../data/errors.ts';

/** Levels of expressions, joins and set operations, together. A chain of ANDs or of ORs is one level. */
export const MAX_DEPTH = 1000;
/** Levels of subqueries. */
export const MAX_QUERY_DEPTH = 100;
/** Nodes that BETWEEN, CASE x WHEN and grouping sets may add by repeating their operands. */
export const MAX_REPEATED_NODES = 250_000;
/** Nodes in a comparison, once rows and lists are written out. */
export const MAX_TERMS = 1_000_000;
/** Tables in one FROM clause, joined or listed. */
export const MAX_FROM_ITEMS = 250;
export const MAX_GROUPING_SETS = 4096;

export function tooComplex(message: string, position?: number): EddylineError {
  return new EddylineError(SqlState.tooComplex, message, {
    position,
    hint: 'Split the statement into simpler steps, with CREATE TABLE AS.',
  });
}

export function tooDeep(): EddylineError {
  return tooComplex(`expressions, joins and set operations are nested more than ${MAX_DEPTH} deep`);
}
