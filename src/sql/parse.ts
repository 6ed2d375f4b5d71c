/** SQL text to syntax trees, through PostgreSQL's own grammar. */
import { EddylineError, SqlState } from '../data/errors.ts';
import type { Statement } from './ast.ts';
import { Context } from './context.ts';
import { toPostgres } from './dialect.ts';
import { convertExpression } from './expression.ts';
import { parseIndexOnFile, type ParseOne } from './file-index.ts';
import { convertQuery } from './query.ts';
import { Script, type Parser, type Token } from './script.ts';
import { convertStatement } from './statement.ts';
import { grammarError, isUnterminated, scannerError } from './syntax-error.ts';

/** In UTF-16 units. The parser needs some hundred times the text's size, and has a gigabyte. */
const MAX_SQL_LENGTH = 4 << 20;

let loading: Promise<Parser> | undefined;

/** Loading takes tens of milliseconds, so a caller with other work to do starts it early. */
export function loadParser(): Promise<Parser> {
  return (loading ??= import('libpg-query').then(async (parser) => {
    await parser.loadModule();
    return parser;
  }));
}

/** Parses every statement before any can run. Text that holds only comments and semicolons gives none. */
export async function parse(sql: string): Promise<Statement[]> {
  const parser = await loadParser();
  const script = scan(parser, sql);
  const one: ParseOne = (tokens, rewrite) => parseStatement(parser, script, tokens, rewrite);
  return script.statements.map((tokens) => parseIndexOnFile(script, tokens, one) ?? one(tokens));
}

/** Whether a prompt should stop asking for more: the text is empty, ends in a semicolon, or is past mending. */
export async function isComplete(sql: string): Promise<boolean> {
  const parser = await loadParser();
  try {
    return scan(parser, sql).terminated;
  } catch (error) {
    return !isUnterminated(error);
  }
}

function scan(parser: Parser, sql: string): Script {
  if (sql.length > MAX_SQL_LENGTH) {
    throw new EddylineError(SqlState.limitExceeded, `the SQL text is longer than ${MAX_SQL_LENGTH} characters`, {
      hint: 'Put the data in a file, and read it with FROM.',
    });
  }
  if (sql.includes('\0')) {
    throw new EddylineError(SqlState.syntaxError, 'the SQL text holds a NUL character', {
      position: sql.indexOf('\0') + 1,
    });
  }
  try {
    return new Script(sql, sql === '' ? [] : parser.scanSync(sql).tokens);
  } catch (error) {
    throw parser.hasSqlDetails(error) ? scannerError(error, sql) : error;
  }
}

function parseStatement(
  parser: Parser,
  script: Script,
  tokens: readonly Token[],
  rewrite = toPostgres(parser, script, tokens),
): Statement {
  try {
    const node = parser.parseSync(rewrite.text).stmts?.[0].stmt;
    const context = new Context(script, tokens, rewrite, { expression: convertExpression, query: convertQuery });
    return rewrite.describe ? { kind: 'describe', query: context.query(node) } : convertStatement(context, node);
  } catch (error) {
    throw parser.hasSqlDetails(error) ? grammarError(error, script, tokens, rewrite) : error;
  }
}
