-- Subqueries
select name from c where not exists (select from o where cid=c.id)
select name from c where id not in (select cid from o)
select name, (select sum(amt) from o where cid=c.id) s from c order by s desc nulls last, name
select name from c order by (select count(*) from o where cid=c.id), name
select * from o where amt > all (select amt from o x where x.cid=2 and amt is not null)
select * from o where (cid,amt) in (select cid,max(amt) from o group by cid)
select * from o where (cid,qty) = (select 1,2)
select * from o where (cid,qty) > (1,1) order by id
select * from o where (cid,qty) in ((1,1),(2,3))
select * from o where (cid,qty) is distinct from (1,1)
select (select id from o)
select case when id>100 then (select id from o) else 0 end from c
select case when qty>1 then (select 10/(o.qty-1)) end from o
select cid, (select name from c where id=cid) from o group by cid
select sum((select 1 from c where id=cid)) from o
select cid from o group by cid having sum(amt) > (select avg(amt) from o)
select cid from o group by cid having sum(qty) in (select id from c)
select cid from o group by cid having exists (select 1 from c where id=cid)
select count(*) from o group by (select name from c where id=cid)
select (select name from c where id=cid) n, count(*) from o group by 1
select (select name from c where id=cid), count(*) from o group by (select name from c where id=cid)
select cid in (select id from c) k, count(*) from o group by k
select distinct (select name from c where id=cid) n from o order by n

-- Set operations and WITH
select 1 union select 2.5 union select null order by 1
select null union all select 1
select '1' union select 2
select 'a' union select 1
select id from c union select name from c
select joined from c union all select at from o
select id from c intersect select cid from o except select 2
(select id from c order by id limit 1) union all (select id from o order by id desc limit 1)
select id as k from c union select id from o order by k desc limit 2
select cid from o intersect all select cid from o where id>1
select cid from o except all select id from c
with a as (select 1 x), b as (select x+1 y from a) select * from a, b
with a(x) as materialized (values (1),(2)) select * from a, a b where a.x<b.x
with c as (select * from c where id=1) select name from c
with recursive t(n) as (select 1 union all select n+1 from t where n<5) select sum(n) from t
with recursive t(n) as (select 1 union all select n+1 from t) select * from t limit 3
with recursive t as (select id, name, array[id] p, 0 d from c where id=1 union all select c.id, t.name||'>'||c.name, p||c.id, d+1 from t join c on c.id=t.id+1 where not c.id = any(p)) select * from t
with recursive d as (select date '2024-01-01' x union all select x+1 from d where x<'2024-01-03') select * from d
with recursive t(n) as (select 1 union select n%3+1 from t) select * from t
with recursive t(n) as (select 1 union all select max(n)+1 from t where n<3) select * from t limit 5
with recursive t(n) as (select n from t) select * from t
with recursive f(a,b) as (select 0::numeric,1::numeric union all select b,a+b from f where b<1e25) select max(b) from f
select (with a as (select c.id*2 x) select x from a) from c

-- Subqueries as values, keys and conditions
select (meta->'addr'->'zip')::text, (meta->'age')::text, 'x' || (meta->'addr'->'zip')::text from c
select * from o where (cid,qty) = (select cid, qty from o x where x.id=o.id-0 and id>2)
select (select '1') = 1
select (select id) from o group by id
select (select qty+1) from o group by id
select (select 1) from o order by (select 1), id
select count(distinct (select random())) from o
select c.id,o.id from c left join o on exists (select 1 from o x where x.cid=c.id and x.id=o.id)
select c.id,o.id from c right join o on o.id in (select id from o x where x.cid=c.id) and qty>1
SELECT p, q FROM (SELECT a AS p, a AS q FROM (VALUES (1)) v(a)) x GROUP BY CUBE (p, q)
with x as (select id p, id q from c) SELECT p, q FROM x GROUP BY CUBE (p, q)
select date(at), at::timestamp(0), (at + interval '0.5678 s')::timestamp(2), text(id), int4(amt), float8(id), current_timestamp(0) > '2020-01-01' from o
with recursive t(n) as (select 1 union all select n+(select count(*)::int from o where cid=n) from t where n<3) select * from t
select x.a, y.b from (select id a from c) x join (select c.id b from c) y on a=b
select (select x.k from (select c.id k, c.id j) x) from c
select c.id, s.* from c, lateral (select c.id as k, count(*) from o where cid=c.id) s
select c.id, s.k from c left join lateral (select c.id as k from o where cid=c.id) s on true
select c.id, s.k from c left join (select 1 as k, cid from o) s on s.cid=c.id
select id, (select sum(amt) from o where cid=c.id having count(*)>1) from c
select id, (select count(*)+c.id from o where cid=c.id) from c
select id, (select string_agg(status, ',' order by at) from o where cid=c.id) from c
select id, (select amt from o where cid=c.id order by at desc limit 1) from c
select id, exists (select count(*) from o where cid=c.id), exists (select 1 from o where cid=c.id union select 2 where c.id=4) from c
select id, id = any(select cid from o), id > all(select cid from o where false), null in (select 1 where false) from c
select 'Oslo' in (select city from c), '1' in (select id from c), 1 in (select '1')
select sum(qty) filter (where cid in (select id from c)) from o
select (select max(id) from c), count(*) from o
select id, id = any(array(select cid from o)), id <> all(array(select cid from o)), id > all(array(select cid from o where false)) from c
select id, id = any('{1,3,5,7,9,11,13,15,17,19,21,23}'), id <> all(array[1,3,5,7,9,11,13,15,17,19,21,null]), id < any('{0,0,0,0,0,0,0,0,0,0,0,2}') from c
select id, (select count(*) from jsonb_array_elements(j)) from (values (1, '[{"a":1,"b":2}]'::jsonb), (2, '[{"b":2,"a":1}]')) v(id, j)
select id, e->>'a' as a from (values (1, '[{"a":1,"b":2}]'::jsonb), (2, '[{"b":2,"a":1}]')) v(id, j) left join jsonb_array_elements(j) e on true
select * from (values (1, array[1,null]), (2, '{}'), (3, null)) v(id, a) left join unnest(a) u on true
select c.id, s.* from c, lateral (select * from o left join generate_series(2, c.id) g on true where cid=c.id) s
select id, g, n from c left join generate_series(2, id) with ordinality s(g, n) on true
