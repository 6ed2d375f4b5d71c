-- The select list, and the names of its columns.
SELECT * FROM 'people.csv';
--| id: bigint | name: text | city: text | born: date | boss: bigint | Height Cm: numeric
--| 1 | Ann | Oslo | 1980-02-29 | NULL | 171.5
--| 2 | Bob | Rome | 1991-07-04 | 1 | 180
--| 3 | Cy | NULL | 2001-12-31 | 1 | NULL
--| 4 | Di | Oslo | 1975-01-15 | 2 | 165.25
SELECT ID, "Height Cm" AS Height, upper(name), id + 1, born::text, FROM 'people.csv' WHERE id = 1;
--| id: bigint | Height: numeric | upper: text | ?column?: bigint | born: text
--| 1 | 171.5 | ANN | 2 | 1980-02-29
SELECT p.id, s.id, s.id FROM 'people.csv' p JOIN 'sales.csv' s ON s.person = p.id WHERE qty = 3;
--| id: bigint | id_1: bigint | id_2: bigint
--| 2 | 3 | 3
SELECT people.name FROM 'people.csv' WHERE people.id = 2;
--| name: text
--| Bob
SELECT row_to_json(p) FROM 'people.csv' p WHERE id = 3;
--| row_to_json: json
--| {"id":3,"name":"Cy","city":null,"born":"2001-12-31","boss":1,"Height Cm":null}

-- WHERE
SELECT id FROM 'people.csv' WHERE city = 'Oslo' AND born < '1980-01-01' OR name LIKE 'C%';
--| id: bigint
--| 3
--| 4
SELECT id FROM 'people.csv' WHERE boss NOT IN (2, NULL) OR "Height Cm" BETWEEN 170 AND 175;
--| id: bigint
--| 1

-- Joins
SELECT name, amount FROM 'people.csv' p FULL JOIN 'sales.csv' s ON s.person = p.id ORDER BY 1, 2;
--| name: text | amount: numeric
--| Ann | 10.5
--| Ann | 20.25
--| Bob | 5
--| Bob | NULL
--| Cy | NULL
--| Di | NULL
--| NULL | 100
SELECT name, last.id FROM 'people.csv' p,
  LATERAL (SELECT id FROM 'sales.csv' WHERE person = p.id ORDER BY at DESC LIMIT 1) last ORDER BY 1;
--| name: text | id: bigint
--| Ann | 2
--| Bob | 4

-- GROUP BY and HAVING may use aliases.
SELECT date_trunc('month', at)::date AS month, sum(amount) AS total FROM 'sales.csv'
  GROUP BY month HAVING total > 50;
--| month: date | total: numeric
--| 2024-03-01 | 100
SELECT city, boss, count(*), grouping(city, boss) FROM 'people.csv' GROUP BY ROLLUP (city, boss) ORDER BY 1, 4, 2;
--| city: text | boss: bigint | count: bigint | grouping: bigint
--| Oslo | 2 | 1 | 0
--| Oslo | NULL | 1 | 0
--| Oslo | NULL | 2 | 1
--| Rome | 1 | 1 | 0
--| Rome | NULL | 1 | 1
--| NULL | 1 | 1 | 0
--| NULL | NULL | 1 | 1
--| NULL | NULL | 4 | 3

-- Windows, DISTINCT, ORDER BY and LIMIT
SELECT id, sum(amount) OVER (ORDER BY at), lag(qty) OVER (PARTITION BY person ORDER BY id) FROM 'sales.csv' ORDER BY id;
--| id: bigint | sum: numeric | lag: bigint
--| 1 | 10.5 | NULL
--| 2 | 30.75 | 1
--| 3 | 35.75 | NULL
--| 4 | 35.75 | 3
--| 5 | 135.75 | NULL
SELECT DISTINCT ON (person) person, id FROM 'sales.csv' ORDER BY person, qty DESC;
--| person: bigint | id: bigint
--| 1 | 2
--| 2 | 4
--| 9 | 5
SELECT name FROM 'people.csv' ORDER BY city DESC NULLS LAST, id LIMIT 2 OFFSET 1;
--| name: text
--| Ann
--| Di
SELECT id FROM 'sales.csv' ORDER BY id DESC LIMIT (SELECT count(*) / 2 FROM 'people.csv');
--| id: bigint
--| 5
--| 4

-- Set operations and WITH
SELECT id FROM 'people.csv' EXCEPT SELECT person FROM 'sales.csv' UNION ALL SELECT 0.5 ORDER BY 1;
--| id: numeric
--| 0.5
--| 3
--| 4
WITH RECURSIVE chain AS (
  SELECT id, name AS path FROM 'people.csv' WHERE boss IS NULL
  UNION ALL
  SELECT p.id, path || ' > ' || name FROM chain JOIN 'people.csv' p ON p.boss = chain.id
) SELECT path FROM chain ORDER BY id;
--| path: text
--| Ann
--| Ann > Bob
--| Ann > Cy
--| Ann > Bob > Di

-- A volatile operand is evaluated once, so every row takes a branch, and no row lies in an empty range.
SELECT count(CASE floor(random() * 2) WHEN 0 THEN 0 WHEN 1 THEN 1 END) FROM generate_series(1, 1000);
--| count: bigint
--| 1000
SELECT count(*) FROM generate_series(1, 1000) WHERE random() BETWEEN 0.6 AND 0.4;
--| count: bigint
--| 0
