/**
 * Runs each script in this folder on a fresh connection. A statement ends with a semicolon at the end of a line, and
 * is followed by its result, in lines that start with `--|`. A comment `-- with [1, "a"]` gives its parameters.
 *
 * To record the results anew, run with UPDATE_GOLDEN=1, and review the difference.
 */
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { Session } from '../../src/api/session.ts';
import type { EddylineError } from '../../src/data/errors.ts';
import { testHost } from '../rig/host.ts';
import { answerOf } from './answer.ts';

const RECORDED = /^--\|.*\n/gm;
const STATEMENT = /^((?:--.*\n|\n)*)([^]*?;)\n/gm;
/** Small, so that a few lines into a file is late. */
const SIZES = { sampleBytes: 512, batchBytes: 512 };

const read = (...path: string[]): string => readFileSync(join(import.meta.dirname, ...path), 'utf8');
const scripts = readdirSync(import.meta.dirname).filter((name) => name.endsWith('.sql'));
const files = Object.fromEntries(
  readdirSync(join(import.meta.dirname, 'data')).map((name) => [name, read('data', name)]),
);

async function resultOf(session: Session, sql: string, params: unknown[]): Promise<string[]> {
  try {
    const { columns, rows } = await answerOf(session, sql, params);
    const lines = rows.map((row) => row.map((value) => value ?? 'NULL').join(' | '));
    if (columns.length === 0 || /^explain/i.test(sql)) return lines;
    return [columns.map(({ name, type }) => `${name}: ${type}`).join(' | '), ...lines];
  } catch (error) {
    const { code, message, position, hint } = error as EddylineError;
    const place = position === undefined ? [] : [`at ${position}: ${/.{0,24}/.exec(sql.slice(position - 1))![0]}`];
    return [`error ${code}: ${message}`, ...place, ...(hint === undefined ? [] : [`hint: ${hint}`])];
  }
}

async function record(script: string): Promise<string> {
  const session = new Session(testHost({ files }), { threads: 1 }, SIZES);
  let recorded = '';
  for (const [text, comments, sql] of script.replace(RECORDED, '').matchAll(STATEMENT)) {
    const params = JSON.parse(/^-- with (\[.*)/m.exec(comments)?.[1] ?? '[]') as unknown[];
    recorded += text + (await resultOf(session, sql, params)).map((line) => `${`--| ${line}`.trimEnd()}\n`).join('');
  }
  await session.close();
  return recorded;
}

test('there are scripts', () => expect(scripts).not.toEqual([]));

test.each(scripts)('%s', async (name) => {
  const recorded = await record(read(name));
  if (process.env.UPDATE_GOLDEN) writeFileSync(join(import.meta.dirname, name), recorded);
  expect(recorded).toContain('--|');
  expect(recorded).toBe(read(name));
});
