/** The command line. */
import { parseArgs } from 'node:util';
import { didYouMean } from '../data/suggest.ts';
import { UsageError } from './exit.ts';

export const HELP = `Eddyline: SQL over files, URLs and other slow data, with answers that refine as it arrives.

Usage:
  eddyline [options] "SELECT ..."   run the statements, and print the last one's result
  eddyline [options] -f query.sql   the same from a file
  eddyline [options]                the same from a pipe; on a terminal, a prompt

Options:
  -f, --file FILE       read the statements from FILE
      --catalog FILE    define tables and APIs (default: ./eddyline.yaml, if any)
      --format FORMAT   table, csv, json, ndjson or snapshots
                        (default: table on a terminal, csv in a pipe)
      --param VALUE     bind $1; give it again for $2, and so on
      --set NAME=VALUE  change a setting, as SET does; may be repeated
      --threads N       use at most N threads
      --memory SIZE     limit working memory, as in 512MB or 4GB
      --temp-dir DIR    keep temporary files in DIR
      --cache-dir DIR   keep the indexes of files in DIR
      --timeout TIME    fail if no final answer comes within TIME, as in 30s
      --allow-incomplete
                        if a source fails, answer from the others and say so
  -h, --help            show this help
  -v, --version         show the version

Examples:
  eddyline "SELECT origin, count(*) FROM 'flights.csv' GROUP BY 1"
  eddyline "DESCRIBE 'https://example.com/orders.json'"
  cat log.ndjson | eddyline --param 500 "SELECT * FROM 'stdin' WHERE ms > \\$1"

Exit status: 0 final answer, 1 failed, 2 wrong usage, 3 incomplete, 130 interrupted.
`;

const FORMATS = ['table', 'csv', 'json', 'ndjson', 'snapshots'] as const;

const FLAGS = {
  file: { type: 'string', short: 'f' },
  catalog: { type: 'string' },
  format: { type: 'string' },
  param: { type: 'string' },
  set: { type: 'string' },
  threads: { type: 'string' },
  memory: { type: 'string' },
  'temp-dir': { type: 'string' },
  'cache-dir': { type: 'string' },
  timeout: { type: 'string' },
  'allow-incomplete': { type: 'boolean' },
  help: { type: 'boolean', short: 'h' },
  version: { type: 'boolean', short: 'v' },
} as const;

type Flag = keyof typeof FLAGS;

export interface Options {
  /** Print this and run nothing. */
  readonly about?: 'help' | 'version';
  readonly sql?: string;
  readonly file?: string;
  readonly format: (typeof FORMATS)[number];
  readonly params: readonly string[];
  readonly timeout?: string;
  readonly allowIncomplete: boolean;
  readonly catalog?: string;
  readonly session: {
    readonly threads?: number;
    readonly memory?: string;
    readonly tempDir?: string;
    readonly cacheDir?: string;
    readonly settings: Record<string, string>;
  };
}

export function parseOptions(args: readonly string[], onTerminal: boolean): Options {
  const { flags, statements } = split(args);
  const last = (flag: Flag): string | undefined => flags.get(flag)?.at(-1);
  if (statements.length + (flags.get('file')?.length ?? 0) > 1) {
    throw new UsageError('expected the SQL as one argument or one file', 'Put quotes around it: eddyline "SELECT ..."');
  }
  return {
    about: (['help', 'version'] as const).find((flag) => flags.has(flag)),
    sql: statements.at(0),
    file: last('file'),
    format: formatNamed(last('format') ?? (onTerminal ? 'table' : 'csv')),
    params: flags.get('param') ?? [],
    timeout: last('timeout'),
    allowIncomplete: flags.has('allow-incomplete'),
    catalog: last('catalog'),
    session: {
      threads: threadCount(last('threads')),
      memory: last('memory'),
      tempDir: last('temp-dir'),
      cacheDir: last('cache-dir'),
      settings: Object.fromEntries((flags.get('set') ?? []).map(setting)),
    },
  };
}

/** Node's strict mode would refuse `--param -5`, and SQL that starts with a comment. */
function split(args: readonly string[]): { flags: Map<Flag, string[]>; statements: string[] } {
  const flags = new Map<Flag, string[]>();
  const statements: string[] = [];
  for (const token of parseArgs({ args: [...args], options: FLAGS, strict: false, tokens: true }).tokens) {
    if (token.kind === 'option-terminator') continue;
    if (token.kind === 'option' && isFlag(token.name)) {
      const takesValue = FLAGS[token.name].type === 'string';
      if (takesValue !== (token.value !== undefined)) {
        throw new UsageError(`${token.rawName} ${takesValue ? 'needs a' : 'takes no'} value`);
      }
      flags.set(token.name, [...(flags.get(token.name) ?? []), token.value ?? '']);
    } else if (token.kind === 'positional' || /^--.*\n/.test(args[token.index])) {
      statements.push(args[token.index]);
    } else {
      const known = Object.keys(FLAGS).map((flag) => `--${flag}`);
      throw new UsageError(`unknown option ${token.rawName}`, didYouMean(token.rawName, known));
    }
  }
  return { flags, statements };
}

function isFlag(name: string): name is Flag {
  return Object.hasOwn(FLAGS, name);
}

function formatNamed(name: string): Options['format'] {
  const format = FORMATS.find((known) => known === name);
  if (format === undefined) throw new UsageError(`unknown format "${name}"`, `The formats are ${FORMATS.join(', ')}.`);
  return format;
}

function threadCount(text: string | undefined): number | undefined {
  if (text === undefined) return undefined;
  if (!/^[1-9]\d*$/.test(text)) throw new UsageError(`--threads needs a whole number above zero, not "${text}"`);
  return Number(text);
}

function setting(text: string): [name: string, value: string] {
  const equals = text.indexOf('=');
  if (equals < 1) throw new UsageError(`--set needs NAME=VALUE, not "${text}"`);
  return [text.slice(0, equals), text.slice(equals + 1)];
}
