-- Whole rows
select row_to_json(t) from (select id, name from c) t
select to_json(t), to_jsonb(t.*) from (select id, name from c) t
select json_agg(t order by id) from (select id, name from c) t
select c.id, count(o.*), count(o), count(*) from c left join o on o.cid=c.id group by 1
select c.id from c left join o on o.cid=c.id where o is null
select id, o is null, o is not null, not (o is null), (o.*) is not null from o
select (1,null) is null, (null,null) is null, (1,null) is not null, row(1,2) is not null
select c.id, json_agg(x) from c left join (select id, cid from o where id in (1,3)) x on x.cid=c.id group by 1
select count(distinct (cid,status)), count((cid,status)) from o

-- Functions in FROM
select * from upper('a')
select * from upper('a') x
select x, u from upper('a') as u(x)
select * from o, round(o.amt) rr
select * from o, lateral (select amt*2 as d) x
select * from coalesce(1,2) with ordinality
select * from current_date d where false

-- Set-returning functions
select d::date, count(o.id) from generate_series('2024-01-01'::date,'2024-01-04',interval '1 day') d left join o on o.at::date=d group by 1 order by 1
select generate_series(date '2024-01-01', date '2024-03-01', '1 month')::date
select generate_series(min(id), max(id)) from o
select g, g.g from generate_series(1,3) g
select * from generate_series(1,10,3) with ordinality t(a,b)
select t from generate_series(1,2) with ordinality t
select unnest(tags) t, count(*) from c group by 1
select unnest(tags) t, count(*) from c group by t order by t
select id, unnest(tags), generate_series(1,3) from c
select id, t from c left join lateral unnest(tags) t on true
select id, t from c cross join unnest(tags) as t where t='b'
select distinct unnest(tags) from c order by 1
select upper(unnest(tags)) from c
select unnest(string_to_array(unnest(array['a b','c']),' '))
select * from unnest(array[1,2], array['a']) t(a,b)

-- Joins
select id from o join c on c.id=cid
select * from o join c using (id)
select id from o full join c using (id) order by id
select * from o natural left join c
select * from o a join o b using (id, cid) join c using (id)
select c.*, o.amt from c right join o on c.id=o.cid
select * from c full join o on c.id=o.cid and amt>10
select count(*) from c cross join o, c c2
select count(*) from c, c
select c.id from c x
select count(*) from c left join (o join c c2 on c2.id=o.cid) on o.cid=c.id
select j.amt from (o join c using (id)) j
select * from c, o left join c c2 on c2.id=c.id
select count(*) from c left join o on o.cid=c.id and o.amt=(select max(amt) from o x where x.cid=c.id)
select count(*) from c left join o on exists (select 1 from o x where x.cid=c.id and x.id=o.id)
select c.id, x.* from c left join lateral (select amt from o where cid=c.id order by at desc limit 1) x on true
select * from (select 1)
select * from (values (1,'a'),(2.5,null)) t
values (1),(2) order by 1 desc limit 1
table c
select from c
select id from public.c
select pg_catalog.upper('a')

-- Repeated names
select 1 as a, 2 as a
select a from (select 1 as a, 2 as a) t
select * from (select 1 as a, 2 as a) t
select t.* , t.* from (select 1 as a) t
select count(*) from (select distinct from_ from (values (1)) v(from_)) t
select value, name, type, year, "user" from (values (1,2,3,4,5)) t(value,name,type,year,"user")
