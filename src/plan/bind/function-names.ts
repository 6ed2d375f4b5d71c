/** Which functions exist, and what to tell a user who calls another. */
import { EddylineError, SqlState, unsupported } from '../../data/errors.ts';
import { didYouMean } from '../../data/suggest.ts';
import type { Type } from '../../data/types.ts';
import { AGGREGATES, GENERATORS, SCALARS, WINDOWS, type Environment } from '../../expr/registry.ts';
import type { Call } from '../../sql/ast.ts';

/** The functions that read the clock. All give the time at which the statement began. */
export const CLOCKS: ReadonlyMap<string, Type> = new Map([
  ['now', 'timestamptz'],
  ['current_timestamp', 'timestamptz'],
  ['transaction_timestamp', 'timestamptz'],
  ['statement_timestamp', 'timestamptz'],
  ['localtimestamp', 'timestamp'],
  ['current_date', 'date'],
  ['localtime', 'time'],
]);

/** The types whose names cast when they are called, as in `date(x)`. */
export const CAST_FUNCTIONS: ReadonlySet<string> = new Set(
  'bool int2 int4 int8 float4 float8 text date timestamptz'.split(' '),
);

const BUILT_IN: ReadonlySet<string> = new Set([
  ...[SCALARS, AGGREGATES, WINDOWS, GENERATORS].flatMap((overloads) => [...overloads.names()]),
  ...CLOCKS.keys(),
  ...CAST_FUNCTIONS,
  'coalesce',
  'nullif',
  'grouping',
]);

/** PostgreSQL's other functions, as far as queries are likely to call them. */
const ABSENT =
  /^(pg_\w+|current_\w+|session_user|version|clock_timestamp|timeofday|isfinite|setseed|(next|curr|set)val|(en|de)code|convert(_to|_from)?|sha\d+|jsonb?_(path_\w+|(to|populate)_record(set)?|object)|\w*to_ts\w+|ts_\w+|\w+range|xml\w+|xpath|array_(dims|ndims|fill|sample|shuffle)|scale)$/;

/** Other dialects' functions, by what does their job here. */
const EQUIVALENTS: readonly (readonly [RegExp, string])[] = [
  [/^(ifnull|isnull|nvl)$/, 'coalesce(a, b)'],
  [/^(i?if|iff)$/, 'CASE WHEN a THEN b ELSE c END'],
  [/^(year|quarter|month|week|day|hour|minute|dayofweek|datepart)$/, 'extract(year FROM x), with the field you want'],
  [/^(date_?diff|timestampdiff)$/, 'subtraction, or age(a, b)'],
  [/^(date_?add|date_sub)$/, "x + INTERVAL '1 day'"],
  [/^(strftime|date_format|format_date)$/, "to_char(x, 'YYYY-MM-DD')"],
  [/^(strptime|str_to_date|parse_date)$/, "to_date(x, 'YYYY-MM-DD') or to_timestamp"],
  [/^(getdate|today|curdate)$/, 'now() or current_date'],
  [/^(group_concat|listagg)$/, "string_agg(x, ',')"],
  [/^(count_?if)$/, 'count(*) FILTER (WHERE ...)'],
  [/^(instr|charindex|locate|contains)$/, 'strpos(text, part)'],
  [/^json_extract(_string)?$/, "x.key, or x ->> 'key'"],
  [/^regexp_extract$/, 'regexp_substr(text, pattern)'],
  [/^len$/, 'length(x)'],
];

/** Fails if there is no function of that name. `others` are the names that are also allowed where it stands. */
export function checkFunction({ name, position }: Call, { functions }: Environment, others: Iterable<string>): void {
  if (BUILT_IN.has(name) || functions?.has(name)) return;
  if (ABSENT.test(name)) throw unsupported(`function ${name}`, position);
  const equivalent = EQUIVALENTS.find(([names]) => names.test(name))?.[1];
  const hint = equivalent
    ? `Use ${equivalent}.`
    : didYouMean(name, [...others, ...(functions?.keys() ?? []), ...BUILT_IN]);
  throw new EddylineError(SqlState.undefinedFunction, `function ${name} does not exist`, { position, hint });
}
