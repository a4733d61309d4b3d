-- Gives due jobs a new dispatch number and a lease, before they are published.
-- With no seqs it takes any that are due; with seqs, only those of that queue.
with any_due as (
  select queue, id, seq, size from waybill.job
  where cardinality(:?seqs::bigint[]) = 0 and dispatch_at <= now()
  order by dispatch_at, seq
  limit 1000
  for update skip locked
), own as (
  select j.* from unnest(:?seqs::bigint[]) as s (seq)
  cross join lateral (
    select queue, id, seq, size from waybill.job
    where queue = :?queue and state = 'pending' and seq = s.seq
      -- A submit need not wait out a back-off, but it respects another relay's lease.
      and case when dispatch is null and misses > 0 then due_at else dispatch_at end <= now()
    for update skip locked
  ) j
), picked as (
  select queue, id, sum(size) over (order by seq) - size as bytes_before
  from (select * from any_due union all select * from own) due
), leased as (
  update waybill.job j
  set dispatches = j.dispatches + 1, dispatch = j.dispatches + 1,
      dispatch_at = now() + interval '30 seconds'
  from picked p
  where j.queue = any (array[p.queue]) and j.id = any (array[p.id])
    and p.bytes_before < 8 * 1024 * 1024
  returning j.queue, j.id, j.seq, j.dispatch, j.expires_at
)
select queue, id, seq, dispatch,
       (extract(epoch from now()) * 1000000)::bigint as leased_at,
       ceil(extract(epoch from expires_at - now()) * 1000)::bigint as ttl,
       (select p.body from waybill.payload p where p.job = l.seq) as body
from leased l
order by seq
