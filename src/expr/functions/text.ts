/** Building and changing text. */
import { EddylineError, SqlState } from '../../data/errors.ts';
import { digitsAt, toDouble, type Exact } from '../../data/exact.ts';
import { excerpt } from '../../data/excerpt.ts';
import { jsonToText } from '../../data/json-text.ts';
import { formatValue } from '../../data/text-form.ts';
import { encodeUtf8 } from '../../data/utf8.ts';
import type { Value } from '../../data/value.ts';
import { nullAware, scalar, type CallSite, type ScalarFunction } from '../definition.ts';
import { codePoints, countCodePoints, lowerCase, sliceCodePoints, upperCase } from './code-points.ts';
import { md5 } from './md5.ts';
import { checkLength, invalidArgument, joinText, outputsOf, withOptional } from './support.ts';
import { inlineCase, inlineConcatenate, inlineReplace } from './text-bytes.ts';

function concatenate(a: string, b: string): string {
  checkLength(a.length + b.length);
  return a + b;
}

/** `||` casts its other operand to text. */
function concatenateCast({ types, scales, timeZone }: CallSite): (...args: NonNullable<Value>[]) => string | null {
  const cast = (value: NonNullable<Value>, i: number): string | null =>
    types[i] === 'json' ? jsonToText(value as string) : formatValue(types[i], value, { timeZone, scale: scales[i] });
  return (...args) => {
    const [a, b] = args.map(cast);
    return a === null || b === null ? null : concatenate(a, b);
  };
}

function repeat(text: string, count: number): string {
  if (text === '' || count <= 0) return '';
  checkLength(text.length * count);
  return text.repeat(count);
}

function padding(side: 'left' | 'right'): (text: string, length: Exact, fill?: string) => string {
  return (text, length, fill = ' ') => {
    const missing = toDouble(length) - countCodePoints(text);
    if (missing <= 0) return sliceCodePoints(text, 0, toDouble(length));
    const pad = sliceCodePoints(repeat(fill, Math.ceil(missing / countCodePoints(fill))), 0, missing);
    return side === 'left' ? pad + text : text + pad;
  };
}

function translate(text: string, from: string, to: string): string {
  const [sources, targets] = [codePoints(from), codePoints(to)];
  return text.replace(/./gsu, (char) => (sources.includes(char) ? (targets[sources.indexOf(char)] ?? '') : char));
}

function character(code: number): string {
  if (code < 0) throw invalidArgument('character number must be positive');
  if (code === 0 || code > 0x10ffff || (code >= 0xd800 && code <= 0xdfff))
    throw new EddylineError(SqlState.limitExceeded, `text cannot hold the code point ${code}`);
  return String.fromCodePoint(code);
}

function normalize(text: string, form = 'NFC'): string {
  if (!/^NFK?[CD]$/i.test(form))
    throw invalidArgument(`invalid normalization form ${excerpt(form)}`, 'Use NFC, NFD, NFKC or NFKD.');
  return text.normalize(form.toUpperCase());
}

function inRadix(name: string, radix: number): ScalarFunction {
  return scalar({
    name,
    args: ['bigint'],
    returns: 'text',
    total: true,
    call: (n) => (toDouble(n) < 0 ? BigInt.asUintN(64, digitsAt(n, 0)) : digitsAt(n, 0)).toString(radix),
    doc: `The number in base ${radix}, a negative one as 64 bits of two's complement.`,
    example: `${name}(255)`,
  });
}

const mapping = { args: ['text'], returns: 'text', total: true } as const;
const pad = { args: ['text', 'bigint', 'text'], returns: 'text' } as const;

