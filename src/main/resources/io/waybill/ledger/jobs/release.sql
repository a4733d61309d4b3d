-- running -> pending, for attempts that an orderly stop cut short. They count for nothing.
with released as (
  update waybill.job j
  set state = 'pending', dispatch_at = now(), attempts = j.attempts - 1, worker = null, claim = null
  from unnest(:?queues::text[], :?ids::text[], :?claims::bigint[]) as d (queue, id, claim)
  where j.queue = any (array[d.queue]) and j.id = any (array[d.id])
    and j.worker = :?worker and j.claim = d.claim and j.finished_at is null
  returning j.seq, j.attempts, j.started_at, j.channel, j.tag
)
insert into waybill.event (job, kind, attempt, started_at, channel, tag, detail)
select seq, 'released', attempts + 1, started_at, channel, tag, 'the worker stopped first'
from released
returning job
