select queue, cron, zone, ticked_at, skips, last_skip, now() as now from waybill.schedule where not removed
