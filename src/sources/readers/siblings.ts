import { EddylineError, SqlState } from '../../data/errors.ts';

/** What the documents of one glob or list settle together, because one alone cannot tell. */
export class Siblings {
  /** By the name of the root. */
  readonly #guesses = new Map<string, { readonly path: string; readonly source: string }>();
  #mismatch: EddylineError | undefined;
  #matched = false;

  /** An invoice with one line looks like a record, and one with two like a list. They must not make one table. */
  agree(root: string, path: string, source: string): void {
    const other = this.#guesses.get(root) ?? { path, source };
    this.#guesses.set(root, other);
    if (other.path === path) return;
    const message = `its rows seem to be at ${path}, but those of ${other.source} at ${other.path}`;
    throw new EddylineError(SqlState.invalidParameterValue, message, {
      hint: `Say which is wanted, as in read_xml(..., path => '${other.path}').`,
    });
  }

  /** A document has rows along the path. */
  matched(): void {
    this.#matched = true;
  }

  /** A document has none: either its list is empty, or the path is misspelt. */
  missed(mismatch: EddylineError): void {
    this.#mismatch ??= mismatch;
  }

  /** For when all have been read. Throws if none bore the path out. */
  confirm(): void {
    if (this.#mismatch !== undefined && !this.#matched) throw this.#mismatch;
  }
}
