-- Lets out one suspect, the least suspected, whose queue has none out. Nor may one be out in a
-- queue that shares a worker with it, or the guilty one would take the other along.
with suspect as materialized (
  select queue, seq, suspicion, due_at from waybill.live where suspicion >= 2
), chosen as (
  select seq from suspect s
  where not exists (
    select from suspect loose
    where loose.due_at < 'infinity'
      and (loose.queue = s.queue or exists (
        select from waybill.worker w, waybill.queue q
        where w.queues @> array[s.queue, loose.queue] collate "default"
          and w.seen_at > now() - interval '10 minutes'
          and q.name = loose.queue and q.paused_at is null)))
  order by suspicion, seq
  limit 1
)
update waybill.live l
set due_at = now(), dispatch_at = now()
from chosen c
where l.seq = any (array[c.seq]) and l.due_at = 'infinity'
returning l.seq
