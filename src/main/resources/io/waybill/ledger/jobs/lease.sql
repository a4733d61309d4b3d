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
  select seq, expires_at from waybill.live
  where cardinality(:?seqs::bigint[]) = 0 and queue = :?queue and dispatch_at <= now()
  order by dispatch_at, seq
  limit coalesce((select batch from turn),
                 (select batch from waybill.queue where name = :?queue and batch = 1000), 0)
  for update skip locked
), own as (
  select l.* from unnest(:?seqs::bigint[]) as s (seq)
  cross join lateral (
    select seq, expires_at from waybill.live
    -- A submit need not wait out a back-off, but it respects another relay's lease.
    where seq = s.seq and case when dispatch_at is not null then due_at <= now() end
    for update skip locked
  ) l
), due as materialized (
  select d.seq, j.size, coalesce(d.expires_at <= now(), false) as expired,
         sum(j.size) filter (where j.size <= 16 * 1024 * 1024) over (rows unbounded preceding) as bytes
  from (select * from any_due union all select * from own) d
  cross join lateral (select size from waybill.job where seq = d.seq offset 0) j
), unfit as materialized (
  select waybill.expire(array(select seq from due where expired), false) as seq
  union all
  select waybill.finish(array[seq], 'refused',
           '{"unreadable: the payload is larger than the limit of 16 MiB"}', null, null)
  from due where size > 16 * 1024 * 1024 and not expired
), leased as (
  update waybill.live l
  set state = case l.state when 'parked' then 'pending' else l.state end,
      dispatches = l.dispatches + 1, dispatch = l.dispatches + 1, dispatch_at = null,
      leased_at = now(), first_leased_at = coalesce(l.first_leased_at, now())
  from due d
  where l.seq = any (array[d.seq]) and d.seq not in (select seq from unfit)
    and case when :?small then d.bytes <= 256 * 1024 else d.bytes - d.size < 8 * 1024 * 1024 end
  returning l.seq, l.dispatch, l.expires_at
), recorded as (
  insert into waybill.lease
  select now(), now() + interval '20 seconds', :?queue where exists (select from leased)
), taken as (
  update waybill.queue set dispatch_at = now() + interval '20 seconds'
  where name = :?queue and exists (select from turn) and exists (select from leased)
)
select l.seq, j.id, l.dispatch, (extract(epoch from now()) * 1000000)::bigint as leased_at,
       (extract(epoch from now()) * 1000000)::bigint as sent_at,
       ceil(extract(epoch from l.expires_at - now()) * 1000)::bigint as ttl, j.payload
from leased l
cross join lateral (select id, payload from waybill.job where seq = l.seq offset 0) j
