/** A table made by CREATE TABLE. It lasts as long as its connection, on the heap, as its user's own data does. */
import { COVERED, type Relation, type Source } from '../catalog/source.ts';
import { Batch, BATCH_ROWS } from '../data/batch.ts';
import { EddylineError, SqlState } from '../data/errors.ts';
import { formatValue } from '../data/text-form.ts';
import type { Field } from '../data/types.ts';
import type { Expression, TypeName } from '../sql/ast.ts';
import type { Named } from '../sql/matching.ts';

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
  /** Replaced, not changed, so that a running query keeps the rows that it began with. */
  #batches: readonly Batch[] = [];
  readonly #keys = new Set<UniqueKey>();

  constructor(name: string, columns: readonly TableColumn[]) {
    const twice = columns.find((column, i) => columns.findIndex((other) => other.name === column.name) < i);
    if (twice !== undefined)
      throw new EddylineError(SqlState.duplicateColumn, `column "${twice.name}" specified more than once`);
    this.name = name;
    this.columns = columns;
  }

  open(): Promise<Relation> {
    const { columns } = this;
    const batches = this.#batches;
    return Promise.resolve({
      columns,
      local: true,
      estimatedRows: batches.reduce((rows, batch) => rows + batch.length, 0),
      // oxlint-disable-next-line require-await -- the contract is asynchronous.
      async *scan(request) {
        const picks = request.columns.map((name) => columns.findIndex((column) => column.name === name));
        for (const batch of batches) yield batch.pick(picks);
        yield COVERED;
      },
    });
  }

  /** Adds all of the rows, or if one breaks a constraint, none. The batches must own their memory. */
  insert(rows: readonly Batch[]): void {
    for (const [{ taken }, added] of this.#check(rows, (key) => key.taken)) for (const each of added) taken.add(each);
    this.#store([...this.#batches], rows);
  }

  replace(rows: readonly Batch[]): void {
    for (const [key, added] of this.#check(rows, () => new Set())) key.taken = added;
    this.#store([], rows);
  }

  /** Returns the function that lifts the constraint. */
  requireUnique(columns: readonly number[]): () => void {
    const key = { columns, taken: this.#keysOf(this.#batches, columns, new Set()) };
    this.#keys.add(key);
    return () => this.#keys.delete(key);
  }

  /** Merges small batches as a binary counter carries, so that inserting row by row neither is quadratic nor slows scans. */
  #store(batches: Batch[], rows: readonly Batch[]): void {
    const types = this.columns.map((column) => column.type);
    for (let batch of rows) {
      for (
        let last = batches.at(-1);
        last && last.length <= 4 * batch.length + 64 && last.length + batch.length <= BATCH_ROWS;
        last = batches.at(-1)
      ) {
        batch = Batch.fromRows(types, [...last.toRows(types), ...batch.toRows(types)]);
        batches.pop();
      }
      batches.push(batch);
    }
    this.#batches = batches;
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
