-- The waits of running functions. A signal that is larger than its reader has made room for is only measured.
-- A job that has been cancelled gets no answer: its map would record the children that were cancelled with it.
select d.n, coalesce(octet_length(f.signal), 0) as size, case when octet_length(f.signal) <= d.room then f.signal end as signal,
       ceil(1000 * extract(epoch from k.wake_at - now()))::bigint as left_millis,
       f.signal_is_late, f.time_is_up, f.child_unfinished, f.failed, f.first_failed
from unnest(:?seqs::bigint[], :?begun::text[]::uuid[], :?kinds::text[], :?names::text[], :?waits::bigint[],
            :?firsts::bigint[], :?children::bigint[], :?rooms::bigint[])
     with ordinality as d (seq, begun, kind, name, wait, first, children, room, n)
cross join lateral (
  select at + nullif(d.wait, -1) * interval '1 millisecond' as wake_at from waybill.checkpoint
  where job = d.seq and call_id = d.begun offset 0) k
cross join lateral waybill.wait_facts(
  d.seq, d.kind, d.name, coalesce(k.wake_at, 'infinity'), int4range(d.first::int, (d.first + d.children)::int)) f
where exists (select from waybill.live where seq = d.seq offset 0)
