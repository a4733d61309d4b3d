-- The notice has the others look at once whether their options should return.
with gone as (
  delete from waybill.worker where id = :?worker or alive_until < now() - interval '1 day'
), unsaid as (
  delete from waybill.worker_options
  where worker = :?worker or since < now() - interval '1 day' and worker not in (select id from waybill.worker)
)
select pg_notify('waybill', 'queues')::text
