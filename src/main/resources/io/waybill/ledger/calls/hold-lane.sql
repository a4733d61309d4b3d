-- Notes a 429 for the lane that earned it, and keeps that lane's calls back for a time.
with refused as (
  select waybill.lane_key(:?key, waybill.lane_of(tenant, grp, true)) as key,
         coalesce(waybill.unless_erased(queue, id, :?reason), 'erased') as reason
  from waybill.call where worker = :?worker and number = :?number
), told as (
  update waybill.target set reason = (select reason from refused) where key = :?key and pause is null
  returning key
), forgotten as (
  delete from waybill.limited_lane
  where key = any (array(
    select key from waybill.limited_lane
    where target = :?key and until < now() - interval '1 hour' and key <> (select key from refused)
    limit 10 for update skip locked))
)
-- The target's row is locked first, as everywhere.
insert into waybill.limited_lane as l (key, target, until, limited_at, since)
select key, :?key, now() + :?waitMillis * interval '1 millisecond', now(), now()
from refused, (select count(*) from told) locked
on conflict (key) do update
set until = greatest(l.until, excluded.until), limited_at = now(),
    since = case when l.since > l.through_at then l.since else now() end
