-- pending or queued -> dead if it has expired, else pending; with no attempt either way.
with waiting as materialized (
  select d.n, d.detail, l.seq
  from unnest(:?ids::text[], :?details::text[]) with ordinality as d (id, detail, n)
  cross join lateral (select seq from waybill.job where id = d.id and queue = :?queue offset 0) j
  cross join lateral (
    select seq from waybill.live where seq = j.seq and state in ('pending', 'queued') and turn is null for update) l
), expired as materialized (
  select waybill.expire(array(select seq from waiting), false) as seq
), deferred as (
  update waybill.live l
  set state = 'pending', dispatch = null, dispatch_at = least(greatest(l.due_at, now()), l.expires_at)
  from waiting w
  where l.seq = any (array[w.seq]) and w.seq not in (select seq from expired)
  returning l.seq, w.detail
), recorded as (
  insert into waybill.event (job, kind, detail) select seq, 'deferred', detail from deferred
)
select n from waiting
