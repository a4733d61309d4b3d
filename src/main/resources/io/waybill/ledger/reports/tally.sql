-- The states of the jobs in some sets, each a group or made of ranges of numbers.
-- A job that is due for a retry has been queued, and one that waits for its turn is not expected to be.
-- While a range has unfinished jobs, its done ones are the rest, and are not read again at each poll.
select r.n, p.state, sum(p.jobs)::bigint as jobs, sum(p.not_queued)::bigint as not_queued
from unnest(:?firsts::bigint[], :?lasts::bigint[], :?sets::bigint[], :?queues::text[]) as r (first, last, n, queue)
cross join lateral (
  with unfinished as (
    select state, count(*) as jobs,
           count(*) filter (where state = 'pending' and due_at <= now() and failures = 0 and interruptions = 0
                              and (lane is null or dispatch_at is null)) as not_queued
    from waybill.live where seq between r.first and r.last group by state
  ), not_done as (
    select * from unfinished
    union all
    select s.state, f.jobs, 0 from unnest('{dead,cancelled}'::text[]) as s (state), lateral (
      select count(*) as jobs from waybill.finished
      where queue = r.queue and state = s.state and (pruned_at is not null) = any ('{f,t}')
        and seq + 0 between r.first and r.last) f
    where r.first < r.last and exists (select from unfinished)
  )
  select * from not_done
  union all
  select 'done', r.last - r.first + 1 - sum(jobs), 0 from not_done having count(*) > 0
  union all
  select state || '', count(*), 0 from waybill.finished
  where seq between r.first and r.last and not exists (select from unfinished) group by 1
) p
where p.jobs > 0
group by r.n, p.state
union all
select g.n, s.state, s.jobs, 0
from unnest(:?groups::bigint[]) with ordinality as d (grp, place), lateral (select place - 1 as n) g,
     waybill.group_states(d.grp) s
where d.grp <> 0
