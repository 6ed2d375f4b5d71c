/** Arrays. They have one dimension, and count from 1. */
import { EddylineError, SqlState, unsupported } from '../../data/errors.ts';
import { toDouble, type Exact } from '../../data/exact.ts';
import { outputValue } from '../../data/text-form.ts';
import { elementType, isArrayType, type ArrayType, type Type } from '../../data/types.ts';
import { comparatorOf, type Value } from '../../data/value.ts';
import {
  nullAware,
  scalar,
  tableFunction,
  type CallSite,
  type ScalarFunction,
  type TableFunction,
} from '../definition.ts';
import { codePoints } from './code-points.ts';
import { checkLength, joinText, withOptional } from './support.ts';

type Values = readonly Value[];

export function refuseNesting(element: Type | undefined): void {
  if (element !== undefined && isArrayType(element)) throw unsupported('an array of arrays', undefined, 'Use json.');
}

function elementsOf({ types }: CallSite): Type {
  return elementType(types[0] as ArrayType);
}

/** For functions that look for elements of their first argument. NULL is the same as NULL. */
function searching<F>(define: (same: (a: Value, b: Value) => boolean) => F): (site: CallSite) => F {
  return (site) => {
    const compare = comparatorOf(elementsOf(site));
    return define((a, b) => (a === null || b === null ? a === b : compare(a, b) === 0));
  };
}

function setOperator(
  name: string,
  test: (a: Values, b: Values, within: (array: Values) => (x: Value) => boolean) => boolean,
  doc: string,
): ScalarFunction {
  return scalar({
    name,
    args: ['T[]', 'T[]'],
    returns: 'boolean',
    total: true,
    specialize: searching(
      (same) => (a, b) => test(a, b, (array) => (x) => x !== null && array.some((y) => same(x, y))),
    ),
    doc,
    example: `ARRAY[1, 2, 3] ${name} ARRAY[3, 1]`,
  });
}

function concatenate(a: Values | null, b: Values | null): Values | null {
  if (a === null || b === null) return a ?? b;
  checkLength(a.length + b.length);
  return a.concat(b);
}

function bound(name: string, of: (array: Values) => number, doc: string): ScalarFunction {
  return scalar({
    name,
    args: ['T[]', 'bigint'],
    returns: 'bigint',
    total: true,
    call: (array, dimension) => (dimension === 1 && array.length > 0 ? of(array) : null),
    doc: `${doc} in dimension 1, or NULL if the array is empty.`,
    example: `${name}(ARRAY[7, 8, 9], 1)`,
  });
}

function splitText(text: string | null, delimiter: string | null, nullText?: string | null): (string | null)[] | null {
  if (text === null) return null;
  const fields =
    delimiter === null || text === '' ? codePoints(text) : delimiter === '' ? [text] : text.split(delimiter);
  return fields.map((field) => (field === nullText ? null : field));
}

function trimArray(array: Values, count: Exact): Values {
  const length = array.length - toDouble(count);
  if (length < 0 || length > array.length)
    throw new EddylineError(
      SqlState.arraySubscript,
      `number of elements to trim must be between 0 and ${array.length}`,
    );
  return array.slice(0, length);
}

const cat = nullAware({
  name: 'array_cat',
  args: ['T[]', 'T[]'],
  returns: 'T[]',
  call: concatenate,
  doc: 'Joins two arrays.',
  example: 'array_cat(ARRAY[1], ARRAY[2, 3])',
});
const append = nullAware({
  name: 'array_append',
  args: ['T[]', 'T'],
  returns: 'T[]',
  call: (array, element) => concatenate(array, [element]),
  doc: 'Adds an element at the end.',
  example: 'array_append(ARRAY[1, 2], 3)',
});
const prepend = nullAware({
  name: 'array_prepend',
  args: ['T', 'T[]'],
  returns: 'T[]',
  call: (element, array) => concatenate([element], array),
  doc: 'Adds an element at the start.',
  example: 'array_prepend(1, ARRAY[2, 3])',
});

