-- Rounding
select round(5/2.0), round(avg(qty)), avg(qty)::int, round(avg(qty)) from o where qty in (2,3)
select round(r), r::int, round(qty/2.0), (qty/2.0)::int, round(-qty/2.0), round(qty/2.0+1), round(coalesce(qty/2.0,0)), round(qty::float/2) from o
select round(x), x::int from (select qty/2.0 x from o) t
select round(max(x)), round(sum(x)) from (select qty/2.0 x from o) t
select round(avg(qty) over (order by id rows 1 preceding)) from o
select round((select avg(qty) from o where qty in (2,3)))
select round(percentile_cont(0.5) within group (order by qty)) from o where qty in (2,3)

-- Named arguments
select make_interval(days => 3), make_interval(1, hours => 2), make_interval(secs => 1.5), make_interval(days := qty) from o
select make_interval(day => 3)

-- Operands that are used twice
select count(*) from (select case floor(random()*3) when 0 then 'a' when 1 then 'b' when 2 then 'c' end k from generate_series(1,1000)) t where k is null
select count(*) from generate_series(1,1000) where floor(random()*2) in (0,1)
select count(*) from generate_series(1,1000) where nullif(floor(random()*2),1) = 1
select id from o where (select max(qty) from o x where x.cid=o.cid) between 2 and 3
select case (select 1) when 1 then 'a' when 2 then 'b' end, case qty+1 when 2 then case qty*2 when 2 then 'x' end when 3 then 'y' else status end from o
select qty+1 between symmetric 4 and 2, qty+0 not between 1 and 2 from o
select case count(*) when 2 then 'two' else 'other' end from o group by cid having sum(qty) between 1 and 100
select case qty%2 when 0 then 'e' else 'o' end, count(*) from o group by case qty%2 when 0 then 'e' else 'o' end

-- The names of columns
select 1, 'a', null, true, 1+1, -id, id::text, 'x'::text, 1::int, 1.5::numeric, '2020-01-01'::date, date '2020-01-01', interval '1 day', 1::float, 1::double precision, 'a'::varchar(3), true::boolean from c limit 1
select trim(' a '), trim(leading 'x' from 'xa'), substring('abc' from 2), position('b' in 'abc'), extract(year from joined), overlay('abc' placing 'x' from 2), joined::timestamp at time zone 'UTC', name like 'A%', name similar to 'A%', coalesce(1), nullif(1,2), greatest(1,2), least(1,2) from c
select exists(select 1), (select 1), (select id from c limit 1), (select max(id) from c), array[1], array(select 1), tags[1], (meta->>'age')::int, case when true then 1 end, case when true then 'a' else name end, id is null, not vip, id in (1), id between 1 and 2 from c
select current_date - current_date, char_length('a'), ceiling(1.2), substr('abc',2), mod(5,2), pow(2,2), name collate "C" from c

-- Arrays and JSON
select id from c where 'a' = any(tags)
select id from c where id = any('{1,2}') and name <> all(array['x']) and name ilike any(array['a%'])
select id from c where tags @> '{b}' or tags && array['a']
select id, meta->>'age', meta->'addr'->>'zip', meta#>>'{langs,0}', meta['age'], meta->'age' is null from c
select id from c where (meta->>'age')::int > 10
select id from c where meta->'age' = '30'
select id from c where meta->'age' > '10'
select id from c where meta->'age' = 30
select id from c order by meta->'age', id
select meta->'age', count(*) from c group by 1
select x from (values ('10'::jsonb),('9'),('-1.5'),('-1.55'),('-10'),('0'),('100'),('0.001'),('"a"'),('""'),('true'),('false'),('null'),('[10]'),('[9]'),('[1,1]'),('{"a":1}'),('{"a":0,"b":1}')) t(x) order by x::jsonb
select count(distinct x) from (values ('1'::jsonb),('1.0'),('{"a":1,"b":2}'),('{"b":2, "a":1}'),('"é"'),('"\u00e9"')) t(x)
select '{"a":1,"b":2}'::jsonb = '{"b":2,"a":1.0}', '1'::jsonb in ('1.0','2'), greatest('10'::jsonb,'9')
select '1'::jsonb union select '1.0'
select (meta->'addr'->'zip')::text from c
select (meta->'age')::int from c where id<3
select id, l from c, jsonb_array_elements_text(meta->'langs') l
select id, e.value, e from c, jsonb_array_elements(meta->'langs') e
select id, key, value from c, jsonb_each_text(meta)
select jsonb_build_object('id',id,'os',(select coalesce(jsonb_agg(o.id order by o.id),'[]') from o where cid=c.id)) from c
select json_build_object('a', 1.50), json_object_agg(name, id order by id) from c
select meta ? 'age', meta @> '{"age":30}' from c

