select paused_at as since, pause_reason as reason from waybill.queue where name = :?queue and paused_at is not null
