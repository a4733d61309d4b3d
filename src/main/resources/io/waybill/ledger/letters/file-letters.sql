-- pending or queued -> pending, or dead if it has expired, while the letter's dispatch is current.
with letter as materialized (
  select d.n, d.reason, l.seq
  from unnest(:?seqs::bigint[], :?dispatches::bigint[], :?effects::text[], :?reasons::text[])
       with ordinality as d (seq, dispatch, effect, reason, n)
  cross join lateral (
    select seq from waybill.live
    where d.effect = 'redispatch' and seq = d.seq and dispatch = d.dispatch
    for update
  ) l
), expired as materialized (
  select waybill.expire(array(select seq from letter where reason = 'expired'), true) as seq
), changed as (
  update waybill.live l
  set state = 'pending', dispatch = null, misses = l.misses + 1,
      dispatch_at = now() + waybill.dispatch_backoff(l.misses)
  from letter d
  where l.seq = any (array[d.seq]) and d.seq not in (select seq from expired)
  returning l.seq, d.reason
), recorded as (
  insert into waybill.event (job, kind, detail)
  select seq, 'redispatched', 'the broker dead-lettered it: ' || reason from changed
)
select n from letter
