-- dead or cancelled -> pending, with a fresh allowance of attempts and no expiry.
with replayed as (
  update waybill.job j
  set state = 'pending', due_at = now(), dispatch_at = now(), dispatch = null, expires_at = null,
      finished_at = null, failures = 0, interruptions = 0, excused = 0, misses = 0
  from unnest(:?queues::text[], :?ids::text[]) as d (queue, id)
  where j.queue = any (array[d.queue]) and j.id = any (array[d.id])
    -- As text, so that the planner cannot prefer the index on states to the key.
    and j.state || '' in ('dead', 'cancelled') and j.pruned_at is null
  returning j.id, j.seq
), recorded as (
  insert into waybill.event (job, kind, actor) select seq, 'replayed', :?actor from replayed
)
select id, seq from replayed
