-- pending -> queued for a confirmed publish, else a back-off; either only while the dispatch is
-- current. It waits for no lock: whoever holds the row is claiming or cancelling the job.
with publish as (
  select *
  from unnest(:?queues::text[], :?ids::text[], :?seqs::bigint[], :?dispatches::bigint[],
              :?leases::bigint[], :?channels::text[], :?tags::bigint[], :?outcomes::text[],
              :?details::text[])
       as p (queue, id, seq, dispatch, leased_at, channel, tag, outcome, detail)
), current as materialized (
  select p.* from publish p
  cross join lateral (
    select from waybill.job j
    where j.queue = p.queue and j.id = p.id and j.dispatch = p.dispatch
    for update skip locked
  ) locked
), changed as (
  update waybill.job j
  set state = case p.outcome when 'confirmed' then 'queued' else 'pending' end,
      queued_at = case when p.outcome = 'confirmed' then now() end,
      dispatch_at = case when p.outcome <> 'confirmed' then now() + waybill.dispatch_backoff(j.misses) end,
      -- After a return or a nack no queue holds the message, so no letter can name this dispatch.
      dispatch = case when p.outcome in ('confirmed', 'unknown') then j.dispatch end,
      misses = j.misses + (p.outcome <> 'confirmed')::int
  from current p
  where j.queue = any (array[p.queue]) and j.id = any (array[p.id])
  returning j.seq, j.misses, p.outcome
)
insert into waybill.receipt (job, at, direction, dispatch, channel, tag, required, observed, detail)
select seq, timestamptz 'epoch' + leased_at * interval '1 microsecond', 'publish', dispatch,
       nullif(channel, ''), nullif(tag, 0), 'confirm', outcome, nullif(detail, '')
from publish
-- A queue that stays unroutable for weeks must not fill the disk with one sentence.
where seq not in (select seq from changed where misses > 20 and outcome <> 'confirmed')
