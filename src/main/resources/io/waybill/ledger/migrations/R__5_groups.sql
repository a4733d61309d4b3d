-- A group's start, counts and end.

-- The unfinished are counted, and the finished are read from their running totals.
create or replace function waybill.group_states(group_id bigint) returns table (state text, jobs bigint)
language sql stable as $$
  select state, sum(jobs)::bigint
  from (
    select state, count(*) as jobs from waybill.live where grp = group_id group by state
    union all
    select state, jobs from waybill.group_count where grp = group_id
    union all
    select state, jobs from waybill.finished_count where grp = group_id
  ) parts
  group by state
$$;

-- From the end, because the index still lists the members that finished first.
create or replace function waybill.is_busy(group_id bigint) returns boolean
language sql stable
return (select seq from waybill.live where grp = group_id order by seq desc limit 1) is not null;

-- The group's number, for a caller that is about to give it jobs.
create or replace function waybill.open_group(
  queue_name text, group_name text, its_tenant text, own_only boolean)
returns bigint
language plpgsql as $$
declare
  group_id bigint := (select id from waybill.job_group where queue = queue_name and name = group_name);
begin
  if group_id is null then
    insert into waybill.job_group (queue, name, tenant) values (queue_name, group_name, its_tenant)
    on conflict do nothing;
    group_id := (select id from waybill.job_group where queue = queue_name and name = group_name);
  elsif not waybill.is_busy(group_id) then
    update waybill.job_group
    set busy_since = now(), busy_from = (select coalesce(sum(jobs), 0) from waybill.group_states(group_id))
    where id = (select id from waybill.job_group where id = group_id for update skip locked);
  end if;
  if own_only and not exists (select from waybill.job_group where id = group_id and tenant = its_tenant) then
    raise exclusion_violation using message = 'the name of the group is already used';
  end if;
  return group_id;
end $$;

-- A submit that is run again, and adds nothing, must not bring a second job.
create or replace function waybill.arm_group(group_id bigint, to_queue text) returns void
language plpgsql as $$
begin
  -- As in waybill.store. A group that names a deleted queue could never end.
  lock table waybill.job in row exclusive mode;
  perform waybill.format_of(to_queue);
  perform from waybill.job_group where id = group_id for update;
  update waybill.job_group set armed = true, then_queue = to_queue
  where id = group_id and (then_queue is distinct from to_queue or not armed and ended_seq <
    (select max(seq) from waybill.job where grp = group_id and parent is null));
  if found then
    insert into waybill.wait_note (grp) values (group_id);
    perform pg_notify('waybill', 'waits');
  end if;
end $$;

-- For a caller that has locked the group. Submits its one job if that is due, and says whether it did.
create or replace function waybill.end_group(group_id bigint) returns boolean
language plpgsql as $$
declare
  g waybill.job_group;
  notice bytea;
begin
  update waybill.job_group
  set armed = false,
      ended_seq = (select coalesce(max(seq), 0) from waybill.job where grp = group_id and parent is null)
  where id = group_id and armed and not waybill.is_busy(group_id)
  returning * into g;
  if not found then
    return false;
  end if;
  select convert_to(format('{"queue":%s,"group":%s,"done":%s,"dead":%s,"cancelled":%s}',
           to_json(g.queue), to_json(g.name),
           coalesce(sum(jobs) filter (where state = 'done'), 0),
           coalesce(sum(jobs) filter (where state = 'dead'), 0),
           coalesce(sum(jobs) filter (where state = 'cancelled'), 0)), 'UTF8')
  into notice from waybill.group_states(group_id);
  perform from waybill.store(g.then_queue, 'pending', array[gen_random_uuid()::text], '{f}',
    array[notice], array[sha256(notice)], '{}', 'group:' || g.name, array[now()], '{-1}',
    tenants => array_remove(array[g.tenant], null),
    traces => array(select trace from waybill.job where seq = g.ended_seq));
  return true;
end $$;