export const arrayFunctions: readonly ScalarFunction[] = [
  nullAware({
    name: 'array_of',
    args: ['T'],
    variadic: true,
    returns: 'T[]',
    specialize({ types }) {
      refuseNesting(types[0]);
      return (...elements) => elements;
    },
  }),
  scalar({
    name: 'subscript',
    args: ['T[]', 'bigint'],
    returns: 'T',
    total: true,
    call: (array, n) => array[toDouble(n) - 1] ?? null,
  }),
  nullAware({
    name: 'slice',
    args: ['T[]', 'bigint', 'bigint'],
    returns: 'T[]',
    total: true,
    call: (array, first, last) =>
      array && array.slice(Math.max(toDouble(first ?? 1) - 1, 0), Math.max(toDouble(last ?? Infinity), 0)),
  }),
  ...[cat, append, prepend].map((definition) => ({
    ...definition,
    name: '||',
    doc: 'Joins two arrays, or an array and an element.',
    example: 'ARRAY[1, 2] || 3',
  })),
  setOperator('@>', (a, b, within) => b.every(within(a)), 'Whether the first array has every element of the second.'),
  setOperator('<@', (a, b, within) => a.every(within(b)), 'Whether the second array has every element of the first.'),
  setOperator('&&', (a, b, within) => a.some(within(b)), 'Whether the arrays share an element.'),
  cat,
  append,
  prepend,
  scalar({
    name: 'cardinality',
    args: ['T[]'],
    returns: 'bigint',
    total: true,
    call: (array) => array.length,
    doc: 'The number of elements.',
    example: 'cardinality(ARRAY[7, 8, 9])',
  }),
  bound('array_length', (array) => array.length, 'The number of elements'),
  bound('array_lower', () => 1, 'The first subscript'),
  bound('array_upper', (array) => array.length, 'The last subscript'),
  ...withOptional(
    1,
    nullAware({
      name: 'array_position',
      args: ['T[]', 'T', 'bigint'],
      returns: 'bigint',
      total: true,
      specialize: searching(
        (same) => (array, wanted, start) =>
          array && (array.findIndex((x, i) => i + 1 >= toDouble(start ?? 1) && same(x, wanted)) + 1 || null),
      ),
      doc: 'The first subscript that holds a value, from the start or from the one given.',
      example: "array_position(ARRAY['a', 'b'], 'b')",
    }),
  ),
  nullAware({
    name: 'array_positions',
    args: ['T[]', 'T'],
    returns: 'bigint[]',
    total: true,
    specialize: searching(
      (same) => (array, wanted) => array && array.flatMap((x, i) => (same(x, wanted) ? [i + 1] : [])),
    ),
    doc: 'Every subscript that holds a value.',
    example: 'array_positions(ARRAY[5, 6, 5], 5)',
  }),
  nullAware({
    name: 'array_remove',
    args: ['T[]', 'T'],
    returns: 'T[]',
    total: true,
    specialize: searching((same) => (array, unwanted) => array && array.filter((x) => !same(x, unwanted))),
    doc: 'Removes every occurrence of a value.',
    example: 'array_remove(ARRAY[1, NULL, 2], NULL)',
  }),
  nullAware({
    name: 'array_replace',
    args: ['T[]', 'T', 'T'],
    returns: 'T[]',
    total: true,
    specialize: searching((same) => (array, from, to) => array && array.map((x) => (same(x, from) ? to : x))),
    doc: 'Replaces every occurrence of one value with another.',
    example: 'array_replace(ARRAY[5, 6, 5], 5, 0)',
  }),
  scalar({
    name: 'array_reverse',
    args: ['T[]'],
    returns: 'T[]',
    total: true,
    call: (array) => array.toReversed(),
    doc: 'The elements in the opposite order.',
    example: 'array_reverse(ARRAY[1, 2, 3])',
  }),
  ...withOptional(
    2,
    scalar({
      name: 'array_sort',
      args: ['T[]', 'boolean', 'boolean'],
      returns: 'T[]',
      total: true,
      specialize(site) {
        const compare = comparatorOf(elementsOf(site));
        return (array, descending = false, nullsFirst = descending) =>
          array.toSorted((a, b) =>
            a === null || b === null
              ? (Number(a === null) - Number(b === null)) * (nullsFirst ? -1 : 1)
              : compare(a, b) * (descending ? -1 : 1),
          );
      },
      doc: '`(array, descending, nulls_first)`: the elements in order.',
      example: 'array_sort(ARRAY[2, 3, 1])',
    }),
  ),
  scalar({
    name: 'trim_array',
    args: ['T[]', 'bigint'],
    returns: 'T[]',
    call: trimArray,
    doc: 'Removes the last n elements.',
    example: 'trim_array(ARRAY[1, 2, 3], 1)',
  }),
  ...withOptional(
    1,
    nullAware({
      name: 'array_to_string',
      args: ['T[]', 'text', 'text'],
      returns: 'text',
      specialize:
        (site) =>
        (array, delimiter, nullText = null) => {
          if (array === null || delimiter === null) return null;
          const texts = array.map((x) => (x === null ? nullText : outputValue(elementsOf(site), x, site)));
          return joinText(
            texts.filter((text) => text !== null),
            delimiter,
          );
        },
      doc: 'Joins the elements with a delimiter; NULLs are left out, or shown as the third argument.',
      example: "array_to_string(ARRAY[1, NULL, 3], '-', '?')",
    }),
  ),
  ...withOptional(
    1,
    nullAware({
      name: 'string_to_array',
      args: ['text', 'text', 'text'],
      returns: 'text[]',
      total: true,
      call: splitText,
      doc: 'Splits at a delimiter, or into characters if that is NULL; fields equal to the third argument become NULL.',
      example: "string_to_array('a,,c', ',', '')",
    }),
  ),
];

export const arrayTableFunctions: readonly TableFunction[] = [
  tableFunction({
    name: 'unnest',
    args: ['T[]'],
    columns: [{ name: 'unnest', type: 'T' }],
    rows: (_site, array) => array.map((element) => [element]),
    doc: 'A row for each element.',
    example: 'unnest(ARRAY[7, 8])',
  }),
  ...withOptional(
    1,
    tableFunction({
      name: 'generate_subscripts',
      args: ['T[]', 'bigint', 'boolean'],
      columns: [{ name: 'generate_subscripts', type: 'bigint' }],
      rows: (_site, array, dimension, reverse) =>
        dimension === 1 ? array.map((_, i) => [reverse ? array.length - i : i + 1]) : [],
      doc: '`(array, 1, reverse)`: a row for each subscript.',
      example: 'generate_subscripts(ARRAY[7, 8], 1)',
    }),
  ),
  ...withOptional(
    1,
    tableFunction({
      name: 'string_to_table',
      args: ['text', 'text', 'text'],
      columns: [{ name: 'string_to_table', type: 'text' }],
      rows: (_site, text, delimiter, nullText) => (splitText(text, delimiter, nullText) ?? []).map((field) => [field]),
      doc: 'A row for each field that `string_to_array` gives.',
      example: "string_to_table('a,b', ',')",
    }),
  ),
];
