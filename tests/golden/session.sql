DESCRIBE 'sales.csv';
--| column_name: text | column_type: text
--| id | bigint
--| person | bigint
--| amount | numeric
--| qty | bigint
--| at | timestamp
--| code | text
DESCRIBE SELECT qty / 2 AS half, ARRAY[id], at - at, sum(amount) OVER () FROM 'sales.csv';
--| column_name: text | column_type: text
--| half | double precision
--| array | bigint[]
--| ?column? | interval
--| sum | numeric

-- Settings
SET refinement = reevaluate;
SHOW refinement;
--| refinement: text
--| reevaluate
RESET refinement;
SHOW refinement;
--| refinement: text
--| differential
SET refinment = reevaluate;
--| error 42704: there is no setting "refinment"
--| at 5: refinment = reevaluate;
--| hint: Did you mean "refinement"?
SET routing = 'random';
--| error 22023: invalid value for setting "routing": "random"
--| at 5: routing = 'random';
--| hint: It must be one of adaptive, lottery, fixed.
SET timezone = 'Mars/Olympus';
--| error 22023: time zone "Mars/Olympus" not recognized
--| hint: Use a name such as UTC or America/New_York.

-- As in PostgreSQL, a number counts hours east.
SET TIME ZONE -7;
SELECT timestamptz '2024-01-01 00:00Z';
--| timestamptz: timestamptz
--| 2023-12-31 17:00:00-07
SET TIME ZONE 'Europe/Oslo';
SELECT timestamptz '2024-07-01 00:00Z', now(), current_date;
--| timestamptz: timestamptz | now: timestamptz | current_date: date
--| 2024-07-01 02:00:00+02 | 2025-01-01 01:00:00+01 | 2025-01-01

-- A string parameter takes its type from where it stands.
-- with ["1990-01-01", 1]
SELECT name FROM 'people.csv' WHERE born > $1 ORDER BY id LIMIT $2;
--| name: text
--| Bob
-- with [1, 2.5, "a", true, null, [1, 2], {"k": 1}]
SELECT $1 AS a, $2 AS b, $3 AS c, $4 AS d, $5 AS e, $6 AS f, $7 AS g;
--| a: bigint | b: numeric | c: text | d: boolean | e: unknown | f: bigint[] | g: json
--| 1 | 2.5 | a | true | NULL | {1,2} | {"k":1}
-- with [[1, 4], "people.csv"]
SELECT name FROM read_csv($2) WHERE id = ANY ($1);
--| name: text
--| Ann
--| Di
-- with ["x'; DROP TABLE t; --"]
SELECT $1;
--| ?column?: text
--| x'; DROP TABLE t; --
-- with ["many"]
SELECT 1 + $1;
--| error 22P02: invalid input syntax for type bigint: "many"
--| at 12: $1;
-- with [1]
SELECT $2;
--| error 42P02: there is no parameter $2
--| at 8: $2;
--| hint: 1 value was given.
-- with [1]
CREATE VIEW v AS SELECT $1;
--| error 0A000: a parameter in a view is not supported
--| at 13: v AS SELECT $1;
