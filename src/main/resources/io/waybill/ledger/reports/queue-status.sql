-- The longest wait is sought among the first jobs that are out and the next to be dispatched, so
-- that a backlog costs nothing. A limit that the planner cannot see keeps it from sorting them all.
select q.name, q.remote, q.paused_at, q.pause_reason, q.tenant_cap, q.ordered, now() as now,
       (select min(due_at)
        from (
          (select due_at from waybill.live
           where queue = q.name and dispatch_at is null and state <> 'running'
           order by leased_at limit (select 1000))
          union all
          (select case when state = 'pending' and wait_kind is not null then wait_since else due_at end from waybill.live
           where queue = q.name and dispatch_at < 'infinity'
           order by dispatch_at, seq limit (select 1000))
          union all
          (select due_at from waybill.live
           where queue = q.name and turn is not null
           order by turn, lane, rank limit (select 1000))
        ) sample
        where due_at <= now()) as waiting_since
from waybill.queue q
order by q.name
