-- pending -> queued for a confirmed publish, or dead if the broker will never take it; either only
-- while the dispatch is current. Any other job goes to the back of its queue, which backs off.
-- It waits for no job's lock: whoever holds the row is claiming or cancelling the job.
with publish as (
  select *, outcome <> 'confirmed' and error is null as missed
  from unnest(:?queues::text[], :?ids::text[], :?seqs::bigint[], :?dispatches::bigint[],
              :?leases::bigint[], :?channels::text[], :?tags::bigint[], :?outcomes::text[],
              :?details::text[], :?errors::text[])
       as p (queue, id, seq, dispatch, leased_at, channel, tag, outcome, detail, error)
), paced as (
  -- At most 5 s, since nothing tells the ledger when the broker would take the queue's jobs again.
  update waybill.queue q
  set batch = case when p.missed then 1 else least(q.batch * 2, 1000) end,
      misses = case when p.missed then q.misses + 1 else 0 end,
      dispatch_at = case when p.missed then now() + waybill.dispatch_backoff(least(q.misses, 3))
                         else '-infinity' end
  from (select queue, bool_or(missed) as missed from publish group by queue) p
  where q.name = any (array[p.queue]) and (p.missed or q.batch < 1000)
), current as materialized (
  select p.* from publish p
  cross join lateral (
    select from waybill.job j
    where j.queue = p.queue and j.id = p.id and j.dispatch = p.dispatch
    for update skip locked
  ) locked
), changed as (
  update waybill.job j
  set state = case when p.missed then 'pending' when p.error is null then 'queued' else 'dead' end,
      finished_at = case when p.error is not null then now() end,
      error = coalesce(p.error, j.error),
      queued_at = case when p.outcome = 'confirmed' then now() end,
      dispatch_at = case when p.missed then now() end,
      -- After a return or a nack no queue holds the message, so no letter can name this dispatch.
      dispatch = case when p.outcome in ('confirmed', 'unknown') then j.dispatch end,
      misses = j.misses + p.missed::int
  from current p
  where j.queue = any (array[p.queue]) and j.id = any (array[p.id])
  returning j.seq, j.misses, p.missed, p.error
), recorded as (
  insert into waybill.event (job, kind, detail)
  select seq, 'refused', error from changed where error is not null
)
insert into waybill.receipt (job, at, direction, dispatch, channel, tag, required, observed, detail)
select seq, timestamptz 'epoch' + leased_at * interval '1 microsecond', 'publish', dispatch,
       nullif(channel, ''), nullif(tag, 0), 'confirm', outcome, nullif(detail, '')
from publish
-- A queue that stays unroutable for weeks must not fill the disk with one sentence.
where seq not in (select seq from changed where misses > 20 and missed)
