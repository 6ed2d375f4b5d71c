import { agreeOn, agreeOnRows, gives, literals, typed } from './oracle.ts';

const DATES = typed('date', '2024-01-31', '2021-01-03', '1969-12-31', '2000-02-29', '2024-12-30', '0044-03-15 BC');
const MOMENTS = [
  '2024-01-31 20:15:01.123456',
  '2024-03-09 02:30',
  '1969-12-31 23:59:59.5',
  '2024-11-03 01:30',
  '2000-02-29',
];
const TIMESTAMPS = typed('timestamp', ...MOMENTS, '0044-03-15 12:00:00.000001 BC');
const INSTANTS = typed('timestamptz', ...MOMENTS, '2024-11-03 05:30Z');
const TIMES = typed('time', '00:00', '20:15:01.5');
const INTERVALS = typed(
  'interval',
  '1 month',
  '1 day',
  '-1 year -5 mons -20 days -27:04:05.5',
  '1 mon -1 hour',
  '250 years 65 days 50 hours',
  '0',
);
const UNITS = literals(
  'microseconds',
  'ms',
  'second',
  'minute',
  'HOUR',
  'day',
  'week',
  'month',
  'quarter',
  'year',
  'decade',
  'century',
  'millennium',
  'nope',
);
const FIELDS = [
  ...UNITS,
  ...literals('dow', 'isodow', 'doy', 'isoyear', 'epoch', 'timezone', 'timezone_hour', 'timezone_minute'),
];
const ZONES = literals(
  'UTC',
  'america/new_york',
  'Asia/Kathmandu',
  'PST',
  'CET',
  'UTC+3',
  '+05:30',
  'Etc/GMT-2',
  'Mars/Base',
);
const TEMPLATES = literals(
  'YYYY-MM-DD HH24:MI:SS.US',
  'Y,YYY YYY YY Y CC BC b.c.',
  'IYYY IYY IY I IW ID IDDD',
  'MONTH Month month MON Mon mon RM rm|',
  'DAY Day FMDay DY Dy dy D DDD',
  'FMDDth FMMM DDTH Q W WW J',
  'HH HH12 FMHH AM p.m. SSSS MS FF1 FF4',
  'yyyy"Q"q \\" "a\\"b" é',
  'TZ OF TZH:TZM',
  '',
);

