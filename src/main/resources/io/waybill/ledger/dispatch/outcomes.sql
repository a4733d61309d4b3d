-- For the jobs of one lease: pending -> queued after a confirm, or dead if the broker will never
-- take it; either only while the dispatch is current. Any other job goes to the back of its queue,
-- which backs off. It waits for no job's lock: whoever holds the row is claiming or cancelling the
-- job, and should that come to nothing, the lease ends.
with lease as (
  select timestamptz 'epoch' + :?leasedAt * interval '1 microsecond' as key,
         timestamptz 'epoch' + :?sentAt * interval '1 microsecond' as at
), publish as materialized (
  select *, outcome <> 'confirmed' and error is null as missed,
         outcome = 'confirmed' and dispatch = 1 as plain
  from unnest(:?seqs::bigint[], :?dispatches::bigint[], :?channels::text[], :?tags::bigint[],
              :?outcomes::text[], :?details::text[], :?errors::text[])
       as p (seq, dispatch, channel, tag, outcome, detail, error)
), paced as (
  -- At most 5 s, since nothing tells the ledger when the broker would take the queue's jobs again.
  update waybill.queue q
  set batch = case when p.missed then 1 else least(q.batch * 2, 1000) end,
      misses = case when p.missed then q.misses + 1 else 0 end,
      dispatch_at = case when p.missed then now() + waybill.dispatch_backoff(least(q.misses, 3))
                         else '-infinity' end
  from (select bool_or(missed) as missed from publish) p
  where q.name = :?queue and (p.missed or q.batch < 1000)
), current as materialized (
  select p.seq, p.outcome, p.missed, p.error from publish p
  cross join lateral (
    select from waybill.live l
    where l.seq = p.seq and l.dispatch = p.dispatch
      and l.leased_at is not distinct from (select key from lease)
    for update skip locked
  ) locked
), changed as (
  update waybill.live l
  set state = case when p.missed then 'pending' else 'queued' end,
      queued_at = case when not p.missed then now() end,
      dispatch_at = case when p.missed then now() end,
      -- After a return or a nack no queue holds the message, so no letter can name this dispatch.
      dispatch = case when p.outcome in ('confirmed', 'unknown') then l.dispatch end,
      misses = l.misses + p.missed::int
  from current p
  where l.seq = any (array[p.seq]) and p.error is null
  returning l.seq, l.misses, p.missed
), batched as (
  insert into waybill.receipt_batch (key, at, direction, channel, jobs, tags)
  select key, at, 'publish', channel, array_agg(seq), array_agg(tag)
  from publish, lease where plain group by key, at, channel
), recorded as (
  insert into waybill.receipt (job, at, direction, dispatch, channel, tag, required, observed, detail)
  select seq, at, 'publish', dispatch, nullif(channel, ''), nullif(tag, 0), 'confirm', outcome,
         nullif(detail, '')
  from publish, lease
  -- A queue that stays unroutable for weeks must not fill the disk with one sentence.
  where not plain and seq not in (select seq from changed where misses > 20 and missed)
)
select waybill.finish(array[seq], 'refused', array[error], null, null) as seq
from current where error is not null
