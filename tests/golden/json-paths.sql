CREATE VIEW e AS SELECT * FROM 'events.jsonl';

-- On its own a path is JSON. JSON's null, and a key that is not there, are NULL.
SELECT n, user.name, e.user.AGE, item.tags[0], user.age IS NULL AS ageless, user IS NULL AS anonymous FROM e;
--| n: bigint | name: json | AGE: json | tags: json | ageless: boolean | anonymous: boolean
--| 1 | "Ann" | 30 | "a" | false | false
--| 2 | "Bob" | 9 | "b" | false | false
--| 3 | "\u0041nn" | NULL | NULL | true | false
--| 4 | NULL | NULL | NULL | true | true

-- It converts to what its context needs.
SELECT n FROM e WHERE user.id = 1;
--| n: bigint
--| 1
--| 3
SELECT n FROM e WHERE user.name = 'Ann' AND item.price > 9.75;
--| n: bigint
--| 3
SELECT n FROM e WHERE user.admin OR user.name LIKE 'B%' OR item.price BETWEEN -5 AND 0;
--| n: bigint
--| 1
--| 2
--| 4
SELECT n FROM e WHERE user.name IN ('Bob', 'Cy') OR user.age IN (30, 31);
--| n: bigint
--| 1
--| 2
SELECT sum(item.price), avg(item.price), count(user.age), string_agg(user.name, '+' ORDER BY n) FROM e;
--| sum: numeric | avg: double precision | count: bigint | string_agg: text
--| 117.75 | 29.4375 | 2 | Ann+Bob+Ann
SELECT upper(user.name), user.name || user.zip, concat(user.name, '/', user.age), user.age - 1, item.price * 2,
  -item.price, round(item.price), user.age::text, coalesce(user.age, 0), coalesce(user.name, 'nobody') FROM e;
--| upper: text | ?column?: text | concat: text | ?column?_1: numeric | ?column?_2: numeric | ?column?_3: numeric | round: numeric | age: text | coalesce: numeric | coalesce_1: text
--| ANN | Ann150 | Ann/30 | 29 | 19 | -9.5 | 10 | 30 | 30 | Ann
--| BOB | Bob90 | Bob/9 | 8 | 20 | -10 | 10 | 9 | 9 | Bob
--| ANN | NULL | Ann/ | NULL | 200.5 | -100.25 | 100 | NULL | 0 | Ann
--| NULL | NULL | / | NULL | -4 | 2 | -2 | NULL | 0 | nobody
SELECT user.seen + interval '1 hour', extract(day FROM user.seen), user.seen >= date '2024-01-02' FROM e WHERE n < 3;
--| ?column?: timestamptz | extract: numeric | ?column?_1: boolean
--| 2024-01-02 02:30:00+00 | 2 | true
--| 2024-01-01 13:00:00+00 | 1 | false
SELECT json_build_object('who', user.name), json_array_length(item.tags), item - 'tags' FROM e WHERE n = 1;
--| json_build_object: json | json_array_length: bigint | ?column?: json
--| {"who":"Ann"} | 2 | {"price":9.5}

-- Text beside a path is read as the kind of value that the path holds.
SELECT n, user.age > '10', user.age = '9.0', user.zip = '150', user.zip < '2' FROM e WHERE n < 3;
--| n: bigint | ?column?: boolean | ?column?_1: boolean | ?column?_2: boolean | ?column?_3: boolean
--| 1 | true | false | true | true
--| 2 | false | true | false | false
-- with ["9"]
SELECT n FROM e WHERE user.age = $1;
--| n: bigint
--| 2

-- A JSON string is never made a number, unless it is first made text.
SELECT n FROM e WHERE user.zip > 100;
--| error 22023: cannot cast a JSON string to type numeric
--| hint: To read its text as that type, take the text first, as in x.key::text or x ->> 'key'.
SELECT n FROM e WHERE user.zip::text::int > 100;
--| n: bigint
--| 1

