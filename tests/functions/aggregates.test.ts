import { agreeOver } from './oracle.ts';

const ROWS = `FROM (VALUES
  (1, 3, 2.5, 1e9 + 0.5::float8, 'b', interval '1 day'),
  (2, 9007199254740993, -0.25, 1e9 + 2, NULL, interval '1 month 01:00'),
  (3, NULL, NULL, NULL, 'a', NULL),
  (4, 7, 2.5, 1e9 + 8.5, 'b', interval '-3 hours'),
  (5, 3, 10, 1e9 + 2, 'c', interval '0')
) t (i, n, d, f, s, span)`;

agreeOver(
  [
    'count(*)',
    'count(s)',
    ...['n', 'd', 'f', 'span'].flatMap((column) => ['sum', 'avg', 'min', 'max'].map((name) => `${name}(${column})`)),
    'min(s) || max(s)',
    ...['bool_and', 'every', 'bool_or'].map((name) => `${name}(d > 0)`),
    ...['bit_and', 'bit_or', 'bit_xor'].map((name) => `${name}(n)`),
    ...['variance', 'var_pop', 'stddev', 'stddev_pop'].map((name) => `${name}(d)`),
    'round(stddev(f)::numeric, 5)',
    ...'covar_samp covar_pop corr regr_slope regr_intercept regr_r2 regr_avgx regr_avgy regr_sxx regr_syy regr_sxy regr_count'
      .split(' ')
      .map((name) => `${name}(d, i)`),
    "string_agg(s, ', ' ORDER BY i DESC)",
    'string_agg(i::text, s ORDER BY i)',
    'array_agg(s ORDER BY i)',
    'json_agg(d ORDER BY i)',
    'json_object_agg(i, s)',
    'jsonb_object_agg(coalesce(s, i::text), i ORDER BY i)',
    ...['0', '0.4', '1', '1.5', 'ARRAY[0.25, NULL, 0.9]'].flatMap((fraction) => [
      `percentile_cont(${fraction}) WITHIN GROUP (ORDER BY d DESC)`,
      `percentile_disc(${fraction}) WITHIN GROUP (ORDER BY s)`,
    ]),
    'percentile_cont(0.5) WITHIN GROUP (ORDER BY span)',
    'mode() WITHIN GROUP (ORDER BY s)',
    'mode() WITHIN GROUP (ORDER BY i DESC)',
  ],
  [ROWS, `${ROWS} GROUP BY i % 2 ORDER BY i % 2`, `${ROWS} WHERE i = 1`],
);

agreeOver(
  ['count(*)', 'sum(n)', 'avg(d)', 'stddev(f)', 'regr_count(d, i)', 'array_agg(s)', 'mode() WITHIN GROUP (ORDER BY s)'],
  [`${ROWS} WHERE i = 0`],
);

// A growing frame asks for the result between rows.
agreeOver(
  ['array_agg(s) OVER (ORDER BY i)', 'avg(d) OVER (ORDER BY i)', 'json_agg(s) OVER (ORDER BY i)'],
  [`${ROWS} ORDER BY i`],
);
