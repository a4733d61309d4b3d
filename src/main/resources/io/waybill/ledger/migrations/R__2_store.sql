-- The one way in. Answers for the jobs that it stored; an id that is already there is left alone.
-- Those that are due start as 'pending', for a relay; as 'leased', for the caller to publish; as
-- 'batched', for whoever takes the lease; or as 'queued', because the caller holds their messages.
-- But one with a tenant, a group or a high priority waits for its turn, as do all while any does.
-- A ttl of -1 is none. The arrays from groups on may be empty. A child takes after its parent.
create or replace function waybill.store(
  queue_name text, start_as text, ids text[], fresh boolean[], payloads bytea[], digests bytea[],
  all_headers text[], actor text, due_times timestamptz[], ttls bigint[],
  groups text[] default '{}', thens text[] default '{}', tenants text[] default '{}',
  highs boolean[] default '{}', own_groups_only boolean default false,
  parents bigint[] default '{}', places bigint[] default '{}', traces text[] default '{}')
returns table (n bigint, seq bigint, scheduled boolean, leased_at timestamptz)
language plpgsql as $$
#variable_conflict use_column
declare
  t constant timestamptz := clock_timestamp();
  numbers constant bigint[] := array(select nextval('waybill.job_seq') from unnest(fresh));
  q record;
  grps bigint[];
  stages integer[];
begin
  -- Before the queue is read, so that this either sees its deletion or holds that up.
  lock table waybill.job in row exclusive mode;
  select ordered, ttl_millis, start_as <> 'queued' and waybill.takes_turns(queue_name) as busy
  into q from waybill.queue where name = queue_name;
  if not found then
    perform waybill.format_of(queue_name);
  end if;

  if cardinality(groups) > 0 then
    grps := array(
      with opened as materialized (
        select name, waybill.open_group(queue_name, name, tenant, own_groups_only) as id
        from (select name, min(tenant) as tenant from unnest(groups, tenants) as g (name, tenant)
              where name is not null group by name order by name) named)
      select o.id from unnest(groups) with ordinality as g (name, n) left join opened o using (name)
      order by g.n);
  elsif cardinality(parents) > 0 then
    select array_agg(j.grp order by p.n), array_agg(j.tenant order by p.n), array_agg(j.high order by p.n),
           array_agg(l.stage order by p.n)
    into grps, tenants, highs, stages
    from unnest(parents) with ordinality as p (seq, n),
    lateral (select grp, tenant, high from waybill.job where seq = p.seq offset 0) j,
    lateral (select stage from waybill.live where seq = p.seq offset 0) l;
  end if;

  return query
  with stored as (
    insert into waybill.job (seq, queue, id, fresh_id, payload, size, digest, headers, submitted_by,
                             grp, tenant, high, parent, parent_stage, place, trace)
    select s.seq, queue_name, s.id, s.fresh_id, s.payload, length(s.payload), s.digest, s.headers, actor,
           s.grp, s.tenant, s.high is true, s.parent, s.stage, s.place, s.trace
    from unnest(numbers, ids, fresh, payloads, digests, all_headers, grps, tenants, highs, parents, stages,
                places, traces)
         as s (seq, id, fresh_id, payload, digest, headers, grp, tenant, high, parent, stage, place, trace)
    on conflict (id, queue) do nothing
    returning seq
  ), started as materialized (
    select s.*, l.lane, h.how,
           least(case when ttl >= 0 then greatest(s.due_at, t) + ttl * interval '1 millisecond' end,
                 case h.how when 'turn' then t + q.ttl_millis * interval '1 millisecond' end) as expires_at
    from unnest(numbers, due_times, ttls, grps, tenants, highs, parents)
         with ordinality as s (seq, due_at, ttl, grp, tenant, high, parent, n),
    lateral (select waybill.lane_of(s.tenant, s.grp, s.high or q.busy and s.due_at <= t) as lane) l,
    lateral (select case when s.due_at > t then 'pending' when l.lane is not null then 'turn'
                         else replace(start_as, 'batched', 'leased') end as how) h
    where s.seq in (select seq from stored)
  ), leased as (
    insert into waybill.lease
    select t, case start_as when 'leased' then t + interval '20 seconds' end, queue_name
    where exists (select from started where how = 'leased')
  ), unfinished as (
    insert into waybill.live (seq, queue, state, due_at, expires_at, dispatch_at, leased_at,
                              first_leased_at, queued_at, dispatches, dispatch, grp, parent,
                              tenant, high, lane, rank, turn)
    select s.seq, queue_name, case how when 'queued' then 'queued' else 'pending' end, s.due_at,
           s.expires_at,
           case how when 'pending' then s.due_at when 'turn' then coalesce(s.expires_at, 'infinity') end,
           case when how in ('leased', 'queued') then t end,
           case how when 'leased' then t end, case how when 'queued' then t end,
           (how = 'leased')::int, case how when 'leased' then 1 end,
           case when s.parent is null then s.grp end, s.parent, s.tenant, s.high is true, s.lane,
           case when s.lane is not null then s.seq end,
           case how when 'turn' then waybill.turn_of(q.ordered, s.tenant, s.parent, false, s.high) end
    from started s
  )
  select s.n, s.seq, how = 'turn' or s.due_at > t, case how when 'leased' then t end from started s;

  if q.busy or cardinality(grps) > 0 or cardinality(tenants) > 0 or cardinality(highs) > 0 then
    insert into waybill.next_up
    select distinct queue_name, tenant from unnest(tenants) as tenant
    where q.ordered and tenant is not null and cardinality(parents) = 0;
    perform waybill.wake_relays();
  end if;
  if cardinality(groups) > 0 then
    -- No tenant may see a group that holds another's jobs.
    update waybill.job_group g set tenant = null
    where g.id = any (grps) and g.tenant is not null and exists (
      select from unnest(numbers, grps, tenants) as s (seq, grp, tenant)
      where s.grp = g.id and s.tenant is distinct from g.tenant
        and exists (select from waybill.job j where j.seq = s.seq));
    perform waybill.arm_group(grp, then_queue)
    from (select distinct * from unnest(grps, thens) as g (grp, then_queue)
          where then_queue is not null order by 1) named;
  end if;
end $$;
