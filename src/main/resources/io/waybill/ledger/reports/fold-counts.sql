-- Leaves one row for each queue and state. One worker at a time, so that none waits for another.
with folded as (
  delete from waybill.finished_count
  where (select pg_try_advisory_xact_lock(hashtext('waybill.counts')))
  returning *
), groups as (
  insert into waybill.group_count as c (grp, state, jobs, last_at)
  select grp, state, sum(jobs), max(last_at) from folded where grp is not null group by grp, state
  on conflict (grp, state) do update set jobs = c.jobs + excluded.jobs, last_at = greatest(c.last_at, excluded.last_at)
), tenants as (
  insert into waybill.tenant_count as c (tenant, queue, state, jobs)
  select tenant, queue, state, sum(jobs) from folded where tenant is not null group by tenant, queue, state
  on conflict (tenant, queue, state) do update set jobs = c.jobs + excluded.jobs
)
insert into waybill.finished_count
select sum(jobs), queue, state from folded group by queue, state having sum(jobs) <> 0
