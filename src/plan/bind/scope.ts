/** The names that an expression can see. */
import { EddylineError, SqlState } from '../../data/errors.ts';
import type { Column } from '../../expr/expression.ts';
import type { Alias, Name } from '../../sql/ast.ts';
import { declared, matching, type Named } from '../../sql/matching.ts';

export interface ScopeColumn extends Named {
  readonly column: Column;
  /** It is not part of `*`, and gives way to any other column of its name. */
  readonly hidden?: boolean;
}

export function shown(columns: readonly ScopeColumn[]): ScopeColumn[] {
  return columns.filter(({ hidden }) => hidden !== true);
}

export interface Columns {
  readonly columns: readonly ScopeColumn[];
  /** The tables that may yet add to these columns. */
  readonly growing: readonly string[];
}

/** A FROM item that has a name. */
export interface Range extends Named, Columns {
  /** The name is a file's, which nobody chose: two may be alike, and then neither can be used. */
  readonly implied?: boolean;
  /** What the name means as a value, for a function that gives one column. */
  readonly value?: Column;
  /** An outer join may give NULLs in place of its row. */
  readonly padded?: boolean;
}

/** What part of a FROM clause shows: its named items, and the columns of `*`, in which USING has merged pairs. */
export interface Visible extends Columns {
  readonly ranges: readonly Range[];
}

export const NOTHING_VISIBLE: Visible = { ranges: [], columns: [], growing: [] };

/** An entry of WITH. */
export interface CommonTable<Mention = unknown> extends Named {
  mention(position: number | undefined, qualifier: string | undefined): Mention;
}

export class Scope {
  readonly visible: Visible;
  readonly outer: Scope | undefined;
  readonly #commonTables: readonly CommonTable[];

  constructor(visible = NOTHING_VISIBLE, outer?: Scope, commonTables: readonly CommonTable[] = []) {
    this.visible = visible;
    this.outer = outer;
    this.#commonTables = commonTables;
  }

  /** This scope and those around it, innermost first. */
  levels(): Scope[] {
    return [this, ...(this.outer?.levels() ?? [])];
  }

  commonTable(name: Name): CommonTable | undefined {
    return matching(name, this.#commonTables)[0] ?? this.outer?.commonTable(name);
  }

  range(name: Name): Range | undefined {
    return matching(name, this.visible.ranges)[0] ?? this.outer?.range(name);
  }
}

/** The one column of that name, if any. */
export function findColumn(
  name: Name,
  columns: readonly ScopeColumn[],
  position: number | undefined,
): ScopeColumn | undefined {
  const named = matching(name, columns);
  const found = shown(named).length > 0 ? shown(named) : named;
  if (found.length > 1) {
    const hint = found.every((each) => each.name === found[0].name)
      ? "Put its table's name or alias before it."
      : `Write ${found.map((each) => `"${each.name}"`).join(' or ')}.`;
    throw new EddylineError(SqlState.ambiguousColumn, `column reference "${name.text}" is ambiguous`, {
      position,
      hint,
    });
  }
  return found[0];
}

/** Gives the first columns new names. */
export function renamed<T extends ScopeColumn>(
  columns: readonly T[],
  names: readonly Name[],
  table: string,
  position?: number,
): T[] {
  if (names.length > columns.length) {
    const message = `table "${table}" has ${columns.length} columns available but ${names.length} columns specified`;
    throw new EddylineError(SqlState.invalidColumnReference, message, { position });
  }
  return columns.map((column, i) => (i < names.length ? { ...column, ...declared(names[i]) } : column));
}

/** One FROM item, under its alias or else its own name. */
export function asRange(
  { columns, growing }: Columns,
  own: Pick<Range, 'name' | 'folded' | 'implied'> | undefined,
  alias: Alias | undefined,
  position?: number,
): Visible {
  const name = alias === undefined ? own : declared(alias.name);
  const named = alias === undefined ? columns : renamed(columns, alias.columns, alias.name.text, position);
  const ranges = name === undefined ? [] : [{ ...name, columns: named, growing }];
  return { ranges, columns: named, growing };
}

export function combine(left: Visible, right: Visible, position: number | undefined): Visible {
  const ranges = new Set([...left.ranges, ...right.ranges]);
  for (const range of right.ranges) {
    const [twin] = matching({ text: range.name, quoted: !range.folded }, left.ranges);
    if (twin === undefined) continue;
    if (!twin.implied && !range.implied) {
      const hint = 'Give each its own alias.';
      throw new EddylineError(SqlState.duplicateAlias, `table name "${range.name}" specified more than once`, {
        position,
        hint,
      });
    }
    for (const each of [twin, range]) if (each.implied) ranges.delete(each);
  }
  return {
    ranges: [...ranges],
    columns: [...left.columns, ...right.columns],
    growing: [...left.growing, ...right.growing],
  };
}
