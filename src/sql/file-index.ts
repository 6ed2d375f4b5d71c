/**
 * `CREATE INDEX ON` a path, a URL or a call of a reader, and `DROP INDEX ON`. The grammar has only a name there, so
 * the table is parsed apart, as it would be after DESCRIBE, and the rest as an ordinary CREATE INDEX.
 */
import { decodeUtf8, encodeUtf8 } from '../data/utf8.ts';
import type { Statement } from './ast.ts';
import type { Rewrite } from './dialect.ts';
import type { Script, Token } from './script.ts';

/** Without a rewrite, it makes the usual one. */
export type ParseOne = (tokens: readonly Token[], rewrite?: Rewrite) => Statement;

/** ON is within this many tokens of the start. */
const LEADING_TOKENS = 8;

/** Undefined for any other statement. */
export function parseIndexOnFile(script: Script, tokens: readonly Token[], parse: ParseOne): Statement | undefined {
  const words = tokens.slice(0, LEADING_TOKENS).map(({ word }) => word);
  const on = words.indexOf('on');
  const drops = /^drop index (if exists )?on /.test(words.join(' '));
  if (on < 0 || !(drops || /^create (unique )?index /.test(words.join(' ')))) return undefined;
  const isCall = tokens.at(on + 1)?.word.startsWith('read_') && /['$]/.test(tokens.at(on + 3)?.text.slice(0, 2) ?? '');
  const last = isCall ? tokens.findIndex(({ word, depth }) => word === ')' && depth === 0) : on + 1;
  const table = tokens.slice(on + 1, last + 1);
  if (table.length === 0 || !(drops || isCall || table[0].kind === 'string')) return undefined;

  const { query } = parse([{ ...tokens[0], word: 'describe' }, ...table]) as Statement & { kind: 'describe' };
  // PostgreSQL wants a name there, but an index on a file is known by its columns.
  const unnamed = words.slice(0, on).join(' ') === 'create index if not exists';
  const rest = (): Statement & { kind: 'createIndex' } => {
    const [prefix, base] = drops || unnamed ? ['CREATE INDEX ', tokens[on].start] : ['', tokens[0].start];
    const bytes = script.bytes.slice(base, tokens[tokens.length - 1].end);
    bytes.set(encodeUtf8('_'.padEnd(tokens[last].end - table[0].start)), table[0].start - base);
    const rewrite = {
      text: prefix + decodeUtf8(bytes),
      shift: base - prefix.length,
      locations: new Map(),
      describe: false,
    };
    return parse(tokens, rewrite) as Statement & { kind: 'createIndex' };
  };
  if (!drops) return { ...rest(), file: query, ...(unnamed && { ifNotExists: true }) };
  return {
    kind: 'dropIndexOn',
    query,
    columns: last + 1 < tokens.length ? rest().columns : [],
    ifExists: words[2] === 'if',
  };
}
