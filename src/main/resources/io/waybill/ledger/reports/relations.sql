-- A job's group, parent, wait and own cost, and the stage of its latest children.
with own as (
  select j.*, l.state = 'parked' as is_parked, l.turn, l.lane from waybill.job j
  left join waybill.live l on l.seq = any (array[j.seq])
  where j.queue = :?queue and j.id = :?id
)
select case when own.grp is not null and own.parent is null then split_part(own.id, '/', 1) end as group_name,
       own.tenant, own.high, now() as now,
       case when own.turn = 2 then 'order'
            when own.turn is not null and own.tenant is not null
             and (select tenant_cap from waybill.queue where name = own.queue) <= (
               select count(*) from (
                 select lane from waybill.live
                 where queue = own.queue and (case when dispatch_at is null then lane end) is not null
                 union all
                 select lane from waybill.lingering where queue = own.queue) out_now
               where lane = own.lane) then 'cap'
            when own.turn is not null then 'turn' end as turn,
       up.queue as parent_queue, up.id as parent_id, own.place,
       (select step from waybill.parked where job = own.seq and own.is_parked) as step, w.*,
       own.seq, (select max(parent_stage) from waybill.job where parent = own.seq) as children_stage,
       (select string_agg(name, ' ' order by name) from waybill.signal where job = own.seq) as signals,
       calls.cost, calls.lacks_cost
from own
cross join lateral (
  select sum(cost) as cost, count(*) filter (where waybill.lacks_cost(c)) as lacks_cost from waybill.call c
  where queue = own.queue and id = own.id) calls
left join waybill.job up on up.seq = any (array[own.parent])
left join waybill.wait_of(own.seq) w on true
