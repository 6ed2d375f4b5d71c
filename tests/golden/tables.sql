CREATE TABLE stock (id int PRIMARY KEY, item varchar(5) NOT NULL, price numeric(5, 2) DEFAULT 1, since date);
INSERT INTO stock VALUES (1, 'nut', 0.125, '2024-01-01'), (2, 'bolt', DEFAULT, NULL);
INSERT INTO stock (item, id, since) SELECT name, id + 10, '2024-06-01' FROM 'people.csv' WHERE city = 'Oslo';
UPDATE stock s SET price = price * 2, item = upper(item) WHERE EXISTS (SELECT FROM 'sales.csv' WHERE person = s.id);
DELETE FROM stock WHERE since > '2024-03-01' AND id > 11;
SELECT * FROM stock ORDER BY id;
--| id: bigint | item: text | price: numeric | since: date
--| 1 | NUT | 0.26 | 2024-01-01
--| 2 | BOLT | 2.00 | NULL
--| 11 | Ann | 1.00 | 2024-06-01
DESCRIBE stock;
--| column_name: text | column_type: text
--| id | bigint
--| item | text
--| price | numeric
--| since | date

-- A statement that fails changes nothing.
INSERT INTO stock VALUES (3, 'pin'), (1, 'again');
--| error 23505: duplicate key (id)=(1) violates a unique constraint of relation "stock"
INSERT INTO stock (id) VALUES (3);
--| error 23502: null value in column "item" of relation "stock" violates not-null constraint
INSERT INTO stock VALUES (3, 'washer');
--| error 22001: value too long for type character varying(5)
INSERT INTO stock VALUES (3, 'pin', 1000);
--| error 22003: numeric field overflow
--| hint: This type holds only values below 10^3.
INSERT INTO stock VALUES (true, 'pin');
--| error 42804: column "id" is of type bigint but expression is of type boolean
--| at 27: true, 'pin');
--| hint: Cast it, as in CAST(x AS bigint).
INSERT INTO stock (id, item) SELECT code, 'pin' FROM 'sales.csv';
--| error 42804: column "id" is of type bigint but expression is of type text (sales.csv, line 3: column "code" is text because "unsure" is not a number or a date)
--| at 13: stock (id, item) SELECT
--| hint: If it stands for no value, use the option null_text => 'unsure'. Otherwise correct it.
INSERT INTO stock (id, item) VALUES (3);
--| error 42601: INSERT has more target columns than expressions
--| at 38: 3);
UPDATE stock SET prise = 1;
--| error 42703: column "prise" of relation "stock" does not exist
--| hint: Did you mean "price"?
UPDATE stock SET id = 1;
--| error 23505: duplicate key (id)=(1) violates a unique constraint of relation "stock"
SELECT count(*), sum(id) FROM stock;
--| count: bigint | sum: bigint
--| 3 | 14

-- UPDATE decides once for each row.
CREATE TABLE pairs AS SELECT 0 AS a, 0 AS b FROM generate_series(1, 200);
UPDATE pairs SET a = 1, b = 1 WHERE random() < 0.5;
SELECT count(*) FROM pairs WHERE a <> b;
--| count: bigint
--| 0

-- Indexes
CREATE UNIQUE INDEX by_item ON stock (item);
INSERT INTO stock VALUES (3, 'NUT');
--| error 23505: duplicate key (item)=(NUT) violates a unique constraint of relation "stock"
DROP INDEX by_item;
INSERT INTO stock VALUES (3, 'NUT');

-- Views
CREATE VIEW cheap (what) AS SELECT item, price FROM stock WHERE price < 1;
CREATE VIEW cheapest AS SELECT min(what) FROM cheap;
SELECT * FROM cheap, cheapest;
--| what: text | price: numeric | min: text
--| NUT | 0.26 | NUT
CREATE VIEW cheap AS SELECT 1;
--| error 42P07: relation "cheap" already exists
--| at 13: cheap AS SELECT 1;
CREATE VIEW wrong AS SELECT prise FROM stock;
--| error 42703: column "prise" does not exist
--| at 29: prise FROM stock;
--| hint: Did you mean "price"?
DELETE FROM cheap;
--| error 42809: "cheap" is a view, not a table
--| at 13: cheap;
--| hint: Only tables made by CREATE TABLE can be changed, and only those and single files indexed.
DROP TABLE cheap;
--| error 42809: "cheap" is not a table
SHOW TABLES;
--| name: text | kind: text
--| stock | table
--| pairs | table
--| cheap | view
--| cheapest | view
DROP TABLE stock CASCADE;
SHOW TABLES;
--| name: text | kind: text
--| pairs | table

-- A file is not read until the view is.
CREATE VIEW later AS SELECT nmae FROM 'people.csv';
SELECT * FROM later;
--| error 42703: in view "later": column "nmae" does not exist
--| at 15: later;
--| hint: Did you mean "name"?
CREATE OR REPLACE VIEW later AS SELECT * FROM later;
SELECT * FROM later;
--| error 54001: in view "later": the query is too complex, with its views and common tables written out
--| at 15: later;
--| hint: It may nest 200 deep and hold 5000 subqueries. Check for a view that reads itself.
