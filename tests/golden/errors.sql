CREATE VIEW people AS SELECT * FROM 'people.csv';

-- Names
SELECT nmae FROM people;
--| error 42703: column "nmae" does not exist
--| at 8: nmae FROM people;
--| hint: Did you mean "name"?
SELECT salary FROM people;
--| error 42703: column "salary" does not exist
--| at 8: salary FROM people;
--| hint: The columns are "id", "name", "city", "born", "boss", "Height Cm".
SELECT id FROM people WHERE city = "Oslo";
--| error 42703: column "Oslo" does not exist
--| at 36: "Oslo";
--| hint: Text goes in single quotes; double quotes name a column.
SELECT p.nmae FROM people p;
--| error 42703: column "p.nmae" does not exist
--| at 8: p.nmae FROM people p;
--| hint: Did you mean "name"?
SELECT peple.id FROM people;
--| error 42P01: missing FROM-clause entry for table "peple"
--| at 8: peple.id FROM people;
--| hint: Did you mean "people"?
SELECT id FROM people a, people b;
--| error 42702: column reference "id" is ambiguous
--| at 8: id FROM people a, people
--| hint: Put its table's name or alias before it.
SELECT 1 FROM people, people;
--| error 42712: table name "people" specified more than once
--| at 23: people;
--| hint: Give each its own alias.
SELECT * FROM peple;
--| error 42P01: relation "peple" does not exist
--| at 15: peple;
--| hint: Did you mean "people"?
SELECT * FROM people.csv;
--| error 42P01: relation "people.csv" does not exist
--| at 15: people.csv;
--| hint: To read a file or URL, put it in single quotes: FROM 'people.csv'.
SELECT * FROM people JOIN 'sales.csv' USING (persn);
--| error 42703: column "persn" in USING, in the left table, does not exist
--| at 27: 'sales.csv' USING (persn
--| hint: The columns are "id", "name", "city", "born", "boss", "Height Cm".
SELECT id::intger FROM people;
--| error 42704: type "intger" does not exist
--| at 12: intger FROM people;
--| hint: Did you mean "integer"?

-- An unknown function or table is reported before any source is opened.
SELECT uper(name) FROM 'absent.csv';
--| error 42883: function uper does not exist
--| at 8: uper(name) FROM 'absent.
--| hint: Did you mean "upper"?
SELECT * FROM 'absent.csv', peple;
--| error 42P01: relation "peple" does not exist
--| at 29: peple;
--| hint: Did you mean "people"?
SELECT * FROM read_cvs('people.csv');
--| error 42883: function read_cvs does not exist
--| at 15: read_cvs('people.csv');
--| hint: Did you mean "read_csv"?
SELECT ifnull(city, '') FROM people;
--| error 42883: function ifnull does not exist
--| at 8: ifnull(city, '') FROM pe
--| hint: Use coalesce(a, b).
SELECT * FROM 'absent.csv';
--| error 58P01: file "absent.csv" does not exist

-- Types
SELECT upper(id) FROM people;
--| error 42883: function upper(bigint) does not exist
--| at 8: upper(id) FROM people;
--| hint: It takes (text).
SELECT born + born FROM people;
--| error 42883: operator does not exist: date + date
--| at 13: + born FROM people;
--| hint: Add a cast, as in CAST(x AS text) or x::numeric.
SELECT id FROM people WHERE born = 'soon';
--| error 22007: invalid input syntax for type date: "soon"
--| at 36: 'soon';
--| hint: Write it like 2024-05-31 20:00:00, or give its layout to to_date or to_timestamp.
SELECT id FROM people WHERE id;
--| error 42804: argument of WHERE must be type boolean, not type bigint
--| at 29: id;
SELECT CASE WHEN id = 1 THEN born ELSE id END FROM people;
--| error 42804: CASE types date and bigint cannot be matched
--| at 8: CASE WHEN id = 1 THEN bo
--| hint: Cast them to one type, such as text.
SELECT born::int FROM people;
--| error 42846: cannot cast type date to bigint
--| at 14: int FROM people;
SELECT make_interval(day => 3);
--| error 42883: make_interval cannot take "day" here
--| at 8: make_interval(day => 3);
--| hint: Did you mean "days"?

-- A column that was read as text
SELECT sum(code) FROM 'sales.csv';
--| error 42883: function sum(text) does not exist (sales.csv, line 3: column "code" is text because "unsure" is not a number or a date)
--| at 8: sum(code) FROM 'sales.cs
--| hint: If it stands for no value, use the option null_text => 'unsure'. Otherwise correct it.
SELECT id FROM 'sales.csv' WHERE code > 5;
--| error 42883: operator does not exist: text > bigint (sales.csv, line 3: column "code" is text because "unsure" is not a number or a date)
--| at 39: > 5;
--| hint: If it stands for no value, use the option null_text => 'unsure'. Otherwise correct it.
SELECT coalesce(code, 0) FROM 'sales.csv';
--| error 42804: COALESCE types text and bigint cannot be matched (sales.csv, line 3: column "code" is text because "unsure" is not a number or a date)
--| at 8: coalesce(code, 0) FROM '
--| hint: If it stands for no value, use the option null_text => 'unsure'. Otherwise correct it.
SELECT sum(code) FROM read_csv('sales.csv', null_text => 'unsure', columns => '{"code": "numeric"}');
--| sum: numeric
--| 29

-- Grouping and ordering
SELECT name, count(*) FROM people GROUP BY city;
--| error 42803: column "name" must appear in the GROUP BY clause or be used in an aggregate function
--| at 8: name, count(*) FROM peop
--| hint: Add it to GROUP BY, or if it is the same throughout each group, put it in any_value().
SELECT id FROM people WHERE count(*) > 1;
--| error 42803: aggregate functions are not allowed in WHERE
--| at 29: count(*) > 1;
--| hint: Put the condition in HAVING.
SELECT id FROM people WHERE rank() OVER (ORDER BY id) = 1;
--| error 42P20: window functions are not allowed in WHERE
--| at 29: rank() OVER (ORDER BY id
SELECT id FROM people ORDER BY 2;
--| error 42P10: ORDER BY position 2 is not in select list
--| at 32: 2;
SELECT id FROM people ORDER BY 'name';
--| error 42601: non-integer constant in ORDER BY
--| at 32: 'name';
--| hint: Single quotes make text. To name a column, use double quotes.
SELECT DISTINCT city FROM people ORDER BY id;
--| error 42P10: for SELECT DISTINCT, ORDER BY expressions must appear in select list
--| at 43: id;
SELECT id FROM people LIMIT -1;
--| error 2201W: LIMIT must not be negative
SELECT id, name FROM people UNION SELECT 1;
--| error 42601: each part of UNION must have the same number of columns

-- Rows
SELECT (SELECT id FROM people);
--| error 21000: more than one row returned by a subquery used as an expression
SELECT name::int FROM people;
--| error 22P02: invalid input syntax for type bigint: "Ann"

-- Syntax
SELECT id FORM people;
--| error 42601: syntax error at or near "people"
--| at 16: people;
SELECT TOP 5 * FROM people;
--| error 42601: syntax error at or near "5"
--| at 12: 5 * FROM people;
--| hint: There is no TOP. End the query with LIMIT.
SELECT 'unclosed;
--| error 42601: unterminated quoted string
--| at 8: 'unclosed;

-- Recursion that does not end
SET max_recursion_depth = 50;
WITH RECURSIVE r(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM r) SELECT max(n) FROM r;
--| error 54000: recursive query "r" has not ended after 50 rounds
--| hint: Check its stopping condition; for data with cycles, use UNION instead of UNION ALL. SET max_recursion_depth raises the limit.
SET max_recursion_rows = 1000;
WITH RECURSIVE r(n) AS (SELECT 1 UNION ALL SELECT n FROM r, generate_series(1, 9)) SELECT max(n) FROM r;
--| error 54000: recursive query "r" has not ended after 1000 rows, or their worth of long values
--| hint: Check its stopping condition; for data with cycles, use UNION instead of UNION ALL. SET max_recursion_rows raises the limit.
WITH RECURSIVE r(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM r) SELECT n FROM r LIMIT 2;
--| n: bigint
--| 1
--| 2
WITH RECURSIVE r(n) AS (SELECT n FROM r) SELECT n FROM r;
--| error 42P19: recursive query "r" must have the form: start UNION [ALL] step, with only the step naming it
--| at 39: r) SELECT n FROM r;
