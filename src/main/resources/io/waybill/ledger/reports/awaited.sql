-- What the latest unfinished job of a set waits for, if it does.
select w.*
from (
  (select seq from waybill.live where grp = (:?groups::bigint[])[1] order by seq desc limit 1)
  union all
  (select l.seq from unnest(:?firsts::bigint[], :?lasts::bigint[]) as r (first, last),
   lateral (select seq from waybill.live where seq between r.first and r.last order by seq desc limit 1) l
   order by r.first desc limit 1)
) latest, waybill.wait_of(latest.seq) w
-- A budget that is only taken by the estimates of calls in flight comes and goes.
where w.kind <> 'budget' or waybill.is_spent(w.name)
