select queue, cron, zone, ticked_at, skips, last_skip, now() as now, last.*
from waybill.schedule s
left join lateral (select id, state, created_at, finished_at from waybill.summary(s.last_job)) last on true
where not removed
