-- Pauses a target for a failed call, unless a later one has got through. For a time, jobs that it has not
-- refused may still call.
with refused as (
  select started_at, coalesce(waybill.unless_erased(queue, id, :?reason), 'erased') as reason
  from waybill.call where worker = :?worker and number = :?number
)
update waybill.target g
set pause = :?pause, reason = c.reason, all_failed_at = case when :?isProbe then now() else all_failed_at end,
    (paused_since, refused_at, until, trial_at, trials) = (
      select g.paused_since, g.refused_at, g.until, g.trial_at, g.trials where waybill.is_refusing(g)
      union all
      select now(), c.started_at, now() + :?openMillis * interval '1 millisecond',
             now() + :?trialMillis * interval '1 millisecond', 0
      where not waybill.is_refusing(g))
from refused c
where g.key = :?key and c.started_at > g.through_at and g.pause is distinct from 'budget'
