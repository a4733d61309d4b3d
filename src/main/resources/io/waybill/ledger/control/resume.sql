with resumed as (
  update waybill.queue set paused_at = null, pause_reason = null
  where name = :?queue and paused_at is not null and (:?since = '' or paused_at = nullif(:?since, '')::timestamptz)
  returning name
)
select name, pg_notify('waybill', 'queues')::text from resumed
