/** The function catalogue. Its groups are the sections of the function reference. */
import type { AggregateFunction, ScalarFunction, TableFunction } from '../definition.ts';
import { generalAggregates } from './aggregates.ts';
import { arithmeticFunctions } from './arithmetic.ts';
import { arrayFunctions, arrayTableFunctions } from './arrays.ts';
import { modifierFunctions } from './casts.ts';
import { comparisonFunctions } from './comparison.ts';
import { datetimeOperators } from './datetime-arithmetic.ts';
import { datetimeFieldFunctions } from './datetime-fields.ts';
import { datetimeMakeFunctions } from './datetime-make.ts';
import { quotingFunctions } from './quoting.ts';
import { templateFunctions } from './templates.ts';
import { generalFunctions } from './general.ts';
import { integerFunctions } from './integers.ts';
import { jsonAccessFunctions, jsonTableFunctions } from './json-access.ts';
import { jsonBuildFunctions } from './json-build.ts';
import { likeFunctions } from './like.ts';
import { mathFunctions, trigonometricFunctions } from './math.ts';
import { quantified } from './quantified.ts';
import { regexFunctions, regexTableFunctions } from './regex.ts';
import { roundingFunctions } from './rounding.ts';
import { seriesFunctions } from './series.ts';
import { statisticalAggregates } from './statistics.ts';
import { substringFunctions } from './substrings.ts';
import { textFunctions } from './text.ts';

export interface FunctionGroup {
  readonly title: string;
  readonly scalars?: readonly ScalarFunction[];
  readonly aggregates?: readonly AggregateFunction[];
  readonly tables?: readonly TableFunction[];
}

/** Order matters: of two overloads that fit a call equally well, the earlier is taken. */
export const FUNCTION_GROUPS: readonly FunctionGroup[] = [
  { title: 'Comparison', scalars: [...comparisonFunctions, ...generalFunctions, quantified] },
  {
    title: 'Mathematics',
    scalars: [
      ...arithmeticFunctions,
      ...roundingFunctions,
      ...mathFunctions,
      ...integerFunctions,
      ...modifierFunctions,
    ],
  },
  { title: 'Trigonometry', scalars: trigonometricFunctions },
  { title: 'Text', scalars: [...textFunctions, ...substringFunctions, ...quotingFunctions] },
  { title: 'Pattern matching', scalars: [...likeFunctions, ...regexFunctions], tables: regexTableFunctions },
  { title: 'Dates and times', scalars: [...datetimeOperators, ...datetimeFieldFunctions, ...datetimeMakeFunctions] },
  { title: 'Templates', scalars: templateFunctions },
  { title: 'JSON', scalars: [...jsonAccessFunctions, ...jsonBuildFunctions], tables: jsonTableFunctions },
  { title: 'Arrays', scalars: arrayFunctions, tables: arrayTableFunctions },
  { title: 'Series', tables: seriesFunctions },
  { title: 'Aggregates', aggregates: generalAggregates },
  { title: 'Statistics', aggregates: statisticalAggregates },
];

export const SCALAR_FUNCTIONS: readonly ScalarFunction[] = FUNCTION_GROUPS.flatMap((group) => group.scalars ?? []);
export const AGGREGATE_FUNCTIONS: readonly AggregateFunction[] = FUNCTION_GROUPS.flatMap(
  (group) => group.aggregates ?? [],
);
export const TABLE_FUNCTIONS: readonly TableFunction[] = FUNCTION_GROUPS.flatMap((group) => group.tables ?? []);
