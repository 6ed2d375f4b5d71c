/** Runs the same SQL in Eddyline and in PostgreSQL, and lists where they differ. */
import { PGlite } from '@electric-sql/pglite';
import { isLosslessNumber, parse } from 'lossless-json';
import { afterAll, expect, test } from 'vitest';
import { connect } from '../../src/node/index.ts';

/** SQL expressions of one type. */
export type Samples = readonly string[];

/** An expression, and the samples for each of its `$1`, `$2` and so on. */
export type Case = readonly [template: string, ...samples: Samples[]];

const eddyline = await connect();
const postgres = await PGlite.create();
await postgres.exec("SET timezone = 'UTC'");
afterAll(() => Promise.all([eddyline.close(), postgres.close()]));

interface Engine {
  query(sql: string): Promise<{ rows: unknown[] }>;
}

interface Shown {
  readonly shown: string;
  readonly type: string;
}

/** The most combinations of samples to try for one case. */
const MAX_COMBINATIONS = 400;
const ERROR = 'error ';

export function literals(...texts: string[]): Samples {
  return texts.map((text) => `'${text.replaceAll("'", "''")}'`);
}

/** The texts as values of a type, and NULL. */
export function typed(type: string, ...texts: (string | number)[]): Samples {
  return [...literals(...texts.map(String)), 'NULL'].map((literal) => `${literal}::${type}`);
}

/** Rows of SQL's output text, or one row with the error's code. */
async function run(engine: Engine, expression: string, from = ''): Promise<Shown[]> {
  try {
    const sql = `SELECT format('%L', ${expression}) AS shown, pg_typeof(${expression})::text AS type ${from}`;
    return (await engine.query(sql)).rows as Shown[];
  } catch (error) {
    return [{ shown: `${ERROR}${(error as { code: string }).code}`, type: '' }];
  }
}

function trimZeros(text: string): string {
  return text.replace(/(\.\d*?)0+\b/g, '$1').replace(/\.(?!\d)/g, '');
}

function canonicalJson(value: unknown): unknown {
  if (isLosslessNumber(value)) return { number: trimZeros(value.value) };
  if (typeof value !== 'object' || value === null) return value;
  if (Array.isArray(value)) return value.map(canonicalJson);
  return {
    members: Object.keys(value)
      .toSorted()
      .map((key) => [key, canonicalJson(Reflect.get(value, key))]),
  };
}

/** Sets aside trailing zeros, the last digits of doubles, and the layout of JSON. */
function canonical(shown: string, type: string): string {
  if (shown === 'NULL' || shown.startsWith(ERROR)) return shown;
  if (type.startsWith('numeric')) return trimZeros(shown);
  if (type.startsWith('double')) return shown.replace(/-?\d[\d.e+-]*/g, (digits) => Number(digits).toPrecision(12));
  if (type !== 'json') return shown;
  return JSON.stringify(canonicalJson(parse(shown.replace(/^E?'|'$/g, '').replace(/(['\\])\1/g, '$1'))));
}

function differences(label: string, ours: readonly Shown[], theirs: readonly Shown[]): string[] {
  const [got, wanted] = [ours, theirs].map((rows) =>
    rows.map(({ shown }) => canonical(shown, ours[0]?.type ?? '')).join(' | '),
  );
  return got === wanted ? [] : [`${label}: ${got}, but PostgreSQL gives ${wanted}`];
}

/** Every combination, or an even spread of them. */
function combinations(samples: readonly Samples[]): string[][] {
  const all = samples.reduce<string[][]>(
    (rows, column) => rows.flatMap((row) => column.map((each) => [...row, each])),
    [[]],
  );
  return all.length <= MAX_COMBINATIONS
    ? all
    : Array.from({ length: MAX_COMBINATIONS }, (_, i) => all[(i * 7919) % all.length]);
}

function fill(template: string, args: readonly string[]): string {
  return template.replace(/\$(\d)(?!\$)/g, (_, n: string) => args[Number(n) - 1]);
}

/** Tries each combination as constants, and then with the first argument as a column, which takes other routes. */
async function check([template, ...samples]: Case): Promise<string[]> {
  const found: string[] = [];
  const byConstants = new Map<string, { first: string; wanted: Shown }[]>();
  for (const args of combinations(samples)) {
    const expression = fill(template, args);
    const [wanted] = await run(postgres, expression);
    found.push(...differences(expression, await run(eddyline, expression), [wanted]));
    if (wanted.shown.startsWith(ERROR) || !args[0]?.includes('::')) continue;
    const overColumn = fill(template, ['x', ...args.slice(1)]);
    byConstants.set(overColumn, [...(byConstants.get(overColumn) ?? []), { first: args[0], wanted }]);
  }
  if (found.length > 0) return found;
  for (const [expression, all] of byConstants) {
    // One huge value sends a whole batch down the general route, so the first few samples are also tried alone.
    for (const rows of [all, all.slice(0, 4)]) {
      const from = `FROM (VALUES ${rows.map(({ first }, i) => `(${i}, ${first})`).join(', ')}) t (i, x) ORDER BY i`;
      found.push(
        ...differences(
          `${expression} ${from}`,
          await run(eddyline, expression, from),
          rows.map(({ wanted }) => wanted),
        ),
      );
    }
  }
  return found;
}

async function setTimeZone(name: string): Promise<void> {
  for (const engine of [eddyline, postgres]) await engine.query(`SET timezone = '${name}'`);
}

export function agreeOn(cases: readonly Case[], timeZone = 'UTC'): void {
  test.each(cases.map((each) => [each[0], each] as const))(`%s in ${timeZone}`, async (_, each) => {
    await setTimeZone(timeZone);
    expect(await check(each)).toEqual([]);
  });
}

/** For an expression over each of some FROM clauses. */
export function agreeOver(expressions: readonly string[], froms: readonly string[]): void {
  test.each(expressions)('%s', async (expression) => {
    for (const from of froms) {
      expect(differences(from, await run(eddyline, expression, from), await run(postgres, expression, from))).toEqual(
        [],
      );
    }
  });
}

export function agreeOnRows(calls: readonly string[]): void {
  test.each(calls)('%s', async (call) => {
    const from = `FROM ${call} AS t (x)`;
    expect(differences(call, await run(eddyline, 'x', from), await run(postgres, 'x', from))).toEqual([]);
  });
}

/** For where Eddyline differs on purpose: each expression with its output, or `error` and a code. */
export function gives(cases: readonly (readonly [expression: string, expected: string])[]): void {
  test.each(cases)('%s gives %s', async (expression, expected) => {
    await setTimeZone('UTC');
    const [{ shown }] = await run(eddyline, expression);
    expect(shown.replace(/^'|'$/g, '')).toBe(expected);
  });
}
