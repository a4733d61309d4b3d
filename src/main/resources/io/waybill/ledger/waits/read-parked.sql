-- What is known of the waits of claimed jobs. WaitTable decides what that means.
-- A state that is larger than its reader has made room for is only measured.
select d.n, p.step, p.kind, p.name, p.wait_millis, p.passed, p.timed_out, c.*,
       length(p.state) + coalesce(octet_length(s.value), 0) as size,
       case when length(p.state) + coalesce(octet_length(s.value), 0) <= d.room then p.state end as state,
       case when length(p.state) + octet_length(s.value) <= d.room then s.value end as signal,
       s.value is not null as signalled, p.wake_at <= now() as time_is_up,
       p.kind = 'children' and waybill.has_unfinished_child(d.seq) as child_unfinished,
       p.step <> all (:?steps::text[]) and exists (
         select from waybill.worker where :?queue || ' ' || p.step = any (steps) and alive_until > now()
       ) as elsewhere
from unnest(:?seqs::bigint[], :?stages::bigint[], :?rooms::bigint[]) with ordinality as d (seq, stage, room, n)
cross join lateral (select * from waybill.parked where job = d.seq offset 0) p
left join lateral (
  select value from waybill.signal where job = d.seq and name = p.name and p.kind = 'signal' offset 0
) s on true
cross join lateral (
  select count(*) as children, count(*) filter (where state <> 'done') as failed,
         min(place) filter (where state <> 'done') as first_failed
  from (select j.place, (select state from waybill.finished where seq = j.seq) as state
        from waybill.job j
        where j.parent = d.seq and j.parent_stage = d.stage and p.kind = 'children' offset 0) child
) c
