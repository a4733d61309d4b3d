select waybill.tick(:?queue, :?cron, :?zone, to_timestamp(:?tick)) as outcome