agreeOn([
  ['$1 + $2', DATES, [...typed('int', 1, -400), ...TIMES]],
  ['$2 + $1 - $2 * 2', DATES, typed('int', 1, -400)],
  ['$1 - $2', DATES, DATES],
  ...['+', '-'].flatMap((operator) =>
    [DATES, TIMESTAMPS, TIMES, INTERVALS].map((samples) => [`$1 ${operator} $2`, samples, INTERVALS] as const),
  ),
  ['$2 + $1', TIMESTAMPS, INTERVALS],
  ['$1 - $2', TIMESTAMPS, TIMESTAMPS],
  ['$1 - $2', TIMES, TIMES],
  ['age($1, $2)', TIMESTAMPS, TIMESTAMPS],
  ...['$1 * $2', '$2 * $1', '$1 / $2'].map(
    (template) => [template, INTERVALS, typed('float8', 2, -1.5, 0.3, 7, 0)] as const,
  ),
  ...['- ', 'justify_days', 'justify_hours', 'justify_interval'].map((name) => [`${name}($1)`, INTERVALS] as const),
  ...[DATES, TIMESTAMPS, TIMES, INTERVALS].map((samples) => ['extract($2 FROM $1)', samples, FIELDS] as const),
  ['extract(julian FROM $1)', DATES],
  ['date_part($2, $1)', DATES, FIELDS],
  ...[TIMESTAMPS, DATES, INTERVALS].map((samples) => ['date_trunc($2, $1)', samples, UNITS] as const),
  ["date_trunc('day', $1, $2)", INSTANTS, ZONES],
  ["date_bin($2, $1, timestamp '2001-01-01 00:07')", TIMESTAMPS, literals('15 min', '7 days', '1 month', '0')],
  ['$1 AT TIME ZONE $2', INSTANTS, [...ZONES, "interval '-8 hours'"]],
  ['$1 AT TIME ZONE $2', TIMESTAMPS, [...ZONES, "interval '-8 hours'"]],
  [
    '($1, $2) OVERLAPS ($3, $4)',
    ...Array.from({ length: 4 }, () => typed('date', '2024-01-01', '2024-01-02', '2024-01-03')),
  ],
  ["($1, $2) OVERLAPS (date '2024-02-01', interval '1 day')", DATES, INTERVALS],
  ['make_date($1, $2, $3)', ['2024', '-44', '0'], ['2', '13'], ['29', '15']],
  ['make_time($1, 15, $2)', ['20', '24', '-1'], ['1.5', '61']],
  ['make_timestamptz(2024, 5, 31, 20, 15, 1.5, $1)', literals('Asia/Tokyo', '+05:30', 'EST')],
  ['make_timestamp(2024, 5, 31, 20, 15, 1.5) + make_interval(1, 2, 3, 4, 5, 6, 7.5) + make_interval(1)'],
  ['to_timestamp($1)', typed('float8', 0, 1717185600.25, -1.5, 1e11, 1e15)],
  ['to_char($1, $2)', TIMESTAMPS, TEMPLATES],
  ['to_char($1, $2)', [...INTERVALS, ...TIMES], literals('YYYY MM DD DDD HH24 HH12 MI SS MS SSSS', 'Month')],
  [
    'to_date($1, $2)',
    literals('2024-05-31', '2024/5/3 junk', ' 2024  05 31', '20240531', '2024', '2023-02-29', 'x'),
    literals('YYYY-MM-DD', 'YYYY MM DD', 'YYYYMMDD'),
  ],
  ...[
    "'31 may 24', 'DD Mon YY'",
    "'Friday, May 31st 2024', 'Day, Month DDth YYYY'",
    "'2024 152', 'YYYY DDD'",
    "'2020-53-7', 'IYYY-IW-ID'",
    "'2024 10', 'YYYY WW'",
    "'2460462', 'J'",
    "'44 BC', 'YYYY BC'",
    "'2024 VIII', 'YYYY RM'",
    "'2024-05-31T20:15:01.25', 'YYYY-MM-DD\"T\"HH24:MI:SS.MS'",
    "'2024 12:05 a.m.', 'YYYY HH:MI a.m.'",
    "'2024 8 PM', 'YYYY HH12 AM'",
    "'2024 13', 'YYYY HH'",
    "'2024 24', 'YYYY HH24'",
    "'2024 10 -03:30', 'YYYY HH24 TZH:TZM'",
    "'2024 10+02', 'YYYY HH24OF'",
    "'2024 10 EST', 'YYYY HH24 TZ'",
    "'2024 Foo', 'YYYY Mon'",
    "'20240531201501', 'yyyymmddhh24miss'",
    "'2024 3700', 'YYYY SSSS'",
  ].map((args) => [`to_timestamp(${args})`] as const),
]);

agreeOn(
  [
    ['$1 + $2', INSTANTS, INTERVALS],
    ['$1 - $2', INSTANTS, INSTANTS],
    ['age($1, $2)', INSTANTS, INSTANTS],
    ['extract($2 FROM $1)', INSTANTS, FIELDS],
    ['date_trunc($2, $1)', INSTANTS, UNITS.slice(0, -2)],
    ['to_char($1, $2)', INSTANTS, TEMPLATES],
    ["concat($1::date, ' ', $1::time, ' ', $1::timestamp, ' ', to_json($1))", INSTANTS],
    ["$1 AT TIME ZONE 'Asia/Tokyo'", DATES],
  ],
  'America/New_York',
);

agreeOnRows([
  "generate_series(timestamp '2024-01-31', '2024-05-01', '1 month')",
  "generate_series(date '2024-03-11', date '2024-03-08', '-1 day')",
  "generate_series(timestamptz '2024-11-03', '2024-11-03 03:00', '1 hour')",
  "generate_series(timestamp '2024-01-31', '2024-05-01', '0')",
]);

gives([
  ["(SELECT count(*) FROM generate_series(timestamp '2024-02-01', '2025-01-01', '1 month -29 days'))", 'error 22023'],
  ["date '2024-01-01' + 2000000000", 'error 22008'],
  ["timestamp '2024-01-01' + interval '1000000 years'", 'error 22008'],
  ["to_date('21', 'CC')", 'error 0A000'],
]);
