/** `format`, and the quoting that it shares with the `quote_` functions. */
import { EddylineError, SqlState } from '../../data/errors.ts';
import { excerpt } from '../../data/excerpt.ts';
import { nullAware, scalar, type ScalarFunction } from '../definition.ts';
import { countCodePoints } from './code-points.ts';
import { checkLength, invalidArgument, outputsOf } from './support.ts';

/** The keywords that cannot stand unquoted wherever a name can. */
const KEYWORDS = `all analyse analyze and any array as asc asymmetric authorization between bigint binary bit boolean
  both case cast char character check coalesce collate collation column concurrently constraint create cross
  current_catalog current_date current_role current_schema current_time current_timestamp current_user dec decimal
  default deferrable desc distinct do else end except exists extract false fetch float for foreign freeze from full
  grant greatest group grouping having ilike in initially inner inout int integer intersect interval into is isnull
  join json json_array json_arrayagg json_exists json_object json_objectagg json_query json_scalar json_serialize
  json_table json_value lateral leading least left like limit localtime localtimestamp merge_action national natural
  nchar none normalize not notnull null nullif numeric offset on only or order out outer overlaps overlay placing
  position precision primary real references returning right row select session_user setof similar smallint some
  substring symmetric system_user table tablesample then time timestamp to trailing treat trim true union unique user
  using values varchar variadic verbose when where window with xmlattributes xmlconcat xmlelement xmlexists xmlforest
  xmlnamespaces xmlparse xmlpi xmlroot xmlserialize xmltable`;

let keywords: ReadonlySet<string> | undefined;

function quoteIdentifier(name: string): string {
  keywords ??= new Set(KEYWORDS.split(/\s+/));
  return /^[a-z_][a-z\d_]*$/.test(name) && !keywords.has(name) ? name : `"${name.replaceAll('"', '""')}"`;
}

function quoteLiteral(text: string | null): string {
  return text === null ? 'NULL' : `${text.includes('\\') ? 'E' : ''}'${text.replace(/['\\]/g, '$&$&')}'`;
}

/** `%[position$][-][width]type`, where the width may be `*` or `*position$`. */
const SPECIFIER = /%%|%(?:(\d+)\$)?(-*)(?:(\d+)|(\*)(?:(\d+)\$)?)?(.?)/gsu;

function convert(type: string, text: string | null): string {
  if (type === 's') return text ?? '';
  if (type === 'L') return quoteLiteral(text);
  if (text === null) throw new EddylineError(SqlState.nullNotAllowed, 'NULL cannot be formatted as an identifier');
  return quoteIdentifier(text);
}

function format(template: string, args: readonly (string | null)[]): string {
  let last = 0;
  let length = 0;
  const take = (position: string | undefined): string | null => {
    last = position === undefined ? last + 1 : Number(position);
    if (last < 1 || last > args.length) throw invalidArgument(`format() has no argument ${last}`);
    return args[last - 1];
  };
  return template.replace(SPECIFIER, (specifier, ...groups: (string | undefined)[]) => {
    if (specifier === '%%') return '%';
    const [position, minus, digits = 0, star, widthPosition, type = ''] = groups;
    if (!/^[sIL]$/.test(type))
      throw invalidArgument(`unrecognized format() specifier ${excerpt(specifier)}`, 'Use %s, %I, %L, or %% for a %.');
    const width = Number(star === undefined ? digits : take(widthPosition));
    const text = convert(type, take(position));
    const missing = Math.max(Math.abs(width) - countCodePoints(text), 0);
    checkLength((length += text.length + missing));
    return minus !== '' || width < 0 ? text + ' '.repeat(missing) : ' '.repeat(missing) + text;
  });
}

export const quotingFunctions: readonly ScalarFunction[] = [
  nullAware({
    name: 'format',
    printsArguments: true,
    args: ['text', 'any'],
    variadic: true,
    returns: 'text',
    specialize:
      (site) =>
      (...args) => {
        const [template, ...texts] = outputsOf(args, site);
        return template === null ? null : format(template, texts);
      },
    doc: 'Fills a template: `%s` takes a value, `%I` quotes it as a name and `%L` as a literal.',
    example: "format('%s has %L', 'x', 3)",
  }),
  scalar({
    name: 'quote_ident',
    args: ['text'],
    returns: 'text',
    total: true,
    call: quoteIdentifier,
    doc: 'The text as a name in SQL, quoted if it must be.',
    example: "quote_ident('Unit Price')",
  }),
  scalar({
    name: 'quote_literal',
    printsArguments: true,
    args: ['any'],
    returns: 'text',
    total: true,
    specialize: (site) => (value) => quoteLiteral(outputsOf([value], site)[0]),
    doc: 'The value as a string literal in SQL.',
    example: "quote_literal('it''s')",
  }),
  nullAware({
    name: 'quote_nullable',
    printsArguments: true,
    args: ['any'],
    returns: 'text',
    total: true,
    specialize: (site) => (value) => quoteLiteral(outputsOf([value], site)[0]),
    doc: 'The value as a string literal in SQL, or the word NULL.',
    example: 'quote_nullable(NULL)',
  }),
];
