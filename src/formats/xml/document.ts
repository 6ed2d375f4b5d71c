/** The path through the JSON that rewriter.ts writes. Its ancestors are told apart by name, at whatever depth. */
import { EddylineError, SqlState } from '../../data/errors.ts';
import { Level, MAX_COLUMNS, type PathField } from '../json/levels.ts';
import type { Naming, PathDocument } from '../json/path-document.ts';
import { namingOf } from './names.ts';

/** Begins the key of an ancestor. */
export const ANCESTOR = '/';
/** The key of a run of rows. */
export const ROWS = '*';

export class RewrittenXml implements PathDocument {
  readonly format = 'xml';
  readonly root: Level;
  readonly levels: Level[] = [];
  readonly #byName = new Map<string, Level>();
  readonly #rows = new Level({ name: '', depth: 0, every: new Level({ name: '', depth: 0, holds: 'row' }) });
  readonly #showsAncestors: boolean;

  /** Without `showsAncestors`, `*` is only the rows' own fields. */
  constructor(showsAncestors: boolean) {
    this.root = this.#level('', 0);
    this.#showsAncestors = showsAncestors;
  }

  naming({ key }: PathField): Naming {
    return namingOf(key);
  }

  /** An attribute comes before the rows, so `*` need not wait for it. */
  shows({ key, level }: PathField): boolean {
    return this.#showsAncestors && (level.repeats || key.startsWith('@'));
  }

  #level(name: string, depth: number): Level {
    const known = this.#byName.get(name);
    if (known !== undefined) {
      known.depth = Math.max(known.depth, depth);
      return known;
    }
    if (this.levels.length > MAX_COLUMNS)
      throw new EddylineError(SqlState.limitExceeded, `the rows lie in more than ${MAX_COLUMNS} kinds of element`);
    const follow = (key: string | number): Level | undefined => {
      if (key === ROWS) return this.#rows;
      return String(key).startsWith(ANCESTOR) ? this.#level(String(key).slice(1), level.depth + 1) : undefined;
    };
    const level: Level = new Level({ name, depth, follow });
    this.#byName.set(name, level);
    this.levels.push(level);
    return level;
  }
}
