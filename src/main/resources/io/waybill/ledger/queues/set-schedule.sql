-- An empty cron removes the schedule. A changed one starts from now, and an unchanged one keeps its missed tick.
with removed as (
  delete from waybill.schedule where queue = :?queue and :?cron = ''
)
insert into waybill.schedule as s (queue, cron, zone)
select :?queue, :?cron, :?zone where :?cron <> ''
on conflict (queue) do update set cron = excluded.cron, zone = excluded.zone, ticked_at = now()
where (s.cron, s.zone) <> (excluded.cron, excluded.zone)
