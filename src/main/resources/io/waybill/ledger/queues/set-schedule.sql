-- An empty cron removes the schedule. A new or changed one starts from now. An unchanged one keeps its missed
-- tick, and so does one that comes back because the worker that removed it has gone.
with removed as (
  update waybill.schedule set removed = true where queue = :?queue and :?cron = ''
)
insert into waybill.schedule as s (queue, cron, zone)
select :?queue, :?cron, :?zone where :?cron <> ''
on conflict (queue) do update
set cron = excluded.cron, zone = excluded.zone, removed = false,
    ticked_at = case when (s.cron, s.zone) = (excluded.cron, excluded.zone) and (:?restoring or not s.removed)
                     then s.ticked_at else now() end
