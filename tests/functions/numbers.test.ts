import { agreeOn, agreeOnRows, gives, literals, typed } from './oracle.ts';

const INTEGERS = typed('bigint', 0, 12, -18, 5, '9007199254740993');
const DECIMALS = typed('numeric', 2.5, -2.5, -0.004, 1234.565, 0, 7, '123456789012345678901.55');
const DOUBLES = typed('float8', 0.5, -2.5, 0, 1, 3.5, 1000, -1, 'NaN', 'Infinity');
const TEMPLATES = literals(
  '9,999.99',
  '999',
  '0000',
  '9909',
  '0,000.0',
  'FM9999.99',
  'FM9,990.990',
  'FM$9,999.00',
  'S9999',
  '9999S',
  '9999.9S',
  'MI9999',
  '9999MI',
  'FM9999MI',
  'PL9999',
  'SG9999',
  '9999PR',
  'L9G999D99',
  '9999th',
  'FM9999TH',
  'RN',
  'FMrn',
  '9.99EEEE',
  '9999V9',
  '9999%',
  '"n="9999',
  '9999.',
  '9.9.9',
);

agreeOn([
  ...['abs', 'sign', 'round', 'trunc', 'floor', 'ceil'].flatMap((name) =>
    [DECIMALS, DOUBLES].map((samples) => [`${name}($1)`, samples] as const),
  ),
  ...['round', 'trunc'].map((name) => [`${name}($1, $2)`, DECIMALS, typed('int', 0, 2, 5, -2)] as const),
  ['round($1, 2)::text', DECIMALS],
  ['min_scale($1)', DECIMALS],
  ...'sqrt cbrt exp ln log degrees radians sin cos tan cot asin acos atan sinh cosh tanh asinh acosh atanh asind acosd atand'
    .split(' ')
    .map((name) => [`${name}($1)`, DOUBLES] as const),
  ...['sind', 'cosd', 'tand', 'cotd'].map(
    (name) => [`${name}($1)`, typed('float8', 0, 30, 45, 90, 180, -90, 17, 765)] as const,
  ),
  [
    'sind(30) = 0.5 AND cosd(60) = 0.5 AND tand(45) = 1 AND asind(0.5) = 30 AND log(10, 1000) = 3 AND 10 ^ -5 = 0.00001',
  ],
  ['$1 ^ $2', DOUBLES, DOUBLES],
  ['atan2($1, $2) + atan2d($1, $2)', DOUBLES, DOUBLES],
  ['log($1, $2)', typed('numeric', 2, 1, 0), typed('numeric', 8, 0.3, 1)],
  ...['$1 & $2', '$1 | $2', '$1 # $2', 'gcd($1, $2)'].map((template) => [template, INTEGERS, INTEGERS] as const),
  ['lcm($1, 30)', INTEGERS],
  ['~ $1', INTEGERS],
  ['($1 << $2) # ($1 >> $2)', INTEGERS, typed('int', 0, 3, 62)],
  ['factorial($1)', typed('bigint', 0, 25, -1)],
  ['width_bucket($1, $2, $3, 5)', DECIMALS, ['0', '7'], ['7', '-3']],
  ['width_bucket($1, $2, $3, 5)', DOUBLES.slice(0, 7), ['0', '3.5'], ['3.5', '-3']],
  ['width_bucket($1, ARRAY[0, 2.5, 100])', DECIMALS],
  ['greatest($1, $2, 1) + least($1, $2)', DECIMALS, INTEGERS],
  ['num_nulls($1, 1) * 10 + num_nonnulls($1, 1)', INTEGERS],
  ['to_char($1, $2)', typed('numeric', 1234.5, -12, 0, 0.5, -0.004, 1, 123456), TEMPLATES],
  ["to_char($1, '9990.99')", DOUBLES.slice(0, 7)],
  [
    'to_number($1, $2)',
    literals('-1,234.50', '12,454.8-', '$1,234.56', '1234.567', ' 12', '<12>', 'abc'),
    literals('9,999.99', '99G999D9S', 'L9,999.99', '9999.9', '999PR'),
  ],
]);

agreeOnRows([
  'generate_series(1, 4)',
  'generate_series(4, 1)',
  'generate_series(5, -5, -4)',
  'generate_series(0.5, 2, 0.25)',
  'generate_series(1, 2, 0)',
  'generate_series(1, NULL)',
  'generate_series(9007199254740990, 9007199254740994)',
]);

gives([
  ['round(107 / 40, 2)', '2.68'],
  ['round(1 / 2, 2)', '0.50'],
  ["round('NaN'::float8, 2)", 'error 22003'],
  ['factorial(100000)', 'error 22003'],
  ['random() BETWEEN 0 AND 1 AND random(3, 4) IN (3, 4)', 't'],
  ['pg_typeof(sqrt(2.0))', 'double precision'],
]);
