/** The function catalogue. Its groups are the sections of the function reference. */
import type { AggregateFunction, ScalarFunction, TableFunction } from '../definition.ts';
import { arithmeticFunctions } from './arithmetic.ts';
import { modifierFunctions } from './casts.ts';
import { comparisonFunctions } from './comparison.ts';

export interface FunctionGroup {
  readonly title: string;
  readonly scalars?: readonly ScalarFunction[];
  readonly aggregates?: readonly AggregateFunction[];
  readonly tables?: readonly TableFunction[];
}

/** Order matters: of two overloads that fit a call equally well, the earlier is taken. */
export const FUNCTION_GROUPS: readonly FunctionGroup[] = [
  { title: 'Comparison', scalars: comparisonFunctions },
  { title: 'Mathematics', scalars: [...arithmeticFunctions, ...modifierFunctions] },
];

export const SCALAR_FUNCTIONS: readonly ScalarFunction[] = FUNCTION_GROUPS.flatMap((group) => group.scalars ?? []);
export const AGGREGATE_FUNCTIONS: readonly AggregateFunction[] = FUNCTION_GROUPS.flatMap(
  (group) => group.aggregates ?? [],
);
export const TABLE_FUNCTIONS: readonly TableFunction[] = FUNCTION_GROUPS.flatMap((group) => group.tables ?? []);
