import { EddylineError } from '../../src/data/errors.ts';
import type { Expression, Query, Select } from '../../src/sql/ast.ts';
import { parse } from '../../src/sql/parse.ts';

export async function queryOf(sql: string): Promise<Query> {
  const [statement] = await parse(sql);
  if (!('query' in statement)) throw new Error(`no query in ${sql}`);
  return statement.query;
}

export async function selectOf(sql: string): Promise<Select> {
  const { body } = await queryOf(sql);
  if (body.kind !== 'select') throw new Error(`not a select: ${sql}`);
  return body;
}

export async function expressionOf(sql: string): Promise<Expression> {
  return (await selectOf(`SELECT ${sql}`)).items[0].expression;
}

export async function errorOf(sql: string): Promise<EddylineError> {
  const outcome: unknown = await parse(sql).catch((error: unknown) => error);
  if (outcome instanceof EddylineError) return outcome;
  throw new Error(`no EddylineError from ${sql.slice(0, 200)}`, { cause: outcome });
}

/** A tree without its positions, for comparing two spellings of one thing. */
export function shape(tree: unknown): unknown {
  return JSON.parse(JSON.stringify(tree, (field, value: unknown) => (field === 'position' ? undefined : value)));
}

/** Every value of the given field in a tree, outermost first. */
export function collect(tree: unknown, field: string): unknown[] {
  if (typeof tree !== 'object' || tree === null) return [];
  return Object.entries(tree).flatMap(([key, value]) => (key === field ? [value] : collect(value, field)));
}
