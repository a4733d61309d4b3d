-- The states of the jobs in some ranges of numbers. A job that is due for a retry has been queued.
-- One probe per range and state: given a list of states, the planner may read the whole queue.
select s.state, sum(j.jobs)::bigint as jobs, sum(j.not_queued)::bigint as not_queued
from unnest(:?firsts::bigint[], :?lasts::bigint[]) as r (first, last)
cross join unnest(array['pending', 'queued', 'running', 'done', 'dead', 'cancelled']) as s (state)
cross join lateral (
  select count(*) as jobs,
         count(*) filter (where j.state = 'pending' and j.due_at <= now()
                            and j.failures = 0 and j.interruptions = 0) as not_queued
  from waybill.job j
  where s.state in ('pending', 'queued', 'running') and j.state in ('pending', 'queued', 'running')
    and j.queue = :?queue and j.state = s.state and j.seq between r.first and r.last
  union all
  select count(*), 0
  from waybill.job j
  where s.state in ('done', 'dead', 'cancelled') and j.state in ('done', 'dead', 'cancelled')
    and j.queue = :?queue and j.state = s.state and j.seq between r.first and r.last
) j
group by s.state
