-- LIMIT
select * from o order by id limit (select count(*)/2 from o)
select * from o order by id offset (select 4)
select * from o order by id desc limit (select null::int) offset 1
select * from o order by id limit (select -1)
select c.id, x.id from c, lateral (select id from o order by id limit c.id) x
select * from o limit -1
select * from o offset -1
select * from o order by id limit '2'
select * from o order by id limit 1.5
select * from o order by id limit all
select * from o order by cid fetch first 1 rows with ties

-- Aliases and positions
select cid as id, count(*) from o group by id
select cid as id from o order by id, o.id
select cid as id from o order by id+0
select qty as q from o where q>1
select id from o order by 'a'
select id from o group by 'a'
select id from o order by 2
select id from o order by null
select id, id from o order by id
select o.id, c.id from o join c on c.id=cid order by id

-- ORDER BY
select count(*) n from o order by n
select count(*) from o order by sum(amt)
select id from o order by id using >
select id from o order by status = 'paid' desc, id
select id from o order by case when status='open' then 0 else 1 end, id desc
select id from o order by random() limit 0
select status from o group by status order by max(at) desc nulls last
