-- The longest wait is sought among the first jobs of each state, so that a backlog costs nothing;
-- and among the next to be dispatched, since the first pending ones may all be for next week.
with soonest as materialized (
  select queue, due_at from waybill.job where dispatch_at is not null order by dispatch_at limit 5000
)
select q.name, q.paused_at, q.pause_reason, now() as now,
       (select min(due_at)
        from (
          select first.due_at
          from unnest(array['pending', 'queued']) as s (state)
          cross join lateral (
            select due_at from waybill.job j
            where j.queue = q.name and j.state = s.state and j.state in ('pending', 'queued')
            order by j.seq
            limit 1000
          ) first
          union all
          select due_at from soonest where queue = q.name
        ) sample
        where due_at <= now()) as waiting_since
from waybill.queue q
order by q.name
