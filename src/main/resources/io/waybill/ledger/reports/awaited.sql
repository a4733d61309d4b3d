-- What the latest unfinished job of a set waits for, if that is a budget.
select waits_for
from (
  (select waits_for from waybill.live where grp = (:?groups::bigint[])[1] order by seq desc limit 1)
  union all
  (select l.waits_for from unnest(:?firsts::bigint[], :?lasts::bigint[]) as r (first, last),
   lateral (select waits_for from waybill.live where seq between r.first and r.last order by seq desc limit 1) l
   order by r.first desc limit 1)
) latest
where waits_for like '$%'
