import type { Source } from '../catalog/source.ts';
import { EddylineError, SqlState } from '../data/errors.ts';
import { didYouMean } from '../data/suggest.ts';
import type { Namespace, View } from '../plan/bind/binder.ts';
import type { MemoryTable } from '../sources/memory-table.ts';
import type { Name } from '../sql/ast.ts';
import { matching, type Named } from '../sql/matching.ts';
import type { UserFunction } from './user-function.ts';

export type Entry =
  | ({ readonly kind: 'view' } & View)
  | ({ readonly kind: 'table'; readonly source: MemoryTable } & Named)
  /** Given to `register`, or a catalog's. */
  | ({ readonly kind: 'source'; readonly source: Source; readonly isFile?: boolean } & Named)
  | ({ readonly kind: 'index'; readonly table: MemoryTable; readonly drop: () => void } & Named);

/** What a connection has defined. As in PostgreSQL, views, tables and indexes share one set of names. */
export class Names {
  /** Replaced, not changed, so that a running query keeps the functions that it was planned with. */
  functions: ReadonlyMap<string, UserFunction> = new Map();
  #entries: readonly Entry[] = [];

  get entries(): readonly Entry[] {
    return this.#entries;
  }

  namespace(): Namespace {
    return {
      views: this.#entries.filter((entry) => entry.kind === 'view'),
      tables: this.#entries.filter((entry) => entry.kind === 'table' || entry.kind === 'source'),
    };
  }

  source(name: string): Source {
    const entry = this.get({ text: name, quoted: true }, undefined);
    return (entry as Extract<Entry, { source: Source }>).source;
  }

  find(name: Name): Entry | undefined {
    return matching(name, this.#entries)[0];
  }

  get(name: Name, position: number | undefined): Entry {
    const entry = this.find(name);
    if (entry !== undefined) return entry;
    const hint = didYouMean(
      name.text,
      this.#entries.map((each) => each.name),
    );
    throw new EddylineError(SqlState.undefinedTable, `relation "${name.text}" does not exist`, { position, hint });
  }

  /** With `replace`, an entry of the same name and kind gives way. */
  add(entry: Entry, replace: boolean, position?: number): void {
    const old = this.find({ text: entry.name, quoted: !entry.folded });
    if (old !== undefined && !(replace && old.kind === entry.kind)) {
      throw new EddylineError(SqlState.duplicateTable, `relation "${entry.name}" already exists`, { position });
    }
    this.#entries = [...this.#entries.filter((each) => each !== old), entry];
  }

  remove(entry: Entry): void {
    if (entry.kind === 'index') entry.drop();
    const isGone = (each: Entry): boolean =>
      each === entry || (each.kind === 'index' && entry.kind === 'table' && each.table === entry.source);
    this.#entries = this.#entries.filter((each) => !isGone(each));
  }
}
