CREATE VIEW people AS SELECT * FROM 'people.csv';
CREATE VIEW sales AS SELECT * FROM 'sales.csv';

-- Constants are folded, and columns that nothing reads are not scanned.
EXPLAIN SELECT name FROM people WHERE born < date '2000-01-01' - 365 * 2 AND (true OR id = 1);
--| Project name
--| └─ Filter born < '1998-01-01'
--|    └─ Scan people.csv: name, born

-- Filters go down to their tables, and inner joins become one eddy. A self-join shows its aliases.
EXPLAIN SELECT p.name, boss.name AS boss, amount FROM people p JOIN people boss ON boss.id = p.boss, sales s
  WHERE s.person = p.id AND p.city = 'Oslo' AND qty > 1 AND p.born > boss.born;
--| Project p.name, boss.name AS boss, s.amount
--| └─ Eddy of 3 on p.boss = boss.id AND p.id = s.person where p.born > boss.born
--|    ├─ Project p.id, p.name, p.born, p.boss
--|    │  └─ Filter p.city = 'Oslo'
--|    │     └─ Scan people.csv AS p: id, name, city, born, boss
--|    ├─ Scan people.csv AS boss: id, name, born
--|    └─ Project s.person, s.amount
--|       └─ Filter s.qty > 1
--|          └─ Scan sales.csv AS s: person, amount, qty
EXPLAIN SELECT a.id FROM 'sales.csv' a, 'sales.csv' b
  WHERE (a.person = b.person AND a.qty = 1 AND b.qty = 2) OR (a.person = b.person AND a.qty = 3 AND b.qty = 4);
--| Project a.id
--| └─ Eddy of 2 on a.person = b.person where (a.qty = 1 AND b.qty = 2) OR (a.qty = 3 AND b.qty = 4)
--|    ├─ Filter a.qty = 1 OR a.qty = 3
--|    │  └─ Scan sales.csv AS a: id, person, qty
--|    └─ Filter b.qty = 2 OR b.qty = 4
--|       └─ Scan sales.csv AS b: person, qty

-- An outer join whose padding a filter rejects is an inner one.
EXPLAIN SELECT name FROM people p LEFT JOIN sales s ON s.person = p.id WHERE qty > 1;
--| Project p.name
--| └─ Eddy of 2 on p.id = s.person
--|    ├─ Scan people.csv AS p: id, name
--|    └─ Project s.person
--|       └─ Filter s.qty > 1
--|          └─ Scan sales.csv AS s: person, qty
EXPLAIN SELECT name FROM people p LEFT JOIN sales s ON s.person = p.id AND qty > 1 WHERE amount IS NULL;
--| Project p.name
--| └─ Filter s.amount IS NULL
--|    └─ Left join on p.id = s.person
--|       ├─ Scan people.csv AS p: id, name
--|       └─ Project s.person, s.amount
--|          └─ Filter s.qty > 1
--|             └─ Scan sales.csv AS s: person, amount, qty

-- A test that can fail stays above the join, and a forgiving copy goes below.
EXPLAIN SELECT name FROM people p JOIN sales s ON s.person = p.id WHERE 10 / qty > 3;
--| Project p.name
--| └─ Filter (10 / s.qty) > 3
--|    └─ Eddy of 2 on p.id = s.person
--|       ├─ Scan people.csv AS p: id, name
--|       └─ Filter maybe((10 / s.qty) > 3)
--|          └─ Scan sales.csv AS s: person, qty

-- Subqueries become joins. A semi join against few rows goes to the table that it tests.
EXPLAIN SELECT id FROM sales s WHERE amount > (SELECT avg(amount) FROM sales x WHERE x.person = s.person);
--| Project s.id
--| └─ Filter s.amount > (sum(x.amount) / coalesce(count(x.amount), 0))
--|    └─ Eddy of 2 on s.person IS NOT DISTINCT FROM x.person where maybe(s.amount > (sum(x.amount) / coalesce(count(x.amount), 0)))
--|       ├─ Scan sales.csv AS s: id, person, amount
--|       └─ Aggregate sum(x.amount), count(x.amount) by x.person
--|          └─ Project x.amount, x.person
--|             └─ Filter x.person = x.person
--|                └─ Scan sales.csv AS x: person, amount
EXPLAIN SELECT name FROM people p WHERE NOT EXISTS (SELECT FROM sales WHERE person = p.id);
--| Project p.name
--| └─ Anti join on p.id = sales.person
--|    ├─ Scan people.csv AS p: id, name
--|    └─ Scan sales.csv AS sales: person
EXPLAIN SELECT name FROM people p JOIN sales s ON s.person = p.id WHERE p.id IN (VALUES (1), (2));
--| Project p.name
--| └─ Semi join on p.id = column1
--|    ├─ Project p.id, p.name
--|    │  └─ Eddy of 2 on p.id = s.person
--|    │     ├─ Scan people.csv AS p: id, name
--|    │     └─ Scan sales.csv AS s: person
--|    └─ Values: 2 rows
EXPLAIN SELECT name FROM people WHERE id NOT IN (SELECT person FROM sales);
--| Project people.name
--| └─ Eddy of 2 where NOT (bool_or(sales.person IS NULL) IS NOT NULL AND (bool_or(sales.person IS NULL) OR people.id IS NULL) AND NULL)
--|    ├─ Anti join on people.id = sales.person
--|    │  ├─ Scan people.csv AS people: id, name
--|    │  └─ Read shared #16
--|    └─ Aggregate bool_or(sales.person IS NULL)
--|       └─ Project sales.person IS NULL
--|          └─ Read shared #16
--| Shared #16: Scan sales.csv AS sales: person

