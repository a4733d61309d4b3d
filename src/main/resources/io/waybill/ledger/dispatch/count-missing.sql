-- How many queued jobs neither the broker nor a live worker accounts for. Jobs confirmed since the
-- broker was asked are left out. One confirmed just before is among the broker's messages, but is
-- never itself missing: a worker may hold it, and not have said so yet.
-- The cutoff is the lease of the last of that many oldest jobs.
with missing as materialized (
  select least(
    count(*) filter (where queued_at < now() - :?age * interval '1 millisecond'),
    count(*) - :?ready
      - (select coalesce(sum(held.waiting), 0)
         from waybill.worker w, unnest(w.queues, w.waiting) as held (queue, waiting)
         where w.alive_until > now() and held.queue = :?queue)) as jobs
  from waybill.live
  where queue = :?queue and dispatch_at is null and state = 'queued'
    and queued_at < timestamptz 'epoch' + :?asked * interval '1 microsecond'
)
select jobs, (extract(epoch from now()) * 1000)::bigint as counted_at,
       case when jobs > 0 then
         (select (extract(epoch from max(leased_at)) * 1000000)::bigint from (
            select leased_at from waybill.live
            where queue = :?queue and dispatch_at is null and state = 'queued'
            order by leased_at limit greatest(jobs, 0)) oldest)
       end as cutoff
from missing
