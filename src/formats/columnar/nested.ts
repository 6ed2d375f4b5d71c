/** Lists, structs and maps. A list of scalars is an array, and anything deeper is JSON. */
import { jsonToText } from '../../data/json-text.ts';
import { jsonOf } from '../../data/text-form.ts';
import type { Value } from '../../data/value.ts';
import type { Scalar } from './scalar.ts';

/** Far beyond real schemas, and well within the stack. */
export const MAX_NESTING = 100;

export function scalarJson({ type, scale }: Pick<Scalar, 'type' | 'scale'>, value: Value): string {
  return jsonOf(type, value, { timeZone: 'UTC', scale });
}

/** JSON has only strings for keys, so a map's other keys are spelt out. */
export function keyOf(json: string): string {
  return jsonToText(json) ?? 'null';
}
