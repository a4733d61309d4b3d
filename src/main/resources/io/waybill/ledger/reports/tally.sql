-- The states of the jobs in some sets, each a group or made of ranges of numbers.
-- A job that is due for a retry has been queued, and one that waits for its turn is not expected to be.
select r.n, p.state, count(*) as jobs,
       count(*) filter (where p.state = 'pending' and p.due_at <= now()
                          and not p.awaits_turn and p.failures = 0 and p.interruptions = 0) as not_queued
from unnest(:?firsts::bigint[], :?lasts::bigint[], :?sets::bigint[]) as r (first, last, n)
cross join lateral (
  select state, due_at, failures, interruptions, awaits_turn from waybill.progress
  where seq between r.first and r.last
  offset 0
) p
group by r.n, p.state
union all
select g.n, s.state, s.jobs, 0
from unnest(:?groups::bigint[]) with ordinality as d (grp, place), lateral (select place - 1 as n) g,
     waybill.group_states(d.grp) s
where d.grp <> 0
