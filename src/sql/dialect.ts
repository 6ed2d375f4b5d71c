/**
 * Eddyline's few additions to the grammar, rewritten into SQL that PostgreSQL accepts. Each edit keeps the length of
 * what it replaces, so offsets survive; and each is made only where PostgreSQL would report a syntax error.
 */
import { decodeUtf8, encodeUtf8 } from '../data/utf8.ts';
import { unwrap } from './nodes.ts';
import { disguised, type Parser, type Script, type Token } from './script.ts';

export interface Rewrite {
  readonly text: string;
  /** Added to an offset in `text`, it gives the offset in the script. */
  readonly shift: number;
  /** The paths and URLs that placeholder table names stand for, by offset in the script. */
  readonly locations: ReadonlyMap<number, string>;
  /** The statement was DESCRIBE, and `text` is the query to describe. */
  readonly describe: boolean;
}

const PLACEHOLDER = encodeUtf8('"_"');
/** Stands for COPY's option FORMAT. */
export const COPY_FORMAT = 'form_t';
const SPACE = 0x20;

const QUERY_STARTS = new Set(['select', 'with', 'values', 'table', '(']);
const FROM_ENDS = new Set(['where', 'group', 'having', 'window', 'order', 'limit', 'values', 'returning']);

export function toPostgres(parser: Parser, script: Script, statement: readonly Token[]): Rewrite {
  const describe = statement.length > 1 && (statement[0].word === 'describe' || statement[0].word === 'desc');
  const tokens = describe ? statement.slice(1) : statement;
  const startsInFrom = describe && !QUERY_STARTS.has(tokens[0].word);
  const prefix = startsInFrom ? 'SELECT * FROM ' : '';
  const base = tokens[0].start;
  const bytes = script.bytes.slice(base, tokens[tokens.length - 1].end);
  const locations = new Map<number, string>();
  for (const token of additions(tokens, startsInFrom)) {
    bytes.fill(SPACE, token.start - base, token.end - base);
    if (token.kind !== 'string') continue;
    bytes.set(PLACEHOLDER, token.start - base);
    locations.set(token.start, stringValue(parser, token.text));
  }
  const format = formatBeforeJson(tokens);
  if (format !== undefined) bytes.set(encodeUtf8(COPY_FORMAT), format.start - base);
  for (const { kind, text, start } of tokens) if (kind === 'head') bytes.set(encodeUtf8(disguised(text)), start - base);
  return { text: prefix + decodeUtf8(bytes), shift: base - prefix.length, locations, describe };
}

/** Finds the strings that stand where a table should, and the commas that end a select list. */
function additions(tokens: readonly Token[], startsInFrom: boolean): Token[] {
  const found: Token[] = [];
  /** The clause being read at each depth. A FROM outside a select list is part of EXTRACT, TRIM or the like. */
  const clauses: ('select' | 'from' | 'other')[] = [startsInFrom ? 'from' : 'other'];
  let expectsTable = startsInFrom;
  let word = '';
  tokens.forEach((token, i) => {
    const { depth } = token;
    const previous = word;
    word = previous === 'as' && clauses[depth] === 'select' ? '' : token.word;
    if (expectsTable && isLocation(token, tokens[i + 1])) found.push(token);
    if (word === '(' || word === '[') {
      clauses[depth + 1] = expectsTable ? 'from' : 'other';
      return;
    }
    expectsTable = (clauses[depth] === 'from' && (word === ',' || word === 'join')) || (i === 0 && word === 'copy');
    if (word === 'select') clauses[depth] = 'select';
    else if (FROM_ENDS.has(word) && clauses[depth] === 'from') clauses[depth] = 'other';
    else if (word === 'from' && clauses[depth] === 'select' && previous !== 'distinct') {
      clauses[depth] = 'from';
      expectsTable = true;
      if (previous === ',' && tokens[i - 2].word !== 'select') found.push(tokens[i - 1]);
    }
  });
  return found;
}

/** The scanner takes these two words for the start of an SQL/JSON clause, even among COPY's options. */
function formatBeforeJson(tokens: readonly Token[]): Token | undefined {
  const to = tokens[0].word === 'copy' ? tokens.findIndex(({ word, depth }) => word === 'to' && depth === 0) : -1;
  return tokens.find(({ word }, i) => to > 0 && i > to && word === 'format' && tokens[i + 1]?.word === 'json');
}

/** A dot or a parenthesis would turn the placeholder into the name of a schema or a function. */
function isLocation(token: Token, next: Token | undefined): boolean {
  return token.kind === 'string' && token.text !== "''" && next?.text !== '.' && next?.text !== '(';
}

/** Escapes, dollar quotes and continuation lines are left to the parser. */
function stringValue(parser: Parser, literal: string): string {
  if (/^'[^']*'$/.test(literal)) return literal.slice(1, -1);
  const select = unwrap(parser.parseSync(`SELECT ${literal}`).stmts?.[0].stmt, 'SelectStmt');
  return unwrap(unwrap(select.targetList?.[0], 'ResTarget').val, 'A_Const').sval?.sval ?? '';
}
