/** The parser library's errors as ours, with a hint where the slip is a common one. */
import type { SqlError } from 'libpg-query';
import { EddylineError, SqlState } from '../data/errors.ts';
import { encodeUtf8 } from '../data/utf8.ts';
import type { Rewrite } from './dialect.ts';
import { tooDeep } from './limits.ts';
import { firstFrom, type Script, type Token } from './script.ts';

const NEAR = / at or near ".*"$/s;
/** The longest token that a message quotes. */
const MAX_QUOTED = 60;

/** Each pattern is tried on the words around the error, where ^ marks the token at fault. */
const HINTS: readonly (readonly [RegExp, string])[] = [
  [/`/, 'Quote names with double quotes, as in "my column", not with backticks.'],
  [/(group|order) by (all \^|\^all)/, 'There is no BY ALL. List the columns, or their numbers, as in BY 1, 2.'],
  [/qualify \^|\^qualify/, 'There is no QUALIFY. Compute the window function in a subquery, and filter it with WHERE.'],
  [/\* \^?(exclude|replace|rename)\b|\* except \( \^/, 'A * cannot leave out or change columns. List those you want.'],
  [/select top \^\d/, 'There is no TOP. End the query with LIMIT.'],
  [/\^?(ignore|respect) \^?nulls/, 'IGNORE NULLS and RESPECT NULLS are not supported.'],
  [/try_cast \( .*\^as/, 'There is no TRY_CAST. Test the value with CASE, then CAST it.'],
  [/\b(un)?pivot \^|\^(un)?pivot\b/, 'There is no PIVOT. Use aggregates with FILTER (WHERE ...), or UNION ALL.'],
  [/^\^from\b/, 'A query starts with SELECT, as in SELECT * FROM ...'],
  [/\b(from|join) (\S+ \^[/:-]|\^[/.~])/, "Put a path or URL in single quotes, as in FROM 'data/sales.csv'."],
  [/\bas \^'/, 'Quote an alias with double quotes. Single quotes make a string.'],
  [/\b(into|update|table|delete from) \^'/, 'Only a table made by CREATE TABLE can be named here, not a file.'],
  [/(select|,|\(|=) \^\[/, 'Write an array as ARRAY[1, 2, 3].'],
  [/\binterval \^\d/, "Quote the amount, as in INTERVAL '3 days'."],
  [/\^\?|\? \^/, 'Parameters are written $1, $2 and so on.'],
  [/, \^(\)|(where|group|having|order|limit)\b(?! (,|from\b))|$)/, 'Remove the comma before this.'],
];

/** Words after which a name may come. */
const BEFORE_NAME = new Set(['select', 'from', 'join', 'where', 'by', 'on', 'and', 'or', 'as', 'table', ',', '(', '=']);

export function scannerError(error: SqlError, sql: string): EddylineError {
  // The token of an unclosed string is the rest of the text, which may hold a secret.
  const message = error.message.replace(NEAR, '');
  return new EddylineError(SqlState.syntaxError, message, { position: textBefore(error, sql).length + 1 });
}

/** Whether the text ended inside a string, a quoted name or a comment. */
export function isUnterminated(error: unknown): boolean {
  return error instanceof EddylineError && error.message.startsWith('unterminated');
}

export function grammarError(
  error: SqlError,
  script: Script,
  tokens: readonly Token[],
  rewrite: Rewrite,
): EddylineError {
  if (/^(stack depth limit exceeded|memory exhausted)/.test(error.message)) return tooDeep();
  const offset = Math.max(encodeUtf8(textBefore(error, rewrite.text)).length + rewrite.shift, tokens[0].start);
  const index = firstFrom(tokens, offset);
  const message = error.message.replace(NEAR, () => near(tokens[index]));
  return new EddylineError(SqlState.syntaxError, message, {
    position: script.position(offset),
    hint: message.startsWith('syntax error') ? (slipHint(tokens, index) ?? reservedWordHint(tokens, index)) : undefined,
  });
}

/** The library counts an error's place in code points. */
function textBefore(error: SqlError, text: string): string {
  let end = 0;
  for (let count = error.sqlDetails?.cursorPosition ?? 0; count > 0; count--) {
    end += (text.codePointAt(end) ?? 0) > 0xffff ? 2 : 1;
  }
  return text.slice(0, end);
}

/** A URL is never quoted, since it may hold a secret. */
function near(token: Token | undefined): string {
  return token === undefined || token.text.length > MAX_QUOTED || token.text.includes('://')
    ? ''
    : ` at or near "${token.text}"`;
}

function slipHint(tokens: readonly Token[], index: number): string | undefined {
  const words = (start: number, end: number): string[] =>
    tokens.slice(Math.max(start, 0), end).map(({ kind, word }) => (kind === 'string' ? "'" : word));
  const around = [...words(index - 4, index), `^${words(index, index + 2).join(' ')}`].join(' ');
  return HINTS.find(([pattern]) => pattern.test(around))?.[1];
}

/** The parser stops at a reserved word, or just after one that could have begun a construct. */
function reservedWordHint(tokens: readonly Token[], index: number): string | undefined {
  const token = [index, index - 1]
    .filter((i) => tokens[i]?.kind === 'reserved' && BEFORE_NAME.has(tokens[i - 1]?.word))
    .map((i) => tokens[i])
    .at(0);
  if (token !== undefined) {
    return `${token.text.toUpperCase()} is a reserved word. To use it as a name, write "${token.text}".`;
  }
  const alias = tokens[index];
  const endsItem = tokens[index + 1]?.word === ',' || tokens[index + 1]?.word === 'from';
  return alias?.kind === 'keyword' && endsItem
    ? `To use ${alias.text} as an alias, write AS ${alias.text}.`
    : undefined;
}
