-- For each queue with pending jobs, how long until a relay may lease one, take a stored batch, or give
-- turns; the longest due first.
select q.name as queue, 'jobs' as kind, 0::bigint as window_size,
       ceil(extract(epoch from greatest(l.dispatch_at, q.dispatch_at) - now()) * 1000)::bigint as millis
from waybill.queue q
cross join lateral (
  select dispatch_at from waybill.live
  where queue = q.name and dispatch_at < 'infinity'
  order by dispatch_at, seq
  limit 1
) l
union all
select q.name, 'batch', 0, least(0, extract(epoch from b.leased_at - now()) * 1000)::bigint
from waybill.queue q
cross join lateral (
  select leased_at from waybill.lease where queue = q.name and until is null order by leased_at limit 1
) b
where q.batch = 1000
union all
select q.name, 'turns', waybill.window_of(q.name),
       ceil(extract(epoch from greatest(now(), q.dispatch_at) - now()) * 1000)::bigint
from waybill.queue q
where waybill.takes_turns(q.name) or (select tenant from waybill.next_up where queue = q.name limit 1) is not null
order by millis
