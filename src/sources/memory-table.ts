/** A table made by CREATE TABLE. It lasts as long as its connection, outside the memory limit, as its user's own data does. */
import { COVERED, type Relation, type ScanRequest, type Source } from '../catalog/source.ts';
import type { Batch } from '../data/batch.ts';
import { rowsIn } from '../data/concatenate.ts';
import { EddylineError, SqlState } from '../data/errors.ts';
import { formatValue } from '../data/text-form.ts';
import type { Field } from '../data/types.ts';
import type { Expression, TypeName } from '../sql/ast.ts';
import type { Named } from '../sql/matching.ts';
import { Segments } from './segments.ts';
import type { Splittable } from './split-scan.ts';

export interface TableColumn extends Field, Named {
  /** With its modifiers, which every value stored must be made to fit. */
  readonly declaredType: TypeName;
  readonly notNull: boolean;
  readonly default?: Expression;
}

interface UniqueKey {
  readonly columns: readonly number[];
  /** The spelling of each row's key. */
  taken: Set<string>;
}

export class MemoryTable implements Source {
  readonly name: string;
  readonly columns: readonly TableColumn[];
  /** Counts the changes. */
  version = 0;
  readonly #empty: Segments;
  #rows: Segments;
  readonly #keys = new Set<UniqueKey>();

  constructor(name: string, columns: readonly TableColumn[]) {
    const twice = columns.find((column, i) => columns.findIndex((other) => other.name === column.name) < i);
    if (twice !== undefined)
      throw new EddylineError(SqlState.duplicateColumn, `column "${twice.name}" specified more than once`);
    this.name = name;
    this.columns = columns;
    this.#rows = this.#empty = new Segments(columns.map(({ type }) => type));
  }

  open(): Promise<Relation & Splittable> {
    const { columns } = this;
    const rows = this.#rows;
    const picksOf = (request: ScanRequest): number[] =>
      request.columns.map((name) => columns.findIndex((column) => column.name === name));
    return Promise.resolve({
      columns,
      local: true,
      estimatedRows: rowsIn(rows.batches),
      // oxlint-disable-next-line require-await -- the contract is asynchronous.
      async *scan(request) {
        for (const batch of rows.batches) yield* batch.pick(picksOf(request)).chunks();
        yield COVERED;
      },
      splits: (request) => (request.limit === undefined ? rows.splits(picksOf(request)) : undefined),
    });
  }

  /** Adds all of the rows, or if one breaks a constraint, none. The batches must own their memory. */
  insert(rows: readonly Batch[]): void {
    for (const [{ taken }, added] of this.#check(rows, (key) => key.taken)) for (const each of added) taken.add(each);
    this.#store(this.#rows, rows);
  }

  replace(rows: readonly Batch[]): void {
    for (const [key, added] of this.#check(rows, () => new Set())) key.taken = added;
    this.#store(this.#empty, rows);
  }

  /** Returns the function that lifts the constraint. */
  requireUnique(columns: readonly number[]): () => void {
    const key = { columns, taken: this.#keysOf(this.#rows.batches, columns, new Set()) };
    this.#keys.add(key);
    return () => this.#keys.delete(key);
  }

  #store(before: Segments, rows: readonly Batch[]): void {
    this.#rows = before.with(rows);
    this.version++;
  }

  #check(rows: readonly Batch[], taken: (key: UniqueKey) => ReadonlySet<string>): [UniqueKey, Set<string>][] {
    for (const [index, { name, notNull }] of this.columns.entries()) {
      if (!notNull || !rows.some((batch) => batch.column(index).nulls?.includes(1))) continue;
      throw new EddylineError(
        SqlState.notNullViolation,
        `null value in column "${name}" of relation "${this.name}" violates not-null constraint`,
      );
    }
    return [...this.#keys].map((key) => [key, this.#keysOf(rows, key.columns, taken(key))]);
  }

  #keysOf(rows: readonly Batch[], positions: readonly number[], taken: ReadonlySet<string>): Set<string> {
    const columns = positions.map((position) => this.columns[position]);
    const keys = new Set<string>();
    for (const row of rows.flatMap((batch) => batch.pick(positions).toRows(columns.map(({ type }) => type)))) {
      if (!row.every((value) => value !== null)) continue;
      const spelt = row.map((value, i) => formatValue(columns[i].type, value, { timeZone: 'UTC' }));
      const key = JSON.stringify(spelt);
      if (taken.has(key) || keys.has(key)) {
        const message = `duplicate key (${columns.map(({ name }) => name).join(', ')})=(${spelt.join(', ')}) violates a unique constraint of relation "${this.name}"`;
        throw new EddylineError(SqlState.uniqueViolation, message);
      }
      keys.add(key);
    }
    return keys;
  }
}
