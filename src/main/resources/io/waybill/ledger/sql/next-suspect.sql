-- Lets out one suspect of each queue that has none out. The least suspected go first.
with suspect as materialized (
  select queue, id, seq, interruptions, due_at from waybill.job
  where interruptions >= 2 and finished_at is null
), chosen as (
  select distinct on (queue) queue, id from suspect
  where queue not in (select queue from suspect where due_at < 'infinity')
  order by queue, interruptions, seq
)
update waybill.job j
set due_at = now(), dispatch_at = now()
from chosen c
where j.queue = any (array[c.queue]) and j.id = any (array[c.id])
  and j.due_at = 'infinity' and j.finished_at is null
returning j.seq
