-- How the waits of claimed jobs have ended, and, fenced by the claim, that the job has gone on from there.
-- A state that is larger than its reader has made room for is only measured.
with found as materialized (
  select d.n, d.seq, d.claim, p.step, p.kind, p.name, p.wait_millis, p.passed,
         p.step = any (:?lenient::text[]) as lenient, p.step = any (:?steps::text[]) as known,
         length(p.state) + coalesce(octet_length(s.value), 0) as size,
         case when length(p.state) + coalesce(octet_length(s.value), 0) <= d.room then p.state end as state,
         case when length(p.state) + octet_length(s.value) <= d.room then s.value end as signal,
         case when p.kind = 'children' then waybill.has_unfinished_child(d.seq)
              else s.value is null and not p.timed_out and p.wake_at > now() end as waiting,
         p.kind = 'signal' and s.value is null as timed_out, c.*
  from unnest(:?seqs::bigint[], :?claims::bigint[], :?stages::bigint[], :?rooms::bigint[])
       with ordinality as d (seq, claim, stage, room, n)
  cross join lateral (select * from waybill.parked where job = d.seq offset 0) p
  left join lateral (
    select value from waybill.signal
    where job = d.seq and name = p.name and p.kind = 'signal' and not p.timed_out offset 0
  ) s on true
  cross join lateral (
    select count(*) as children, count(*) filter (where state <> 'done') as failed,
           min(place) filter (where state <> 'done') as first_failed
    from (select j.place, (select state from waybill.finished where seq = j.seq) as state
          from waybill.job j
          where j.parent = d.seq and j.parent_stage = d.stage and p.kind = 'children' offset 0) child
  ) c
), marked as (
  update waybill.parked p
  set passed = f.known and not f.waiting and (f.lenient or not (f.timed_out or f.failed > 0)),
      timed_out = f.timed_out and f.lenient and not f.waiting
  from found f
  where p.job = any (array[f.seq]) and not (f.passed and f.lenient) and f.known
    and exists (select from waybill.live where seq = f.seq and worker = :?worker and claim = f.claim for key share)
)
select f.*, not f.known and exists (
         select from waybill.worker where :?queue || ' ' || f.step = any (steps) and alive_until > now()
       ) as elsewhere
from found f
