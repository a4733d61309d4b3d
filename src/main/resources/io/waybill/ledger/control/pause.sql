-- A second pause keeps the time and the reason of the first.
with paused as (
  update waybill.queue set paused_at = now(), pause_reason = :?reason
  where name = :?queue and paused_at is null
  returning name
)
select name, pg_notify('waybill', 'queues')::text from paused
