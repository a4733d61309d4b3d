-- Takes a batch that a long submit stored ready to go, which spares its jobs an update each.
-- With a time it takes that batch; with 0, the oldest, unless the queue is backing off.
with taken as (
  update waybill.lease set until = now() + interval '20 seconds'
  where ctid = (
    select ctid from waybill.lease
    where queue = :?queue and until is null
      and leased_at >= timestamptz 'epoch' + :?leasedAt * interval '1 microsecond'
      and case when :?leasedAt = 0 then (select batch = 1000 from waybill.queue where name = :?queue)
               else leased_at = timestamptz 'epoch' + :?leasedAt * interval '1 microsecond' end
    order by leased_at
    limit 1
    for update skip locked)
  returning leased_at
)
select l.seq, j.id, l.dispatch, l.high, (extract(epoch from l.leased_at) * 1000000)::bigint as leased_at,
       (extract(epoch from now()) * 1000000)::bigint as sent_at,
       ceil(extract(epoch from l.expires_at - now()) * 1000)::bigint as ttl, j.payload
from (
  select * from waybill.live
  where queue = :?queue and leased_at = (select leased_at from taken) and dispatch_at is null
    and state = 'pending'
  order by seq + 0
) l
cross join lateral (select id, payload from waybill.job where seq = l.seq offset 0) j
