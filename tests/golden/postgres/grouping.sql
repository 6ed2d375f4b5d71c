-- GROUP BY, DISTINCT ON and windows
select city, count(*) from c group by city order by count(*) desc, city nulls first
select date_trunc('month', at)::date m, sum(amt), round(100.0*sum(amt)/sum(sum(amt)) over (),1) from o group by 1 order by 1
select to_char(at,'YYYY-MM') ym, count(distinct cid) from o group by ym having count(*)>0 order by ym desc
select status, count(*)::float/(select count(*) from o) from o group by status
select distinct on (cid) cid, id, amt from o order by cid, amt desc nulls last
select id, amt - lag(amt) over w, sum(amt) over w, rank() over w from o window w as (partition by cid order by at)
select id, ntile(3) over (order by id), lag(qty,1,0) over (order by id), lead(status,2,'none') over (order by id), lag(amt,1,0) over (order by id) from o
select id, avg(amt) over (order by at range between interval '1 day' preceding and current row) from o
select id, sum(qty) over (order by at::date range between '2 days' preceding and current row) from o
select id, string_agg(status, ',') over (order by id), array_agg(id) over (order by id rows 1 preceding) from o
select id, count(*) filter (where status='paid') over (partition by cid) from o
select id, first_value(id) over (partition by cid order by id desc), last_value(id) over (partition by cid order by id rows between unbounded preceding and unbounded following) from o
select * from (select *, row_number() over (partition by cid order by at desc) rn from o) t where rn=1
select * from o where row_number() over () = 1
select cid, status, sum(amt), grouping(cid,status) from o group by rollup(cid,status) order by 1,2,4
select coalesce(status,'all'), count(*) from o group by cube(status) having grouping(status)=0 or count(*)>2
select 1 from o group by ()
select count(*) from o group by grouping sets ((),())

-- DISTINCT and aggregates
select distinct cid, count(*) over (partition by cid) from o order by count(*) over (partition by cid), cid
select distinct upper(status) from o order by upper(status)
select distinct status from o order by id
select array(select id from o where cid=c.id order by id desc) from c
select array_agg(id) from (select id from o order by id desc) t
select string_agg(distinct status, ', ' order by status), array_agg(distinct cid), array_agg(id order by amt desc nulls last) filter (where id>1) from o
select string_agg(id, ',') from o
select (array_agg(id order by at desc))[1] from o group by cid
select percentile_cont(array[0.25,0.5]) within group (order by amt), percentile_disc(0.5) within group (order by at), mode() within group (order by status), stddev(amt), variance(qty), corr(amt,qty) from o
select percentile_cont(0.5) within group (order by qty desc) filter (where id>1) from o
select round(stddev(amt),2), round(avg(amt)::numeric,2), avg(amt)::numeric(10,2), to_char(avg(amt),'FM999.00'), ceil(avg(amt)), trunc(avg(amt),1), avg(qty)::text from o
select sum(case when status='paid' then 1 else 0 end)*100/count(*), sum((status='paid')::int), bool_or(qty>4), avg(at - '2024-01-01'), max(at)-min(at) from o
select sum(status) from o
select sum(vip) from c
select count(distinct cid, status) from o
select sum(*) from o
select sum(sum(amt)) from o
select id, count(*) from o
select * from o group by id
select count(*) from o having count(*)>100
select 1 from o having true

-- Expressions as keys, and frames
select lower(status), count(*) from o group by lower(o.status)
select qty+1+2 from o group by qty+1
select round(qty/2.0), count(*) from o group by qty/2.0
select qty::numeric(5,1), count(*) from o group by qty::numeric(5,1)
select at::date + 1 from o group by at::date
select rank() over (order by sum(amt) desc), cid from o group by cid order by 1
select sum(qty) over (order by id rows between 1 following and 2 following exclude current row), cume_dist() over (order by cid), count(*) over (order by cid groups 1 preceding) from o
select count(distinct cid) over () from o
select sum(qty) over (w rows 1 preceding) from o window w as (order by id)
select sum(qty) over nope from o
select upper(status) over () from o
select row_number() from o
select id, (select count(*) from o x where x.id <= o.id) = row_number() over (order by id) from o
select row_number() over (order by id) in (select id from c) from o
select row_number() over (order by (select name from c where c.id=cid), id), id from o

-- Set-returning functions as keys
select unnest(tags), count(*) from c group by unnest(tags)
select upper(unnest(tags)), generate_series(1,count(*)) from c group by 1
select unnest(tags), count(*) from c group by tags

-- Windows over groups
select lag(qty,1,0.5) over (order by id), lag(r,1,0) over (order by id), nth_value(id,2) over (order by id), lag(at,-1) over (order by id), lag(id,qty) over (order by id) from o
select id, sum(amt) over (order by amt range between 5 preceding and 5.5 following), percent_rank() over (order by amt) from o
select id, percentile_cont(0.5) within group (order by amt) over () from o
select cid, count(*) from o group by cid, rollup(cid, status) order by grouping(status), 1, 2
select status, count(status), max(status) from o group by grouping sets (status, ()) order by 1,2
select distinct on (upper(status)) status from o order by upper(status), id
select distinct on (1) cid, count(*) from o group by cid, status order by 1, 2 desc
