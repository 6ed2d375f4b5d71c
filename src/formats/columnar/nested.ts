/** Lists, structs and maps. A list of scalars is an array, and anything deeper is JSON. */
import { EddylineError, SqlState } from '../../data/errors.ts';
import { jsonToText } from '../../data/json-text.ts';
import { jsonOf } from '../../data/text-form.ts';
import type { Field } from '../../data/types.ts';
import type { Value } from '../../data/value.ts';

/** Far beyond real schemas, and well within the stack. */
const MAX_NESTING = 100;

export function checkNesting(depth: number): void {
  if (depth > MAX_NESTING)
    throw new EddylineError(SqlState.tooComplex, `the schema is nested more than ${MAX_NESTING} levels deep`);
}

export function nestedJson({ type, scale }: Omit<Field, 'name'>, value: Value): string {
  return jsonOf(type, value, { timeZone: 'UTC', scale });
}

/** JSON has only strings for keys, so a map's other keys are spelt out. */
export function keyOf(json: string): string {
  return jsonToText(json) ?? 'null';
}
