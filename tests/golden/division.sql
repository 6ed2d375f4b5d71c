-- Division keeps the fraction, and gives a double.
SELECT 7 / 2, 1 / 3, div(7, 2), 7 % 2, avg(qty) FROM 'sales.csv';
--| ?column?: double precision | ?column?_1: double precision | div: bigint | ?column?_2: bigint | avg: double precision
--| 3.5 | 0.3333333333333333 | 3 | 1 | 3

-- A quotient of exact numbers rounds as PostgreSQL's numeric does. Any other double rounds to even.
SELECT round(5 / 2), (5 / 2)::int, round(-5 / 2), round(5::float / 2), round((5 / 2)::float), round(107 / 40, 2);
--| round: double precision | int4: bigint | round_1: double precision | round_2: double precision | round_3: double precision | round_4: numeric
--| 3 | 3 | -3 | 2 | 2 | 2.68
SELECT round(mean), mean::int, round(mean + 2) FROM (SELECT avg(qty) AS mean FROM 'sales.csv' WHERE qty IN (2, 3)) t;
--| round: double precision | mean: bigint | round_1: double precision
--| 3 | 3 | 5

-- Where only a whole number will do, a division of whole numbers truncates.
SELECT substr(name, 1, length(name) / 2 + 1), born + id / 2, repeat('*', id * 3 / 2) FROM 'people.csv';
--| substr: text | ?column?: date | repeat: text
--| An | 1980-02-29 | *
--| Bo | 1991-07-05 | ***
--| Cy | 2002-01-01 | ****
--| Di | 1975-01-17 | ******
SELECT born + half FROM (SELECT born, id / 2 AS half FROM 'people.csv') t;
--| error 42883: operator does not exist: date + double precision
--| at 13: + half FROM (SELECT born
--| hint: / keeps the fraction. For a whole number, write div(a, b), or SET integer_division = on.
SELECT left(name, "Height Cm" / 100) FROM 'people.csv';
--| error 42883: function left(text, double precision) does not exist
--| at 8: left(name, "Height Cm" /
--| hint: / keeps the fraction. For a whole number, write div(a, b), or SET integer_division = on.

SET integer_division = on;
SELECT 7 / 2, -7 / 2, 7 / 2.0;
--| ?column?: bigint | ?column?_1: bigint | ?column?_2: double precision
--| 3 | -3 | 3.5
SELECT 1 / 0;
--| error 22012: division by zero