-- Dates, text, numbers and casts
select joined + 1, joined - 1, joined + interval '1 month', joined - date '2023-01-01', age(date '2024-06-01', joined), extract(dow from joined), date_part('quarter', joined), date_trunc('week', joined) from c
select extract(epoch from at), extract(epoch from at - '2024-01-01')/3600, at::date, at::time, date(at), at + qty * interval '1 day', at + (qty || ' days')::interval from o
select id from o where at >= '2024-01-02' and at < date '2024-01-02' + 1
select id from o where at between '2024-01-01' and '2024-01-31 23:59:59' and at > now() - interval '100 years'
select id from o where at::date = '2024-01-02' or date_trunc('month', at) = '2024-03-01'
select (date_trunc('month', date '2024-02-10') + interval '1 month - 1 day')::date
select at at time zone 'UTC' at time zone 'America/New_York', at::timestamp(0), at::timestamp(3) from o
select current_timestamp(0) > '2020-01-01', localtimestamp(0) > '2020-01-01'
select (date '2024-01-01', date '2024-02-01') overlaps (date '2024-01-15', date '2024-03-01')
select make_date(extract(year from at)::int, 1, 1), date_part('year', at)::int, extract(year from at)::text || '-Q' || extract(quarter from at) from o
select name || ' (' || id || ')', concat(name,city), left(name,1), lpad(id::text,3,'0'), split_part(name,'n',1), initcap(name), length(name), name ~* '^a', regexp_replace(name,'[aeiou]','','gi'), format('%s-%s',id,name) from c
select 'a' || 1 || true, 1 || 'a', null || 'a', 'a' 'b'
select E'a\nb', $$it's$$, U&'\0041', 1_000, 0x10, 1e3, .5, 5.
select 'a%b' like 'a\%b', 'a_b' like 'a#_b' escape '#', 'abc' not ilike 'A%', 'abc' ^@ 'a'
select id like '1%' from c
select id from c where name = 1
select id from c where id = '1' or id = 1.0
select id from c where id = 'x'
select id from c where id
select id from c where 't'
select vip is true, vip is not false, vip is unknown, vip = 't', vip::int, vip::text, not vip from c
select 7/2, -7/2, 7%2, 7/2.0, 2^3, |/16, @ -1, 5 & 3, 1<<3, 10/4*2, sum(qty)/count(*) from o
select 1/0
select qty/nullif(qty-1,0), amt/nullif(qty,0) from o
select 3000000000::int
select '12abc'::int
select '1.5'::int
select ' 12 '::int, '1e3'::float, 1.5::int, 2.5::int, 2.5::float::int, 'yes'::bool, 1::bool, 123.456::numeric(5,1), 1.1::real, 0.1::real+0.2::real
select int4(1.5), text(1), float8(1), date('2024-01-01'), bool('t')
select width_bucket(amt,0,100,4), floor(amt/10)*10, power(amt,2), sqrt(amt), ln(amt), log(amt), log(2,amt), exp(1), sign(amt), mod(qty,2), log10(amt) from o
select greatest(amt,qty,r), least(at,'2024-01-02'), coalesce(amt,0), coalesce(status,'n/a'), nullif(status,'paid'), nullif(qty,1.0), nullif('1',1) from o
select coalesce(amt,'none') from o
select coalesce(status,0) from o
select nullif(1)
select case when amt>10 then 'big' when amt>5 then 1 end from o
select case status when 'paid' then amt else 0 end, case when qty>1 then at else '2020-01-01' end from o
select ifnull(1,2)
select array[1,2.5], array['a',null], array[]::int[], '{1,2}'::int[] || 3, (array[1,2,3])[2:], array_length(array[1],1), array[1,2] = '{1,2}', array_to_string(tags,',') from c
select 'a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11'::uuid, md5('a')
select pg_typeof(1.0), pg_typeof('a'::text), pg_typeof(now())
select (c).name, (c.*).id from c
select "id", "c"."name", C.ID from c
select "ID" from c
select id as "My Id", name "select" from c order by "My Id"

