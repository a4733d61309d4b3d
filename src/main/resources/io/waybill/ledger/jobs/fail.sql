-- running -> pending or dead, fenced by the claim.
with attempt as (
  select *, outcome in ('dead', 'refused') as final, outcome in ('failed', 'dead') as spent,
         now() + delay * interval '1 millisecond' as due_at
  from unnest(:?queues::text[], :?ids::text[], :?claims::bigint[], :?outcomes::text[],
              :?delays::bigint[], :?errors::text[])
       with ordinality as d (queue, id, claim, outcome, delay, error, n)
), ended as (
  update waybill.job j
  set state = case when d.final then 'dead' else 'pending' end,
      due_at = d.due_at,
      dispatch_at = case when not d.final then d.due_at end,
      finished_at = case when d.final then now() end,
      attempts = j.attempts - (not d.spent)::int,
      failures = j.failures + d.spent::int,
      -- It did not kill its worker, and as a suspect it would hold up the others until its retry.
      excused = j.interruptions,
      error = d.error, worker = null, claim = null
  from attempt d
  where j.queue = any (array[d.queue]) and j.id = any (array[d.id])
    and j.worker = :?worker and j.claim = d.claim and j.finished_at is null
  returning d.n, d.outcome, d.error, j.seq, j.started_at, j.channel, j.tag,
            j.attempts + (not d.spent)::int as attempt
), recorded as (
  insert into waybill.event (job, kind, attempt, started_at, channel, tag, detail)
  select seq, outcome, attempt, started_at, channel, tag, error from ended
)
select n from ended
