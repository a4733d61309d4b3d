-- The signals that one job waits for, or with no id those of a page of parked jobs, oldest first. A row with no name
-- is a job's place in the page, or else its sleep. Of what each is about, only so many bytes are read.
with jobs as materialized (
  select seq from waybill.job where :?id <> '' and id = :?id and queue = (:?queues::text[])[1]
  union all
  (select l.seq from unnest(:?queues::text[]) as q (name), lateral (
     select seq from waybill.live
     where queue = q.name and wait_kind = 'signal' and seq > :?after and (:?tenant = '' or tenant || '' = :?tenant)
     order by seq limit :?limit) l
   where :?id = '' order by l.seq limit :?limit)
), waits as materialized (
  select seq, w.*, row_number() over (partition by seq order by since, name) as n
  from jobs left join lateral (
    select * from waybill.awaited_signals(seq)
    union all
    select null, null, wait_since, due_at, null from waybill.live l
    where l.seq = jobs.seq and :?id <> '' and wait_kind = 'time' and (select open is null from waybill.parked where job = l.seq)
  ) w on true
)
select j.seq, j.queue, j.id, j.tenant, w.name, w.wait_id, w.since, w.deadline as until, w.call_id is not null as of_function,
       case when w.since is not null and sum(least(length(s.stored), :?bytes)) over (order by w.seq, w.n) <= :?allBytes
            then substring(s.stored for :?bytes) end as stored
from waits w
cross join lateral (select seq, queue, id, tenant from waybill.job where seq = w.seq offset 0) j
left join lateral (
  select state from waybill.parked where job = w.seq and w.call_id is null
  union all
  select value from waybill.checkpoint where job = w.seq and call_id = w.call_id) as s (stored) on true
order by w.seq, w.n
