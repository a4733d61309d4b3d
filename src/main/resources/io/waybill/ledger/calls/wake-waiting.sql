-- Makes jobs due whose target is no longer paused or whose budget has room, and one job for a target that wants a trial.
with recursive awaited (key) as (
  select min(waits_for) from waybill.live where waits_for is not null
  union all
  select (select min(waits_for) from waybill.live where waits_for > a.key)
  from awaited a where a.key is not null
), woken as (
  select l.seq from awaited a
  left join lateral (
    select key, trial_at from waybill.target
    where key = a.key and pause is not null and (pause not in ('rate limit', 'budget') or until > now())
    offset 0
  ) paused on true
  cross join lateral (
    select * from (
      select seq from waybill.live where waits_for = a.key and paused.key is null and not waybill.budget_holds(a.key)
      order by seq limit 1000 for update skip locked
    ) resumed
    union all
    -- They take turns, or one that is itself at fault would fail every trial.
    select * from (
      select seq from waybill.live where waits_for = a.key and paused.trial_at <= now()
      order by due_at limit 1 for update skip locked
    ) trial
  ) l
  limit 2000
), changed as (
  update waybill.live l
  set waits_for = null, due_at = now(), dispatch_at = case when l.dispatch_at is not null then now() end
  from woken w
  where l.seq = any (array[w.seq])
  returning l.seq, l.queue, l.lane is not null and l.dispatch_at is not null as takes_turns
)
-- Straight into their lanes, or other tenants' due jobs would queue behind a whole backlog.
select coalesce(sum(jobs), 0)::bigint as jobs, count(lined_up) as queues
from (select count(*) as jobs, waybill.line_up(queue, array_agg(seq) filter (where takes_turns))::text as lined_up
      from changed group by queue) each_queue
