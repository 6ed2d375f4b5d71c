import type { Relation } from '../../catalog/source.ts';
import type { Field } from '../../data/types.ts';
import { lackedBy, Precedents } from '../../formats/csv/precedents.ts';
import { DECIMAL_COMMA, MONTH_FIRST } from '../../formats/kernels/abi.ts';
import type { Column, CsvDialect } from '../../formats/layout.ts';
import type { Combinable } from '../combine.ts';
import { FileRelation } from '../file-relation.ts';

/** The columns whose spelling some file leaves to the others. Their types are not final, since text may yet be dates. */
export class Doubts {
  readonly #precedents = new Precedents();
  /** One for all the files that are in the same doubt. */
  readonly #open = new Map<string, { dialect: CsvDialect; column: Column; field: Field }>();
  #fields: readonly Combinable[] = [];

  /** As they are settled so far. It is the same array until something is learnt. */
  get fields(): readonly Combinable[] {
    return this.#fields;
  }

  /** Takes over a file's doubtful columns, and gives all its columns, with those as of no type. */
  takeFrom(relation: Relation): readonly Field[] {
    const fields = relation.columns;
    if (!(relation instanceof FileRelation)) return fields;
    const { dialect, columns } = relation.layout;
    if (dialect.format !== 'csv') return fields;
    const known = this.#open.size;
    const news = columns.filter((column) => this.#precedents.note(dialect, column));
    const certain = columns.map((column, index): Field => {
      if (lackedBy(column) === 0) return fields[index];
      const key = `${dialect.delimiter} ${column.seen} ${column.name}`;
      if (!this.#open.has(key)) this.#open.set(key, { dialect, column, field: fields[index] });
      return { name: column.name, type: 'unknown' };
    });
    if (news.length > 0 || this.#open.size > known) this.#fields = this.#settled();
    return certain;
  }

  /** Has a file read as `fields` says. */
  settle(relation: Relation): void {
    if (this.#open.size === 0 || !(relation instanceof FileRelation)) return;
    const { layout } = relation;
    const { dialect } = layout;
    if (dialect.format !== 'csv') return;
    relation.widen({ ...layout, columns: layout.columns.map((column) => this.#precedents.settle(dialect, column)) });
  }

  #settled(): Combinable[] {
    return Array.from(this.#open.values(), ({ dialect, column, field }) => {
      const { name, type, seen } = this.#precedents.settle(dialect, column);
      const misfit = type === 'text' ? field.misfit : undefined;
      return { name, type, misfit, spelling: seen & (DECIMAL_COMMA | MONTH_FIRST) };
    });
  }
}