-- IN lists, and mixed types
select 1 in (1,'2',3.0), 'a' in (1), null in (1), 1 not in (2,null)
select id from o where status in ('a','b','c','d','e','f','g','h','i','j','k','l','paid') and amt not in (1,2,3,4,5,6,7,8,9,10,11,10.50)
select id from o where at in ('2024-01-01 10:00','2024-02-10') or r in (0.5,1,2,3,4,5,6,7,8,9,10,11,12)
select id from o where id in ((select 1),(select max(id) from c))
select id from o where id = any(array(select id from c))
select id from o where id = any(values (1),(2))
select id from o where (cid,qty) not in (select id,id from c)
select amt*qty, amt*1.0, amt+r, amt/3, amt%3, -amt, abs(amt), round(amt), round(amt,1), amt::int, amt::text, (amt*qty)::text, sum(amt) over ()::text, coalesce(amt,0)::text from o
select (qty/2.0)::numeric(5,0), round((qty/2.0)::numeric), ceil(qty/2.0), round(qty*0.5), round(amt/3,2)::text, round(abs(-qty/2.0)), round(greatest(qty/2.0,0)), round(case when id>1 then qty/2.0 else 0 end) from o
select to_char(amt,'$9,999.99'), to_char(qty,'000'), to_char(at - '2024-01-01','HH24:MI'), to_char(joined,'Month YYYY') from o join c on c.id=cid
select age(at, joined), at - joined, at::date - joined, extract(day from at - joined), (at::date - joined)/7, date_part('day', at - joined) from o join c on c.id=cid
select date_trunc('month', joined) + interval '1 month', date_trunc('year', joined)::date, joined - extract(dow from joined)::int, joined + '1 day'::interval * id, joined - '2023-01-01' from c
select at + '1 day', at::time > '10:30', at::time - time '09:00' from o
select now()::date - current_date, current_date - 7 < now(), now() - '1 day'::interval < now(), extract(epoch from now() - now())
select min(name), max(joined), min(tags), count(meta), every(vip), sum(distinct id), avg(distinct id) from c
select json_agg(json_build_object('n',name,'j',joined,'v',vip,'t',tags) order by id) from c
select coalesce(json_agg(o.id) filter (where o.id is not null), '[]') from c left join o on o.cid=c.id where c.id>2 group by c.id
select case when vip then meta else '{}' end -> 'age', coalesce(meta->>'age','0')::int, jsonb_array_length(meta->'langs'), meta->'langs'->>0, meta->'langs' ? 'en', jsonb_typeof(meta->'age') from c
select distinct meta->'langs' from c
select a.id from c a join c b on a.meta->'age' = b.meta->'age'
select id from c where meta->'age' in (select meta->'age' from c where id>1)
select id from c where meta->'age' > all (select meta->'age' from c where id=2)
select regexp_matches(name,'[a-z]','g'), id from c
select regexp_split_to_table('a b',' '), substring(name from '[a-z]+'), (regexp_match(name,'(.)(.)'))[2] from c

-- NULLs and untyped literals
select 1 where null
select 1 having count(*) = 1
select count(*), sum(1), max(null::int), count(null) where false
select max('a'), min(null), array_agg('a'::text), string_agg('a', null), count('a')
select null = null, null::int + null, -null::int, not null, null like 'a', coalesce(null,null), case when null then 1 end, array[null], null is distinct from null, nullif(null,null), greatest(null,null)
select 1 = '1', '1' + 1, '1' < '02', '1.5' * 2.0, 1 between '0' and '2', '2' between 1 and 3
select floor(g/100.0*100), round(g/200.0*100), ceil((g/100.0-1)*100), floor(100*(1-g/100.0)) from generate_series(1, 200) g
