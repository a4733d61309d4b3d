-- pending or queued -> dead (expire) or pending (redispatch), while the letter's dispatch is current.
with changed as (
  update waybill.job j
  set state = case l.effect when 'expire' then 'dead' else 'pending' end,
      dispatch = null, misses = j.misses + 1,
      dispatch_at = case when l.effect <> 'expire' then now() + waybill.dispatch_backoff(j.misses) end,
      finished_at = case when l.effect = 'expire' then now() end,
      error = case l.effect when 'expire' then 'expired before a worker started it' else j.error end
  from unnest(:?queues::text[], :?ids::text[], :?dispatches::bigint[], :?effects::text[],
              :?reasons::text[])
       with ordinality as l (queue, id, dispatch, effect, reason, n)
  where j.queue = any (array[l.queue]) and j.id = any (array[l.id])
    and l.effect in ('expire', 'redispatch') and j.dispatch = l.dispatch
  returning l.n, l.effect, l.reason, j.seq
), recorded as (
  insert into waybill.event (job, kind, detail)
  select seq, case effect when 'expire' then 'expired' else 'redispatched' end,
         'the broker dead-lettered it: ' || reason
  from changed
)
select n from changed
