import { agreeOn, agreeOnRows, gives, literals, typed } from './oracle.ts';

const ARRAYS = typed('int[]', '{3,1,NULL,3}', '{}', '{1}', '{1,3}');
const ELEMENTS = typed('int', 3, 1, 0, 9);

agreeOn([
  ...['||', '@>', '<@', '&&'].map((operator) => [`$1 ${operator} $2`, ARRAYS, ARRAYS] as const),
  ...['$1 || $2', '$2 || $1', '($1)[$2]', 'array_to_string($1, $2::text)', "array_to_string($1, ',', $2::text)"].map(
    (template) => [template, ARRAYS, ELEMENTS] as const,
  ),
  ...[
    'array_append',
    'array_position',
    'array_positions',
    'array_remove',
    'array_length',
    'array_lower',
    'array_upper',
    'trim_array',
  ].map((name) => [`${name}($1, $2)`, ARRAYS, ELEMENTS] as const),
  ['array_replace($1, $2, $3)', ARRAYS, ELEMENTS, ELEMENTS],
  ['array_position($1, 3, 2)', ARRAYS],
  ['($1)[$2:$3]', ARRAYS, ['', '0', '2'], ['', '-1', '3', '9']],
  ...['cardinality', 'array_reverse', 'array_sort'].map((name) => [`${name}($1)`, ARRAYS] as const),
  ['array_sort($1, $2)', ARRAYS, ['true', 'false, true', 'true, false']],
  ['$1 $2 $3 ($4)', ELEMENTS, ['=', '<>', '<', '>='], ['ANY', 'ALL'], ARRAYS],
  ["$1 $2 ANY (ARRAY['a%', '^B'])", typed('text', 'ab', 'Ab', 'bc'), ['LIKE', 'NOT ILIKE', '~*']],
  ["ARRAY['a'] || $1", [...literals('{b}'), "'b'::text", 'NULL']],
  ['ARRAY[1, 2.5, $1]', ELEMENTS],
]);

agreeOnRows(['unnest(ARRAY[1, NULL, 3])', "unnest('{}'::text[])", 'generate_subscripts(ARRAY[7, 8], 1, true)']);

gives([['ARRAY[ARRAY[1]]', 'error 0A000']]);
