import type { Expression } from './ast.ts';

/** Equal for expressions that are written alike, wherever they stand and whatever the case of unquoted names. */
export function spellingOf(expression: Expression): string {
  return JSON.stringify(expression, essence);
}

function essence(field: string, value: unknown): unknown {
  if (field === 'position' || field === 'defaultName') return undefined;
  if (value instanceof Map) return [...value];
  if (typeof value !== 'object' || value === null || !('quoted' in value && 'text' in value)) return value;
  return value.quoted ? value.text : String(value.text).toLowerCase();
}
