-- Sends a signal. The other columns are as they were before it. They tell of the wait for it, if the job has begun
-- one, and of the wait that the job has yet to pass.
select waybill.send_signal(:?queue, :?id, :?name, :?value, :?actor, nullif(:?waitId, '')) as answer,
       (select state from waybill.progress where seq = j.seq) as state, p.kind, p.name,
       coalesce(own.awaited, false) as awaited,
       coalesce(own.deadline < coalesce((select sent_at from waybill.signal where job = j.seq and name = :?name),
                                        clock_timestamp()), false) as too_late
from (select (select seq from waybill.job where queue = :?queue and id = :?id) as seq) j
left join lateral (
  select kind, name, wake_at, open from waybill.parked
  where job = j.seq and (not passed or timed_out or kind = 'batch' or open is not null) offset 0
) p on true
left join lateral (
  select p.wake_at as deadline, true as awaited where p.open is null and p.kind = 'signal' and p.name = :?name
  union all
  select deadline,
         awaited and not exists (select from waybill.checkpoint where job = j.seq and step = w.name and part = 'output')
  from waybill.begun_waits(j.seq) w where kind = 'signal' and name = :?name
  limit 1
) own on true
