/** The columns of the rows along a path: their own fields, and their ancestors'. */
import type { Field, Type } from '../../data/types.ts';
import { declaredColumn } from '../../formats/inference.ts';
import { Level, type PathField } from '../../formats/json/levels.ts';
import { chooseNames, type PathDocument } from '../../formats/json/path-document.ts';
import { UNTYPED_STRINGS } from '../../formats/kernels/abi.ts';
import type { Column, Layout } from '../../formats/layout.ts';

/** Beyond any level's depth, so that every ancestor's rank is above the rows' own. */
const OUTERMOST_RANK = 10_000;

/** What a name stands for. A query must be planned again if any of this changes. */
export interface PathColumn extends Field {
  /** Undefined for a declared column that the document has not shown. */
  readonly field: PathField | undefined;
  readonly repeats: boolean;
  /** An ancestor's, and not declared. */
  readonly inherited: boolean;
}

export function sameColumn(a: PathColumn, b: PathColumn | undefined): boolean {
  return a.name === b?.name && a.field === b.field && a.type === b.type && a.repeats === b.repeats;
}

export class PathSchema {
  readonly document: PathDocument;
  /** Holds the rows' own fields. */
  readonly rows = new Level({ name: '', depth: OUTERMOST_RANK });
  readonly #declared: ReadonlyMap<string, Type>;
  readonly #timeZone: string;

  constructor(document: PathDocument, declared: ReadonlyMap<string, Type> = new Map(), timeZone: string) {
    this.document = document;
    this.#declared = declared;
    this.#timeZone = timeZone;
  }

  /** As far as the document has been read. A field that has its short name answers to the long one too. */
  columns(): PathColumn[] {
    const { document, rows } = this;
    const above = document.levels.filter(({ hasRows }) => hasRows).toSorted((a, b) => b.depth - a.depth);
    const namings = [rows, ...above].flatMap((level) => {
      const fields = [...level.fields.values()];
      const own = fields.map((field) => document.naming(field));
      return chooseNames(own).map((short, i) => ({
        field: fields[i],
        short,
        long: level === rows ? own[i].long : `${level.name}_${short}`,
        rank: OUTERMOST_RANK - level.depth,
      }));
    });
    const names = chooseNames(namings);
    const taken = new Set(names.map((name) => name.toLowerCase()));
    const found = namings.flatMap(({ field, long }, i): PathColumn[] => {
      const aliased = !taken.has(long.toLowerCase());
      taken.add(long.toLowerCase());
      const declared = this.#declared.get(names[i]) ?? (aliased ? this.#declared.get(long) : undefined);
      const inherited = declared === undefined && field.level !== rows;
      const hidden = inherited && !document.shows(field);
      // A declared column of the rows' own has each value as it stands, so that nothing later can change it.
      const repeats = field.repeats && (declared === undefined || field.level !== rows);
      const column = { name: names[i], type: declared ?? field.column.type, field, repeats, inherited, hidden };
      return aliased ? [column, { ...column, name: long, hidden: true }] : [column];
    });
    const present = new Set(found.map(({ name }) => name));
    for (const [name, type] of this.#declared)
      if (!present.has(name))
        found.push({ name, type, field: undefined, repeats: false, inherited: false, hidden: false });
    return found.toSorted((a, b) => Number(a.hidden) - Number(b.hidden));
  }

  /** The fields whose types the user gave. */
  declarations(columns: readonly PathColumn[]): Map<PathField | undefined, Column> {
    const declared = columns.filter(({ name }) => this.#declared.has(name));
    return new Map(declared.map(({ field, name, type }) => [field, declaredColumn(field?.key ?? name, type)]));
  }

  /** For decoding a sequence of objects. */
  layoutOf(columns: readonly Column[]): Layout {
    const habits = this.document.format === 'xml' ? UNTYPED_STRINGS : 0;
    return { dialect: { format: 'json', array: false, habits }, columns, start: 0, line: 1, timeZone: this.#timeZone };
  }

  /** Takes on what decoding a level's objects has shown, at some place. */
  widen(level: Level, { columns }: Layout, place: PathField['place']): void {
    for (const column of columns) {
      const known = level.fields.has(column.name);
      const field = level.field(column.name, place[0]);
      if (field === undefined || column.declared) continue;
      if (!known || column.type !== field.column.type) field.place = place;
      field.column = column;
    }
  }
}
