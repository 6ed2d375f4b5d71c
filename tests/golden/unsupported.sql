CREATE TABLE t (a int, b int);

SELECT (a, b) FROM t;
--| error 0A000: a row value outside a comparison is not supported
--| at 8: (a, b) FROM t;
SELECT ARRAY[[1], [2]];
--| error 0A000: an array of arrays is not supported
--| at 8: ARRAY[[1], [2]];
SELECT 1::money;
--| error 0A000: type money is not supported
--| at 11: money;
SELECT 'infinity'::date;
--| error 0A000: an infinite date is not supported
--| at 8: 'infinity'::date;
--| hint: Use NULL or a distant date.
SELECT interval '1-2' year to month;
--| error 0A000: an interval with a field qualifier, other than a whole number of that field, is not supported
--| at 8: interval '1-2' year to m
--| hint: Write it as in INTERVAL '1 day 2 hours'.
SELECT jsonb_path_query('{}', '$.a');
--| error 0A000: function jsonb_path_query is not supported
--| at 8: jsonb_path_query('{}', '
SELECT 'a' COLLATE "de_DE";
--| error 0A000: COLLATE other than "C" is not supported
--| at 12: COLLATE "de_DE";
--| hint: Text compares by code point. To ignore case, compare lower(x).
SELECT json_each('{}');
--| error 0A000: json_each in a select list is not supported
--| at 8: json_each('{}');
--| hint: Call it in FROM instead.
SELECT round(x => 1);
--| error 0A000: a named argument to round is not supported
--| at 8: round(x => 1);
SELECT (SELECT count(t.a)) FROM t;
--| error 0A000: an aggregate over only an enclosing query's columns is not supported
--| at 16: count(t.a)) FROM t;
SELECT count(DISTINCT a) OVER () FROM t;
--| error 0A000: DISTINCT, ORDER BY or WITHIN GROUP in a window function is not supported
--| at 8: count(DISTINCT a) OVER (
SELECT rank(1) WITHIN GROUP (ORDER BY a) FROM t;
--| error 0A000: rank WITHIN GROUP is not supported
--| at 8: rank(1) WITHIN GROUP (OR
SELECT * FROM t x FULL JOIN t y ON EXISTS (SELECT FROM t WHERE a = x.a AND b = y.b);
--| error 0A000: a subquery that reads both sides of a full join, in its condition, is not supported
--| at 29: t y ON EXISTS (SELECT FR
SELECT * FROM t TABLESAMPLE SYSTEM (10);
--| error 0A000: TABLESAMPLE is not supported
--| at 15: t TABLESAMPLE SYSTEM (10
SELECT * FROM json_to_recordset('[]') AS r (a int);
--| error 0A000: a column definition list is not supported
--| at 45: a int);
SELECT * FROM t LIMIT random() * 10;
--| error 0A000: a volatile function in LIMIT is not supported
--| at 32: * 10;
SELECT * FROM t FOR UPDATE;
--| error 0A000: FOR UPDATE or FOR SHARE is not supported
INSERT INTO t VALUES (1, 2) RETURNING a;
--| error 0A000: RETURNING is not supported
--| at 39: a;
INSERT INTO t VALUES (1, 2) ON CONFLICT DO NOTHING;
--| error 0A000: ON CONFLICT is not supported
--| at 29: ON CONFLICT DO NOTHING;
UPDATE t SET a = 1 FROM t u;
--| error 0A000: UPDATE ... FROM is not supported
--| at 25: t u;
CREATE TABLE u (id serial);
--| error 0A000: type serial is not supported
--| at 20: serial);
CREATE TABLE u (id int CHECK (id > 0));
--| error 0A000: a CHECK constraint is not supported
--| at 24: CHECK (id > 0));
ALTER TABLE t ADD COLUMN c int;
--| error 0A000: ALTER TABLE is not supported
--| at 1: ALTER TABLE t ADD COLUMN
BEGIN;
--| error 0A000: BEGIN is not supported
--| at 1: BEGIN;
