import { EddylineError, SqlState } from '../../data/errors.ts';

/** What the documents of one glob or list settle together, because one alone cannot tell. */
export class Siblings {
  // Each is by the name of the root, so that a server's error page is not taken for one of the others.
  readonly #guesses = new Map<string, { readonly path: string; readonly source: string }>();
  readonly #mismatches = new Map<string, EddylineError>();
  readonly #matched = new Set<string>();

  /** An invoice with one line looks like a record, and one with two like a list. They must not make one table. */
  agree(root: string, path: string, source: string): void {
    const other = this.#guesses.get(root) ?? { path, source };
    this.#guesses.set(root, other);
    if (other.path === path) return;
    const message = `its rows seem to be at ${path}, but those of ${other.source} at ${other.path}`;
    throw new EddylineError(SqlState.invalidParameterValue, message, {
      hint: `Say which is wanted, as in read_xml(..., path => '${path.length < other.path.length ? path : other.path}').`,
    });
  }

  /** A document has rows along the path. */
  matched(root: string): void {
    this.#matched.add(root);
  }

  /** A document has none: either its list is empty, or the path is misspelt. */
  missed(root: string, mismatch: EddylineError): void {
    if (!this.#mismatches.has(root)) this.#mismatches.set(root, mismatch);
  }

  /** For when all have been read. Throws if none bore the path out. */
  confirm(): void {
    for (const [root, mismatch] of this.#mismatches) if (!this.#matched.has(root)) throw mismatch;
  }
}
