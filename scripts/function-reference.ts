/** Writes docs/functions.md from the definitions, running each example for its result. */
import { writeFile } from 'node:fs/promises';
import { fileURLToPath } from 'node:url';
import type { AggregateFunction, ScalarFunction, Signature, TableFunction } from '../src/expr/definition.ts';
import { FUNCTION_GROUPS } from '../src/expr/functions/index.ts';
import { WINDOW_FUNCTIONS } from '../src/expr/window-functions.ts';
import { connect } from '../src/node/index.ts';

export const REFERENCE_PATH = fileURLToPath(new URL('../docs/functions.md', import.meta.url));

type Definition = ScalarFunction | AggregateFunction | TableFunction | Signature;
type Database = Awaited<ReturnType<typeof connect>>;

const SAMPLE = '(VALUES (1, 10), (2, 20), (2, 30), (7, 40)) AS sample (x, y)';

const INTRODUCTION = `# Functions and operators

These follow PostgreSQL, except as listed under [Differences and limits](#differences-and-limits). Most give NULL
for a NULL argument, and most aggregates skip rows that have one.

In a signature, \`T\` is any one type, \`[ ]\` marks what may be left out, and \`...\` repeats the last parameter zero or
more times. \`bigint\` converts to \`numeric\` and then \`double precision\`, \`date\` to \`timestamp\` and then
\`timestamptz\`, and \`time\` to \`interval\`. Examples of aggregates read \`${SAMPLE}\`.

To regenerate this page, run \`npx tsx scripts/function-reference.ts\`.`;

const DIFFERENCES = `## Differences and limits

| Topic | Eddyline |
|---|---|
| Result types | \`/\`, \`avg\`, powers, roots, logarithms and statistics give \`double precision\`. \`round(x, n)\` takes it and gives \`numeric\`. |
| \`numeric\` | It has no NaN or infinity. It shows trailing zeros only where the SQL fixes a scale. |
| Regular expressions | JavaScript's engine runs them. It takes the first alternative that matches, where PostgreSQL takes the longest, and nested repeats such as \`(a+)+$\` can take exponential time. Collating elements and the flags \`b\` and \`e\` are refused. |
| Dates | They run from 4714 BC to 294276 AD, with no infinity. \`5/6/2024\` is May 6. Write \`now()\` or \`current_date\` for \`'now'\` or \`'today'\`. |
| Intervals | The hours, minutes and seconds together hold at most 285 years. |
| Time zones | Rules come from the JavaScript runtime. As in PostgreSQL, the zone \`UTC+3\` is three hours behind UTC. |
| Templates | Names are English and the locale is C. \`FX\` is ignored. \`TZ\` shows an offset where English has no abbreviation. |
| JSON | \`json\` and \`jsonb\` are one type, which keeps its source's spelling and compares by value. There is no SQL/JSON path language. Functions that walk a whole value go 1,000 levels deep. |
| Arrays | They have one dimension and start at 1. |
| Size | A function that lengthens a text or an array stops at 100,000,000 characters or elements. |`;

function code(text: string): string {
  return text
    .split('\n')
    .map((line) => `\`${line}\``)
    .join('<br>');
}

function startsWith(longer: Definition, shorter: Definition): boolean {
  return resultOf(longer) === resultOf(shorter) && shorter.args.every((arg, i) => arg === longer.args[i]);
}

function resultOf(definition: Definition): string {
  if (!('columns' in definition)) return definition.returns;
  const { columns } = definition;
  return `rows of ${columns.map(({ name, type }) => (columns.length > 1 ? `${name} ${type}` : type)).join(', ')}`;
}

/** Overloads that only leave out the last parameters of another are shown as part of it. */
function signaturesOf(overloads: readonly Definition[]): string[] {
  const withLength = (definition: Definition, length: number): Definition | undefined =>
    overloads.find(
      (other) =>
        other.args.length === length &&
        (length > definition.args.length ? startsWith(other, definition) : startsWith(definition, other)),
    );
  return overloads.flatMap((definition) => {
    const { name, args, variadic } = definition;
    const result = resultOf(definition);
    if (!/^[a-z]/.test(name)) return `${args.length === 1 ? `${name} ${args[0]}` : args.join(` ${name} `)} → ${result}`;
    if ('withinGroup' in definition)
      return `${name}(${args.slice(0, -1).join()}) WITHIN GROUP (ORDER BY ${args.at(-1)}) → ${result}`;
    if (withLength(definition, args.length + 1) !== undefined) return [];
    let required = args.length;
    while (withLength(definition, required - 1) !== undefined) required--;
    const parameters = args.map((arg, i) => (i < required ? arg : `[${arg}]`));
    return `${name}(${parameters.join(', ')}${variadic ? '...' : ''}) → ${result}`;
  });
}

function shown(expression: string): string {
  const value = `(${expression})`;
  return `CASE WHEN ${value} IS NULL THEN 'NULL' WHEN pg_typeof(${value}) = 'json' THEN concat(${value}) ELSE ${value}::text END`;
}

async function runExample(db: Database, definition: Definition, example: string): Promise<string> {
  let sql = `SELECT ${shown(example)} AS result${'start' in definition ? ` FROM ${SAMPLE}` : ''}`;
  if ('columns' in definition) {
    const names = definition.columns.map((_, i) => `c${i}`);
    sql = `SELECT concat_ws(', ', ${names.map(shown).join()}) AS result FROM ${example} AS t (${names.join()})`;
  }
  const { rows } = await db.query(sql);
  return rows.map((row) => String(row.result)).join('\n');
}

async function entry(db: Database, overloads: readonly Definition[]): Promise<string> {
  const documented = overloads.filter(
    (each, i) => each.doc !== undefined && overloads.findIndex(({ doc }) => doc === each.doc) === i,
  );
  const aliases = [...new Set(overloads.flatMap((each) => each.aliases ?? []))];
  const description = [
    ...documented.map(({ doc }) => doc),
    aliases.length > 0 ? `Also ${aliases.map(code).join(', ')}.` : '',
  ];
  const examples: string[] = [];
  for (const definition of documented) {
    const { example } = definition;
    if (example !== undefined) examples.push(`${code(example)} → ${code(await runExample(db, definition, example))}`);
  }
  const cells = [code(signaturesOf(overloads).join('\n')), description.join(' ').trim(), examples.join('<br>')];
  return `| ${cells.map((cell) => cell.replaceAll('|', '\\|')).join(' | ')} |`;
}

async function section(db: Database, title: string, definitions: readonly Definition[]): Promise<string> {
  const lines = [`## ${title}`, '', '| Signature | Meaning | Example |', '|---|---|---|'];
  for (const name of new Set(definitions.filter(({ doc }) => doc !== undefined).map((each) => each.name))) {
    lines.push(
      await entry(
        db,
        definitions.filter((each) => each.name === name),
      ),
    );
  }
  return lines.join('\n');
}

export async function functionReference(): Promise<string> {
  const db = await connect();
  const parts = [INTRODUCTION];
  for (const { title, scalars = [], aggregates = [], tables = [] } of FUNCTION_GROUPS) {
    parts.push(await section(db, title, [...scalars, ...aggregates, ...tables]));
  }
  parts.push(await section(db, 'Window functions', WINDOW_FUNCTIONS), DIFFERENCES);
  await db.close();
  return `${parts.join('\n\n')}\n`;
}

if (process.argv[1] === fileURLToPath(import.meta.url)) await writeFile(REFERENCE_PATH, await functionReference());