-- Paths compare, sort, group and join by value, however the value was spelt.
SELECT n FROM e WHERE user.age > item.price;
--| n: bigint
--| 1
SELECT min(item.price), max(item.price), max(item.price) - min(item.price), count(DISTINCT user.name) FROM e;
--| min: json | max: json | ?column?: numeric | count: bigint
--| -2 | 100.25 | 102.25 | 2
SELECT n, greatest(user.age, item.price) FROM e ORDER BY item.price DESC;
--| n: bigint | greatest: json
--| 3 | 100.25
--| 2 | 10
--| 1 | 30
--| 4 | -2
SELECT user.id, count(*) FROM e GROUP BY user.id ORDER BY 1;
--| id: json | count: bigint
--| 1 | 2
--| 2 | 1
--| NULL | 1
SELECT item.price FROM e ORDER BY 1;
--| price: json
--| -2
--| 9.5
--| 10
--| 100.25
SELECT DISTINCT user.name FROM e ORDER BY 1;
--| name: json
--| "Ann"
--| "Bob"
--| NULL
SELECT n, count(*) OVER (PARTITION BY user.id) FROM e ORDER BY n;
--| n: bigint | count: bigint
--| 1 | 2
--| 2 | 1
--| 3 | 2
--| 4 | 1
SELECT a.n, b.n FROM e a JOIN e b ON a.user.id = b.user.id AND a.n < b.n;
--| n: bigint | n_1: bigint
--| 1 | 3
SELECT n, p.city FROM e JOIN 'people.csv' p ON p.id = user.id AND p.name = user.name ORDER BY n;
--| n: bigint | city: text
--| 1 | Oslo
--| 2 | Rome
--| 3 | Oslo
SELECT n FROM e WHERE user.id IN (SELECT boss FROM 'people.csv') AND item.price >= ALL (SELECT user.age FROM e WHERE n = 2) ORDER BY n;
--| n: bigint
--| 1
--| 2
--| 3
EXPLAIN SELECT n FROM e JOIN 'people.csv' p ON p.id = user.id WHERE user.name = 'Ann';
--| Project e.n
--| └─ Eddy of 2 on e.user.id::numeric = p.id
--|    ├─ Project e.n, e.user.id::numeric
--|    │  └─ Filter e.user.name::text = 'Ann'
--|    │     └─ Scan events.jsonl AS e: n, user
--|    └─ Project p.id
--|       └─ Scan people.csv AS p: id

-- A path is still one outside its subquery, and so is an element from unnest.
WITH u AS (SELECT user.name AS who, item.price AS price FROM e) SELECT lower(who), price + 1 FROM u WHERE who = 'Bob';
--| lower: text | ?column?: numeric
--| bob | 11
SELECT n, tag, upper(tag) FROM e, unnest(item.tags) tag WHERE tag = 'b' OR tag IS NULL;
--| n: bigint | tag: json | upper: text
--| 1 | "b" | B
--| 2 | "b" | B
--| 2 | NULL | NULL
SELECT sum(size), max(size) FROM e, unnest(item.sizes) size;
--| sum: numeric | max: json
--| 19 | 10

-- PostgreSQL's own operators give plain JSON, as they do there.
SELECT user -> 'age' IS NULL, (user -> 'name')::text, user ->> 'name' FROM e WHERE n = 3;
--| ?column?: boolean | text: text | ?column?_1: text
--| false | "\u0041nn" | Ann
SELECT n FROM e WHERE user -> 'id' = 1;
--| error 42883: operator does not exist: json = bigint
--| at 36: = 1;
--| hint: To use part of a JSON value as text or a number, write x.key, or x ->> 'key' with a cast.
SELECT n.x FROM e;
--| error 42804: the value before ".x" must be type json, not type bigint
--| at 8: n.x FROM e;

-- A name that the source has not shown yet is waited for, wherever it stands.
SELECT id, buyer.id FROM 'late.jsonl' WHERE coupon = 'x';
--| id: bigint | id_1: json
--| 25 | 2
SELECT 100 / count(coupon) FROM 'late.jsonl';
--| ?column?: double precision
--| 100
SELECT id FROM 'late.jsonl' JOIN (VALUES ('x')) v (coupon) USING (coupon);
--| id: bigint
--| 25
SELECT cupon FROM 'late.jsonl';
--| error 42703: column "cupon" does not exist
--| at 8: cupon FROM 'late.jsonl';
--| hint: Did you mean "coupon"?
SELECT 100 / count(cupon) FROM 'late.jsonl';
--| error 42703: column "cupon" does not exist
--| at 20: cupon) FROM 'late.jsonl'
--| hint: Did you mean "coupon"?
SELECT id, count(*) FROM 'late.jsonl' GROUP BY idd;
--| error 42703: column "idd" does not exist
--| at 48: idd;
--| hint: Did you mean "id"?
