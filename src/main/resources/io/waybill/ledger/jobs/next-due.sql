-- For each queue with pending jobs, how long until a relay may lease one; the longest due first.
select q.name as queue,
       ceil(extract(epoch from greatest(l.dispatch_at, q.dispatch_at) - now()) * 1000)::bigint as millis
from waybill.queue q
cross join lateral (
  select dispatch_at from waybill.live
  where queue = q.name and dispatch_at < 'infinity'
  order by dispatch_at, seq
  limit 1
) l
order by millis
