-- Storing values
create table t (a int, b text default 'd', c numeric(4,1), d date, e boolean, f varchar(2), g float8, h jsonb, i int[])
insert into t (a) values (1.5), ('7'), (default)
insert into t (a) values (true)
insert into t (a) values ('x'::text)
insert into t (e) values (1)
insert into t (b) values (1), (true), (date '2020-01-01')
insert into t (d) values (timestamp '2020-01-01 10:00')
insert into t (d) select '2020-02-02'
insert into t (d) select name from c
insert into t (c) values (123.45)
insert into t (c) values (1234.5)
insert into t (f) values ('abc')
insert into t (h,i) values ('{"a":1}', '{1}'), (null, array[1.5])
insert into t (h) values ('{}'::text)
insert into t select 9
insert into t select id, name from c
insert into t (a,b) select 1
insert into t (a) select 1, 2
insert into t values (1),(1,'a')
insert into t (a,a) values (1,1)
insert into t (zz) values (1)
insert into t (a) values (count(*))
insert into t (a) values ((select max(id) from c))
insert into t (a) select null
insert into t (a) values (1),(2) limit 1
insert into t (a,b) (select 1,'u' union all select 2,'v')
insert into t (a) with x as (select 78 a) select a from x
update t set a = a+1, b = a::text where a > 2
update t set b = default where a = 1
update t x set c = (select max(amt) from o where cid=x.a) where exists (select 1 from c where id=x.a)
update t set a = 'q' where false
update t set a = b
update t set a = max(a)
update t set a = 1 where 1
update t set a = 100/(a-2) where a <> 2
delete from t where a is null and b = 'd' and d is null and c is null
delete from t where a in (select id from c where vip)
delete from t where count(*) > 1
select * from t
insert into c (id,name) values (1,'dup')
insert into c (id) values (9)
update c set id = 1
create table t2 as select id, amt*2 as d, 'x' s, null n from o
insert into t2 values (9, 1.234, 'y', 'z')
select * from t2
create table t2 (a int)
create table if not exists t2 (a int)
create temp table t5 (a bigint, b timestamp default now(), c char(1), d decimal, e double precision, f smallint)
insert into t5 (f) values (40000)

-- Views and indexes
create view v (k) as select id, name from c
create view v2 as select * from v where k>1
select * from v2
create view vbad as select nope from c
create view vbad3 (a,b) as select 1
create or replace view v2 as select * from v where k>2
drop view if exists v cascade
select * from v2
drop table if exists nope
create unique index ix on t2 (id)
insert into t2 (id) values (9)
drop index ix
truncate t2
select count(*) from t2

-- Time zones
set time zone -7
select timestamptz '2024-01-01 00:00Z', timestamptz '2024-01-01 00:00'
set time zone 5.5
select timestamptz '2024-01-01 00:00Z'
set time zone interval '-03:30' hour to minute
select timestamptz '2024-01-01 00:00Z'
set timezone = 'Europe/Oslo'
set time zone 'UTC'
show time zone
