/** Small bridges from a plan's columns to a batch's. */
import type { Type } from '../data/types.ts';
import { positionsIn } from '../expr/compile.ts';
import type { Column } from '../expr/expression.ts';
import type { Plan, SortKey } from '../plan/plan.ts';
import { columnsOf } from '../plan/tree.ts';
import type { SortColumn } from '../storage/sort.ts';
import type { Batch } from '../data/batch.ts';

export function typesOf(columns: readonly Column[]): Type[] {
  return columns.map((column) => column.type);
}

/** Where the columns stand in the batches of `input`. */
export function positionsAt(input: Plan, columns: readonly Column[]): number[] {
  return positionsIn(columnsOf(input), columns);
}

export function sortColumns(keys: readonly SortKey[], layout: readonly Column[], batch: Batch): SortColumn[] {
  const positions = positionsIn(
    layout,
    keys.map((key) => key.column),
  );
  return keys.map(({ column, descending, nullsFirst }, i) => ({
    vector: batch.column(positions[i]),
    type: column.type,
    descending,
    nullsFirst,
  }));
}
