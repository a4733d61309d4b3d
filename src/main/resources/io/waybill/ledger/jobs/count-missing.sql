-- How many queued jobs neither the broker nor a live worker accounts for. Jobs confirmed since the
-- broker was asked are left out. One confirmed just before is among the broker's messages, but is
-- never itself missing: a worker may hold it, and not have said so yet.
-- The cutoff is the seq of the last of that many oldest jobs.
with missing as materialized (
  select least(
    count(*) filter (where queued_at < now() - :?age * interval '1 millisecond'),
    count(*) - :?ready
      - (select coalesce(sum(held.waiting), 0)
         from waybill.worker w, unnest(w.queues, w.waiting) as held (queue, waiting)
         where w.alive_until > now() and held.queue = :?queue)) as jobs
  from waybill.job
  where queue = :?queue and state = 'queued'
    and queued_at < timestamptz 'epoch' + :?asked * interval '1 microsecond'
)
select jobs, (extract(epoch from now()) * 1000)::bigint as counted_at,
       case when jobs > 0 then
         (select max(seq) from (
            select seq from waybill.job where queue = :?queue and state = 'queued'
            order by seq limit greatest(jobs, 0)) oldest)
       end as cutoff
from missing
