/** What X-Scan needs to know of a document, and how the fields that it finds get their names. */
import type { Level, PathField } from './levels.ts';

/** JSON with a path into it. XML is one too, once it has been rewritten. */
export interface PathDocument {
  /** In XML a repeated field is a list. In JSON its last value wins. */
  readonly format: 'json' | 'xml';
  readonly root: Level;
  /** All that are known so far. */
  readonly levels: readonly Level[];
  naming(field: PathField): Naming;
  /** Whether an ancestor's field is part of `*`. */
  shows(field: PathField): boolean;
  /** Called at the end of a document that had no rows. Throws if that is because the path does not fit it. */
  checkEmpty?(): void;
}

export interface Naming {
  readonly short: string;
  /** For when another field has a better claim to the short name. */
  readonly long: string;
  /** The lowest claims it. Fields of rank 0 have no other name, and are never each other's rivals. */
  readonly rank: number;
}

/** A different name for each, whatever their order. A short name that two claim equally goes to neither. */
export function chooseNames(namings: readonly Naming[]): string[] {
  // SQL matches names without regard to case, so they are rivals without regard to it.
  const claims = new Map<string, { rank: number; count: number }>();
  for (const { short, rank } of namings) {
    const claim = claims.get(short.toLowerCase());
    if (claim === undefined || rank < claim.rank) claims.set(short.toLowerCase(), { rank, count: 1 });
    else if (rank === claim.rank) claim.count++;
  }
  const taken = new Set(claims.keys());
  return namings.map(({ short, long, rank }) => {
    const claim = claims.get(short.toLowerCase());
    if (rank === 0 || (claim?.rank === rank && claim.count === 1)) return short;
    let name = long;
    for (let copy = 1; taken.has(name.toLowerCase()); copy++) name = `${long}_${copy}`;
    taken.add(name.toLowerCase());
    return name;
  });
}

const MAX_LISTED = 12;

/** For a message about what a document has. */
export function listed(names: readonly string[]): string {
  return names.slice(0, MAX_LISTED).join(', ') + (names.length > MAX_LISTED ? ' and more' : '');
}