-- A subquery that is an operand of BETWEEN runs once.
EXPLAIN SELECT name FROM people WHERE (SELECT max(qty) FROM sales) BETWEEN boss AND id;
--| Project people.name
--| └─ Eddy of 2 where max(sales.qty) >= people.boss AND max(sales.qty) <= people.id
--|    ├─ Scan people.csv AS people: id, name, boss
--|    └─ Aggregate max(sales.qty)
--|       └─ Scan sales.csv AS sales: qty

-- A common table is shared if it is read twice, and otherwise written in place.
EXPLAIN WITH t AS (SELECT person, sum(qty) AS n FROM sales GROUP BY 1) SELECT * FROM t WHERE person = 1;
--| Project person, sum(qty) AS n
--| └─ Aggregate sum(qty) by person
--|    └─ Filter person = 1
--|       └─ Scan sales.csv: person, qty
EXPLAIN WITH t AS (SELECT person, sum(qty) AS n FROM sales GROUP BY 1)
  SELECT a.person, b.person FROM t a JOIN t b ON a.n < b.n;
--| Project a.person, b.person
--| └─ Eddy of 2 where a.n < b.n
--|    ├─ Project sales.person AS a.person, sum(sales.qty) AS a.n
--|    │  └─ Read shared #10
--|    └─ Project sales.person AS b.person, sum(sales.qty) AS b.n
--|       └─ Read shared #10
--| Shared #10: Aggregate sum(sales.qty) by sales.person
--| └─ Scan sales.csv AS sales: person, qty

-- LIMIT joins a sort, to make a top-k.
EXPLAIN SELECT upper(name) FROM people ORDER BY born DESC LIMIT 2 OFFSET 1;
--| Project upper
--| └─ Top 2 after 1 by born DESC
--|    └─ Project born, upper(name) AS upper
--|       └─ Scan people.csv: name, born
EXPLAIN SELECT id FROM people UNION ALL SELECT id FROM sales LIMIT 3;
--| Project id
--| └─ Limit 3
--|    └─ Union all
--|       ├─ Project people.id
--|       │  └─ Scan people.csv AS people: id
--|       └─ Project sales.id
--|          └─ Scan sales.csv AS sales: id

-- What a recursion's step does not change is computed once.
EXPLAIN WITH RECURSIVE chain AS (SELECT 1 AS id UNION SELECT p.id FROM chain JOIN people p ON p.boss = chain.id)
  SELECT * FROM chain;
--| Project id
--| └─ Recursive union chain: the last branch is the step
--|    ├─ Project 1 AS id
--|    │  └─ Values: 1 row
--|    ├─ Scan people.csv AS p: id, boss
--|    └─ Project p.id
--|       └─ Eddy of 2 on chain.id = p.boss
--|          ├─ Project id AS chain.id
--|          │  └─ Read input: id
--|          └─ Read input: p.id, p.boss

EXPLAIN SELECT person, rank() OVER (ORDER BY sum(amount) DESC) FROM sales GROUP BY person HAVING count(*) > 1;
--| Project person, rank()
--| └─ Window rank() order by sum(amount) DESC
--|    └─ Project person, sum(amount)
--|       └─ Filter count(*) > 1
--|          └─ Aggregate sum(amount), count(*) by person
--|             └─ Scan sales.csv: person, amount
EXPLAIN SELECT DISTINCT n FROM sales, generate_series(1, qty) n WHERE id IN (1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12);
--| Project generate_series AS n
--| └─ Distinct generate_series
--|    └─ Project generate_series
--|       └─ Expand generate_series(1, qty)
--|          └─ Filter id IN (1, 2, 3, 4, 5, 6, and 6 more)
--|             └─ Scan sales.csv: id, qty
EXPLAIN ANALYZE SELECT city, count(*) FROM people WHERE id > 1 GROUP BY city;
--| Project city, count(*)  [3 rows, 0 ms]
--| └─ Aggregate count(*) by city  [3 rows, 0 ms]
--|    └─ Project city  [3 rows, 0 ms]
--|       └─ Filter id > 1  [3 rows, 0 ms]
--|          └─ Scan people.csv: id, city  [4 rows, 0 ms]
--| Read people.csv: 4 records, 140 bytes, 0 requests, done
--| Time: 0 ms
