/** Runs a script in the format of SQLite's sqllogictest, as the engine "postgresql". */
import { createHash } from 'node:crypto';
import { connect, type Database, type EddylineError } from '../../src/node/index.ts';

const ENGINE = 'postgresql';

interface ScriptRecord {
  /** The words of its first line, such as `query II rowsort`. */
  readonly command: readonly string[];
  readonly sql: string;
  readonly expected: readonly string[];
}

export interface Outcome {
  readonly sql: string;
  readonly isQuery: boolean;
  readonly ms: number;
  readonly fault: string | undefined;
}

function* recordsOf(script: string): Generator<ScriptRecord> {
  for (const block of script.replaceAll('\r', '').split(/\n\n+/)) {
    const lines = block.split('\n').filter((line) => line !== '' && !line.startsWith('#'));
    const start = lines.findIndex((line) => !/^(skipif|onlyif) /.test(line));
    const conditions = lines.slice(0, start).map((line) => line.split(' '));
    if (start < 0 || conditions.some(([kind, engine]) => (kind === 'skipif') === (engine === ENGINE))) continue;
    const command = lines[start].split(' ');
    if (command[0] === 'halt') return;
    if (command[0] === 'hash-threshold') continue;
    const end = lines.includes('----') ? lines.indexOf('----') : lines.length;
    yield { command, sql: lines.slice(start + 1, end).join('\n'), expected: lines.slice(end + 1) };
  }
}

/** A value as the script's type letter asks: I for integer, R for real, T for text. */
function spell(value: unknown, letter: string): string {
  if (value === null) return 'NULL';
  if (letter === 'I') return String(typeof value === 'bigint' ? value : Math.trunc(Number(value)) || 0);
  if (letter === 'R') return Number(value).toFixed(3);
  return `${value as string}`.replace(/[^ -~]/g, '@') || '(empty)';
}

function compareRows(a: readonly string[], b: readonly string[]): number {
  const i = a.findIndex((value, at) => value !== b[at]);
  return i < 0 ? 0 : a[i] < b[i] ? -1 : 1;
}

async function faultOf({ command, sql, expected }: ScriptRecord, db: Database): Promise<string | undefined> {
  const [kind, letters, order] = command;
  const mustFail = kind === 'statement' && command[1] === 'error';
  try {
    const result = await db.query(sql);
    if (kind === 'statement') return mustFail ? 'it did not fail' : undefined;
    const rows = result.rows.map((row) => result.columns.map(({ name }, i) => spell(row[name], letters[i])));
    const values = (order === 'rowsort' ? rows.toSorted(compareRows) : rows).flat();
    if (order === 'valuesort') values.sort();
    const got = expected[0]?.includes(' values hashing to ') ? hashed(values) : values.join(' ');
    return got === expected.join(' ') ? undefined : `expected ${expected.join(' ')}, got ${got}`;
  } catch (error) {
    const { code, message } = error as EddylineError;
    return mustFail ? undefined : `${code} ${message}`;
  }
}

function hashed(values: readonly string[]): string {
  const lines = values.map((value) => `${value}\n`).join('');
  return `${values.length} values hashing to ${createHash('md5').update(lines).digest('hex')}`;
}

export async function runScript(script: string): Promise<Outcome[]> {
  const db = await connect({ threads: 1, settings: { integer_division: true } });
  const outcomes: Outcome[] = [];
  for (const record of recordsOf(script)) {
    const start = performance.now();
    const fault = await faultOf(record, db);
    outcomes.push({ sql: record.sql, isQuery: record.command[0] === 'query', ms: performance.now() - start, fault });
  }
  await db.close();
  return outcomes;
}
