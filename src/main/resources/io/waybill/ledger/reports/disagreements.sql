-- The queues whose live workers differ in some options, and the worker that each follows.
with said as (
  select o.queue, o.options from waybill.worker_options o join waybill.worker w on w.id = o.worker
  where w.alive_until > now() and o.queue = any (w.queues)
), differing as (
  select queue, split_part(option, '=', 1) as name from said, unnest(options) as option
  group by 1, 2 having count(distinct option) > 1
)
select d.queue, string_agg(d.name, ' ' order by d.name) as options, w.name as follows
from differing d
join waybill.queue q on q.name = d.queue
left join waybill.worker w on w.id = q.follows
group by d.queue, w.name
