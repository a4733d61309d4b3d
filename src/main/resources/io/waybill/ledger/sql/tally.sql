-- The states of the jobs in some ranges of numbers. A job that is due for a retry has been queued.
select j.state::text, sum(j.jobs)::bigint as jobs, sum(j.not_queued)::bigint as not_queued
from unnest(:?firsts::bigint[], :?lasts::bigint[]) as r (first, last)
cross join lateral (
  select state, count(*) as jobs,
         count(*) filter (where state = 'pending' and due_at <= now()
                            and failures = 0 and interruptions = 0) as not_queued
  from waybill.job
  where queue = :?queue and state in ('pending', 'queued', 'running')
    and seq between r.first and r.last
  group by state
  union all
  select state, count(*), 0 from waybill.job
  where queue = :?queue and state in ('done', 'dead', 'cancelled')
    and seq between r.first and r.last
  group by state
) j
group by j.state
