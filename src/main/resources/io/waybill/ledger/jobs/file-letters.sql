-- pending or queued -> pending, or dead if it has expired, while the letter's dispatch is current.
-- The broker's word is not enough for that: a policy can expire any message, and so can the
-- queue's ttl that of a retry.
with letter as materialized (
  select l.*, j.expired
  from unnest(:?queues::text[], :?ids::text[], :?dispatches::bigint[], :?effects::text[],
              :?reasons::text[])
       with ordinality as l (queue, id, dispatch, effect, reason, n)
  cross join lateral (
    select l.reason = 'expired' and j.started_at is null
           and coalesce(now() >= least(j.expires_at, j.due_at + interval '1 millisecond'
                 * (select ttl_millis from waybill.queue where name = l.queue)), false) as expired
    from waybill.job j
    where j.queue = any (array[l.queue]) and j.id = any (array[l.id])
  ) j
  where l.effect = 'redispatch'
), changed as (
  update waybill.job j
  set state = case when l.expired then 'dead' else 'pending' end,
      dispatch = null, misses = j.misses + 1,
      dispatch_at = case when not l.expired then now() + waybill.dispatch_backoff(j.misses) end,
      finished_at = case when l.expired then now() end,
      error = case when l.expired then 'expired before a worker started it' else j.error end
  from letter l
  where j.queue = any (array[l.queue]) and j.id = any (array[l.id]) and j.dispatch = l.dispatch
  returning l.n, l.expired, l.reason, j.seq
), recorded as (
  insert into waybill.event (job, kind, detail)
  select seq, case when expired then 'expired' else 'redispatched' end,
         'the broker dead-lettered it: ' || reason
  from changed
)
select n from changed
