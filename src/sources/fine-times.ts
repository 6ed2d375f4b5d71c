import { SchemaChange } from '../catalog/source.ts';
import type { Field } from '../data/types.ts';
import type { Nanoseconds } from '../formats/columnar/scalar.ts';

const HINT =
  "Give read_parquet or read_arrow the option nanoseconds => 'truncate' for times, or 'text' for plain text.";

/** Keeps which of a source's columns have shown digits beyond microseconds, and so have become text. */
export class FineTimes {
  readonly #source: string;
  readonly #option: Nanoseconds;
  /** For each, the first row of the batch that showed it. */
  readonly #rows = new Map<string, number>();

  constructor(source: string, option: Nanoseconds = 'exact') {
    this.#source = source;
    this.#option = option;
  }

  modeOf(column: string): Nanoseconds {
    return this.#rows.has(column) ? 'text' : this.#option;
  }

  note(column: string, row: number): void {
    this.#rows.set(column, row);
  }

  /** The field, with the reason why it is text. Such texts sort rightly, but a cast would round them, and a date in SQL is spelt otherwise. */
  explained(field: Field): Field {
    const line = this.#rows.get(field.name);
    const reason = `column "${field.name}" is text because it has nanoseconds, and times keep only microseconds`;
    return line === undefined
      ? field
      : { ...field, misfit: { source: this.#source, line, reason, hint: HINT, doubt: 'codes' } };
  }

  /** What a scan throws once it has noted a column. */
  change(column: string, columns: readonly Field[]): SchemaChange {
    const field = columns.find(({ name }) => name === column) as Field;
    return new SchemaChange(field, this.#rows.get(column) as number, HINT);
  }
}
