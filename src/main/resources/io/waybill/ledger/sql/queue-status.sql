-- The longest wait is sought among the first jobs of each state, so that a backlog costs nothing.
select q.name, q.paused_at, q.pause_reason, now() as now,
       (select min(first.due_at)
        from unnest(array['pending', 'queued']) as s (state)
        cross join lateral (
          select due_at from waybill.job j
          where j.queue = q.name and j.state = s.state and j.state in ('pending', 'queued')
          order by j.seq
          limit 1000
        ) first
        where first.due_at <= now()) as waiting_since
from waybill.queue q
order by q.name
