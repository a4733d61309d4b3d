-- Gives due jobs a new dispatch number and a lease, before they are published.
-- One that has expired, or that no broker would take, is dead instead.
-- With no seqs it takes any of the queue's that are due; with seqs, only those.
with turn as materialized (
  -- A queue whose publishes have failed is tried by one relay at a time.
  select batch from waybill.queue
  where name = :?queue and batch < 1000 and dispatch_at <= now()
    and cardinality(:?seqs::bigint[]) = 0
  for update skip locked
), any_due as (
  select queue, id, seq, size, expires_at from waybill.job
  where cardinality(:?seqs::bigint[]) = 0 and queue = :?queue and dispatch_at <= now()
  order by dispatch_at, seq
  limit coalesce((select batch from turn),
                 (select batch from waybill.queue where name = :?queue and batch = 1000), 0)
  for update skip locked
), own as (
  select j.* from unnest(:?seqs::bigint[]) as s (seq)
  cross join lateral (
    select queue, id, seq, size, expires_at from waybill.job
    where queue = :?queue and state = 'pending' and seq = s.seq
      -- A submit need not wait out a back-off, but it respects another relay's lease.
      and case when dispatch is null and misses > 0 then due_at else dispatch_at end <= now()
    for update skip locked
  ) j
), due as (
  select *, case when expires_at <= now() then 'expired'
                 when size > 16 * 1024 * 1024 then 'refused' end as unfit
  from (select * from any_due union all select * from own) either
), buried as (
  update waybill.job j
  set state = 'dead', finished_at = now(), dispatch = null, dispatch_at = null,
      error = case d.unfit when 'expired' then 'expired before a worker started it'
                           else 'unreadable: the payload is larger than the limit of 16 MiB' end
  from due d
  where j.queue = any (array[d.queue]) and j.id = any (array[d.id]) and d.unfit is not null
  returning j.seq, d.unfit, j.error
), recorded as (
  insert into waybill.event (job, kind, detail) select seq, unfit, error from buried
), picked as (
  select queue, id, size, sum(size) over (order by seq) - size as bytes_before
  from due
  where unfit is null
), leased as (
  update waybill.job j
  set dispatches = j.dispatches + 1, dispatch = j.dispatches + 1,
      dispatch_at = now() + interval '20 seconds'
  from picked p
  where j.queue = any (array[p.queue]) and j.id = any (array[p.id])
    and case when :?small then p.bytes_before + p.size <= 256 * 1024
             else p.bytes_before < 8 * 1024 * 1024 end
  returning j.queue, j.id, j.seq, j.dispatch, j.expires_at
), taken as (
  update waybill.queue set dispatch_at = now() + interval '20 seconds'
  where name = :?queue and exists (select from turn) and exists (select from leased)
)
select queue, id, seq, dispatch,
       (extract(epoch from now()) * 1000000)::bigint as leased_at,
       ceil(extract(epoch from expires_at - now()) * 1000)::bigint as ttl,
       (select p.body from waybill.payload p where p.job = l.seq) as body
from leased l
order by seq
