-- Customers and their orders, which every script starts with.
create table c (id int primary key, name text not null, city varchar(20), joined date, vip boolean default false, meta jsonb, tags text[])
insert into c values (1,'Ann','Oslo','2023-01-15',true,'{"age":30,"addr":{"zip":"0150"},"langs":["no","en"]}','{a,b}'),(2,'Bob','Rome','2023-03-01',false,'{"age":9,"langs":[]}','{b}'),(3,'Cy',null,'2024-02-29',null,null,null),(4,'Di','Oslo','2022-12-31',true,'{"age":null}','{}')
create table o (id int, cid int, amt numeric(10,2), qty int, at timestamp, status text, r float8)
insert into o values (1,1,10.50,1,'2024-01-01 10:00','paid',0.5),(2,1,20.25,2,'2024-01-02 11:30','paid',1.5),(3,2,5,3,'2024-01-02 23:59:59','open',2.5),(4,2,null,4,'2024-02-10 00:00','void',null),(5,9,100,5,'2024-03-31 12:00','paid',-1),(6,null,7.75,null,null,null,3)
