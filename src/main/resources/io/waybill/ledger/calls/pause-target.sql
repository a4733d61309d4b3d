-- Pauses a target for a refusal, unless that is old news. The tries start after a second, and slow
-- to the probe interval. With no path there is no probe, and waiting jobs try. So does one, rarely,
-- while probes are refused: a model may take only requests that no probe looks like.
with refused as (
  select started_at, queue, coalesce(waybill.unless_erased(queue, id, :?reason), 'erased') as reason
  from waybill.call where worker = :?worker and number = :?number
)
update waybill.target g
set (pause, reason, path, queue, paused_since, refused_at, until, trial_at) = (
  select :?pause, c.reason, :?path, c.queue, since,
         case when goes_on then g.refused_at else c.started_at end, next_try,
         case when :?path = '' then next_try
              when :?pause = 'refused' then
                coalesce(case when goes_on then g.trial_at end, now() + 10 * longest) end
  from (select g.pause in ('quota', 'key', 'refused', 'down') is true as goes_on,
               :?probeGap * interval '1 second' as longest) a,
  lateral (select case when goes_on then g.paused_since else now() end as since) b,
  lateral (select now() + greatest(:?waitMillis * interval '1 millisecond',
                                   least(longest, greatest('1 second', now() - since))) as next_try) d)
from refused c
where g.key = :?key and c.started_at > greatest(g.resumed_at, g.through_at)
