-- Adds to this minute, and forgets what is too old to be shown.
with forgotten as (
  delete from waybill.throughput
  where (queue, minute) in (
    select queue, minute from waybill.throughput
    where queue = :?queue and minute < now() - interval '2 hours'
    for update skip locked)
)
insert into waybill.throughput as t (queue, minute, done, failed)
values (:?queue, date_trunc('minute', now()), :?done, :?failed)
on conflict (queue, minute) do update
set done = t.done + excluded.done, failed = t.failed + excluded.failed
