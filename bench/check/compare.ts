/** Compares an answer with a reference, allowing only what SQL leaves open: ties, and the rounding of doubles. */

export type Row = readonly unknown[];

export interface Reference {
  /** Runs of rows that tie under ORDER BY, in order. They go on past `limit`, to show what ties with the last row. */
  readonly ties: readonly (readonly Row[])[];
  /** Infinity for a query without LIMIT. */
  readonly limit: number;
}

const RELATIVE_TOLERANCE = 1e-9;
const ISO_INSTANT = /^(\d{4}-\d\d-\d\d)(?:T(\d\d:\d\d:\d\d)(?:\.0+)?Z?)?$/;

/** Engines differ in whether they give a count as a BigInt, and in whether they spell out midnight. */
function canonical(value: unknown): unknown {
  if (typeof value === 'bigint') return Number(value);
  if (value instanceof Date) return canonical(value.toISOString());
  if (typeof value !== 'string') return value;
  return value.replace(ISO_INSTANT, (_, date: string, time = '00:00:00') => `${date}T${time}`);
}

function agree(a: unknown, b: unknown): boolean {
  if (Object.is(a, b)) return true;
  if (typeof a !== 'number' || typeof b !== 'number' || !Number.isFinite(a - b)) return false;
  if (Number.isSafeInteger(a) && Number.isSafeInteger(b)) return a === b;
  return Math.abs(a - b) <= RELATIVE_TOLERANCE * Math.max(1, Math.abs(a), Math.abs(b));
}

/** Whether two rows with these sort keys may come in either order. Rounding in one key hides all the later ones. */
export function tied(a: Row, b: Row): boolean {
  const first = a.findIndex((key, i) => canonical(key) !== canonical(b[i]));
  return first < 0 || agree(canonical(a[first]), canonical(b[first]));
}

function rowCountOf({ ties, limit }: Reference): number {
  return Math.min(
    limit,
    ties.reduce((count, tie) => count + tie.length, 0),
  );
}

/** Describes the first way in which `rows` is not the referenced answer, if there is one. */
export function findMismatch(rows: readonly Row[], reference: Reference): string | undefined {
  const count = rowCountOf(reference);
  if (rows.length !== count) return `expected ${count} rows, got ${rows.length}`;
  let next = 0;
  for (const tie of reference.ties) {
    const unmatched = tie.map((row) => row.map(canonical));
    for (; unmatched.length > 0 && next < count; next++) {
      const row = rows[next].map(canonical);
      const match = unmatched.findIndex(
        (other) => other.length === row.length && other.every((value, i) => agree(value, row[i])),
      );
      if (match < 0) {
        const others = unmatched.length > 1 ? ` or one of ${unmatched.length - 1} that tie with it` : '';
        return `row ${next + 1} is ${JSON.stringify(row)}, expected ${JSON.stringify(unmatched[0])}${others}`;
      }
      unmatched.splice(match, 1);
    }
  }
  return undefined;
}
