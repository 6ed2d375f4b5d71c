/** Runs each line of the scripts in postgres/ here and in PostgreSQL. Names, rows and error codes must agree. */
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { PGlite } from '@electric-sql/pglite';
import { afterAll, expect, test } from 'vitest';
import { openSession } from '../../src/node/session.ts';
import { answerOf } from './answer.ts';

const FOLDER = join(import.meta.dirname, 'postgres');
const SETUP = 'setup.sql';
const MAX_BUILT_IN_TYPE = 4000;
/** Leaves every value in its text form. */
const parsers = Object.fromEntries(Array.from({ length: MAX_BUILT_IN_TYPE }, (_, id) => [id, String]));

const scripts = readdirSync(FOLDER).filter((name) => name !== SETUP);
const postgres = await PGlite.create();
afterAll(() => postgres.close());

type Answer = readonly [names: readonly string[], rows: readonly (readonly (string | null)[])[]];

function statementsOf(name: string): string[] {
  return readFileSync(join(FOLDER, name), 'utf8').match(/^[^-\n].*/gm) ?? [];
}

/** Sets aside the layout of JSON, trailing zeros, the last digits of doubles, and how booleans are spelt. */
function canonical(value: string | null): string {
  return (value ?? 'NULL')
    .replace(/^(t)rue$|^(f)alse$/, '$1$2')
    .replace(/\s+/g, '')
    .replace(/-?\d+\.\d+(e[+-]?\d+)?/g, (digits) => String(Number(Number(digits).toPrecision(11))));
}

async function outcomeOf(sql: string, run: () => Promise<Answer>): Promise<string[]> {
  try {
    const [names, rows] = await run();
    const lines = rows.map((row) => row.map(canonical).join(' | '));
    const header = names.map((name) => name.toLowerCase().replace(/_\d+$/, '')).join(' | ');
    return [header, ...(/order by[^()]*$/i.test(sql) ? lines : lines.toSorted())];
  } catch (error) {
    return [`error ${(error as { code: string }).code}`];
  }
}

test('there are scripts', () => expect(scripts).not.toEqual([]));

test.each(scripts)('%s', async (name) => {
  const session = openSession({ threads: 1, settings: { integer_division: true } });
  await postgres.exec("DROP SCHEMA public CASCADE; CREATE SCHEMA public; SET timezone = 'UTC'");
  for (const sql of [SETUP, name].flatMap(statementsOf)) {
    const ours = await outcomeOf(sql, async () => {
      const { columns, rows } = await answerOf(session, sql);
      return [columns.map((column) => column.name), rows];
    });
    const theirs = await outcomeOf(sql, async () => {
      const { fields, rows } = await postgres.query<(string | null)[]>(sql, [], { rowMode: 'array', parsers });
      return [fields.map((field) => field.name), rows];
    });
    expect.soft(ours, sql).toEqual(theirs);
  }
  await session.close();
});