export const textFunctions: readonly ScalarFunction[] = [
  scalar({
    name: '||',
    args: ['text', 'text'],
    returns: 'text',
    call: concatenate,
    inline: inlineConcatenate,
    doc: 'Joins two texts, or a text and any value cast to text.',
    example: "'route ' || 66",
  }),
  scalar({ name: '||', args: ['text', 'any'], printsArguments: true, returns: 'text', specialize: concatenateCast }),
  scalar({ name: '||', args: ['any', 'text'], printsArguments: true, returns: 'text', specialize: concatenateCast }),
  nullAware({
    name: 'concat',
    printsArguments: true,
    args: ['any'],
    variadic: true,
    returns: 'text',
    specialize:
      (site) =>
      (...args) =>
        joinText(outputsOf(args, site).filter((text) => text !== null)),
    doc: 'Joins its arguments as text, leaving out NULLs.',
    example: "concat('a', NULL, 1)",
  }),
  nullAware({
    name: 'concat_ws',
    printsArguments: true,
    args: ['text', 'any'],
    variadic: true,
    returns: 'text',
    specialize:
      (site) =>
      (...args) => {
        const [separator, ...texts] = outputsOf(args, site);
        return separator === null
          ? null
          : joinText(
              texts.filter((text) => text !== null),
              separator,
            );
      },
    doc: 'Joins the later arguments with the first between them, leaving out NULLs.',
    example: "concat_ws(', ', 'a', NULL, 1)",
  }),
  scalar({
    ...mapping,
    name: 'lower',
    call: lowerCase,
    inline: inlineCase(lowerCase),
    doc: 'In lower case.',
    example: "lower('ÉCOLE')",
  }),
  scalar({
    ...mapping,
    name: 'upper',
    call: upperCase,
    inline: inlineCase(upperCase),
    doc: 'In upper case.',
    example: "upper('école')",
  }),
  scalar({
    ...mapping,
    name: 'initcap',
    call: (text) => lowerCase(text).replace(/(?<![\p{Alphabetic}\p{Nd}])\p{Alphabetic}/gu, upperCase),
    doc: 'With the first letter of each word in upper case, and the rest in lower.',
    example: "initcap('new YORK')",
  }),
  scalar({
    ...mapping,
    name: 'reverse',
    call: (text) => codePoints(text).toReversed().join(''),
    doc: 'The characters in the opposite order.',
    example: "reverse('flow')",
  }),
  scalar({
    name: 'replace',
    args: ['text', 'text', 'text'],
    returns: 'text',
    call: (text, from, to) => (from === '' ? text : joinText(text.split(from), to)),
    inline: inlineReplace,
    doc: 'Replaces each occurrence of the second text with the third.',
    example: "replace('a-b-c', '-', '+')",
  }),
  scalar({
    name: 'translate',
    args: ['text', 'text', 'text'],
    returns: 'text',
    total: true,
    call: translate,
    doc: 'Swaps each character listed in the second text for its counterpart in the third, or drops it if it has none.',
    example: "translate('1.234,5', ',.', '.')",
  }),
  scalar({
    name: 'repeat',
    args: ['text', 'bigint'],
    returns: 'text',
    call: (text, count) => repeat(text, toDouble(count)),
    doc: 'The text, n times over.',
    example: "repeat('ab', 3)",
  }),
  ...withOptional(
    1,
    scalar({
      ...pad,
      name: 'lpad',
      call: padding('left'),
      doc: 'Fills on the left to a length, with spaces or the given text; longer text is cut.',
      example: "lpad('7', 3, '0')",
    }),
  ),
  ...withOptional(
    1,
    scalar({
      ...pad,
      name: 'rpad',
      call: padding('right'),
      doc: 'Fills on the right to a length, with spaces or the given text; longer text is cut.',
      example: "rpad('ab', 5, '.')",
    }),
  ),
  scalar({
    name: 'ascii',
    args: ['text'],
    returns: 'bigint',
    total: true,
    call: (text) => text.codePointAt(0) ?? 0,
    doc: 'The code point of the first character.',
    example: "ascii('A')",
  }),
  scalar({
    name: 'chr',
    args: ['bigint'],
    returns: 'text',
    call: (code) => character(toDouble(code)),
    doc: 'The character with a code point.',
    example: 'chr(955)',
  }),
  ...withOptional(
    1,
    scalar({
      name: 'normalize',
      args: ['text', 'text'],
      returns: 'text',
      call: normalize,
      doc: 'The text in a Unicode normal form, by default NFC.',
      example: "normalize('ﬁ', NFKC)",
    }),
  ),
  inRadix('to_hex', 16),
  inRadix('to_oct', 8),
  inRadix('to_bin', 2),
  scalar({
    ...mapping,
    name: 'md5',
    call: (text) => md5(encodeUtf8(text)),
    doc: 'The MD5 digest, in hexadecimal.',
    example: "md5('abc')",
  }),
  scalar({
    name: 'gen_random_uuid',
    aliases: ['uuidv4'],
    args: [],
    returns: 'text',
    total: true,
    volatile: true,
    call: () => crypto.randomUUID(),
    doc: 'A random UUID.',
    example: 'length(gen_random_uuid())',
  }),
];
