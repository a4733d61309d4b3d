-- The states of the jobs in some ranges of numbers. A job that is due for a retry has been queued.
select p.state, count(*) as jobs,
       count(*) filter (where p.state = 'pending' and p.due_at <= now()
                          and p.failures = 0 and p.interruptions = 0) as not_queued
from unnest(:?firsts::bigint[], :?lasts::bigint[]) as r (first, last)
cross join lateral (
  select state, due_at, failures, interruptions from waybill.progress
  where seq between r.first and r.last
  offset 0
) p
group by p.state
