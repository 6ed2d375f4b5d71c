import { agreeOn, agreeOnRows, gives, typed } from './oracle.ts';

const DOCUMENTS = typed(
  'jsonb',
  ' { "a" : [1, {"b": null}, "x\\"]"], "b": 12345678901234567890.5, "\\u00e9": "\\n", "1": {} } ',
  '[ "a", [ ], 2, null ]',
  '{}',
  '[0]',
  '"a"',
  '2',
  'null',
);
const KEYS = typed('text', 'a', 'b', 'é', '1', 'z');
const INDEXES = typed('int', 0, 2, -1, 9, -9);
const PATHS = typed('text[]', '{}', '{a}', '{a,1,b}', '{a,-1}', '{a,9}', '{a,-9}', '{1,0}', '{z,z}', '{b,0}');
const PARTS = typed('jsonb', '{}', '[]', '{"a": [{}]}', '{"a": 1}', '[2.0, "a", "a"]', '[[]]', '"a"', '2', 'null');

agreeOn([
  ['$1 -> $2', DOCUMENTS.slice(0, 4), [...KEYS, ...INDEXES]],
  ['$1 ->> $2', DOCUMENTS.slice(0, 4), [...KEYS.slice(1), ...INDEXES]],
  ['($1)[$2]', DOCUMENTS.slice(0, 4), [...KEYS, ...INDEXES]],
  ['$1 #> $2', DOCUMENTS, PATHS],
  ['$1 #>> $2', DOCUMENTS, PATHS.slice(2)],
  ["jsonb_extract_path_text($1, 'a', '2')", DOCUMENTS],
  ...['@>', '<@', '||'].map((operator) => [`$1 ${operator} $2`, DOCUMENTS, PARTS] as const),
  ['$1 ? $2', DOCUMENTS, KEYS],
  ...['?|', '?&', '-', '#-'].map((operator) => [`$1 ${operator} $2`, DOCUMENTS, PATHS] as const),
  ['$1 - $2', DOCUMENTS, [...KEYS, ...INDEXES]],
  ...['jsonb_set', 'jsonb_insert'].map(
    (name) => [`${name}($1, $2, '7', $3)`, DOCUMENTS, PATHS, ['true', 'false']] as const,
  ),
  ...['jsonb_typeof', 'jsonb_array_length', 'jsonb_strip_nulls'].map((name) => [`${name}($1)`, DOCUMENTS] as const),
  ['jsonb_strip_nulls($1, true)', DOCUMENTS],
  ['jsonb_pretty($1)', typed('jsonb', '{"a": [1, {}], "b": []}', '1')],
  [
    'to_json($1)',
    [
      "'a\"é'::text",
      '1.50',
      "float8 'NaN'",
      'true',
      "date '2024-05-31'",
      "timestamp '2024-05-31 20:00'",
      "timestamptz '2024-05-31'",
      "interval '1 day'",
      'ARRAY[1, NULL]',
    ],
  ],
  ["json_build_object($1, 1, 'c', json_build_array(NULL, 'x', '{}'::json))", [...KEYS, '1', 'ARRAY[1]']],
  ["json_build_object('a')"],
  ['json_build_array()'],
]);

agreeOnRows([
  `json_array_elements('[1, "a", null, [2]]')`,
  `json_array_elements_text('[1, "a", null]')`,
  `json_array_elements('{}')`,
  `json_object_keys('{"b": 1, "a": 2, "b": 3}')`,
  `(SELECT key || value FROM json_each_text('{"a": "x", "b": null, "c": [1]}'))`,
  `(SELECT value FROM json_each('{"a": "x", "b": null}'))`,
]);

gives([
  [`('{"a": 1, "a": 2}'::json -> 'a')`, '2'],
  [`('{"n": 1.10000000000000000000001e400}'::json ->> 'n')`, '1.10000000000000000000001e400'],
  [`('["\\ud800"]'::json ->> 0)`, '\ufffd'],
  [`('{"Ab": 1, "ab": 2, "CD": 3}'::json).ab::text || ('{"CD": 3}'::json).cd`, '23'],
  [`(SELECT count(x) FROM unnest('[1, null, 2]'::json) AS t (x))`, '2'],
  ["json_strip_nulls((repeat('[', 2000) || repeat(']', 2000))::json)", 'error 54001'],
]);
