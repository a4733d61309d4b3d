with resumed as (
  update waybill.queue set paused_at = null, pause_reason = null
  where name = :?queue and paused_at is not null
  returning name
)
select name, pg_notify('waybill', 'queues')::text from resumed
