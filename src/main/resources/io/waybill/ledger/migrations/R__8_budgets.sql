-- What tenants and groups have spent on models, and may spend.

create or replace function waybill.group_key(queue_name text, group_name text) returns text
language sql immutable
return '$group ' || queue_name || ' ' || group_name;

-- The budgets that could apply to a job.
create or replace function waybill.budget_keys(tenant text, group_id bigint) returns text[]
language plpgsql stable as $$
begin
  return array_remove(array['$tenant ' || tenant,
    (select waybill.group_key(queue, name) from waybill.job_group where id = group_id)], null);
end $$;

create or replace function waybill.budget_day(key text, t timestamptz) returns date
language sql immutable
return case when key like '$tenant %' then (t at time zone 'UTC')::date else '-infinity' end;

create or replace function waybill.budget_of(its_key text) returns numeric
language plpgsql stable as $$
begin
  return coalesce((select amount from waybill.budget where key = its_key),
                  (select amount from waybill.budget where key = '$tenant *' and its_key like '$tenant %'));
end $$;

create or replace function waybill.spent_of(its_key text) returns numeric
language plpgsql stable as $$
begin
  return coalesce((select spent from waybill.spend where key = its_key and day = waybill.budget_day(key, now())), 0);
end $$;

-- The part of that which is estimated.
create or replace function waybill.estimated_of(its_key text) returns numeric
language sql stable
return greatest((select estimated from waybill.spend where key = its_key and day = waybill.budget_day(key, now())), 0);

-- Whether no call may start. The calls in flight count at their estimates, and may yet leave room.
create or replace function waybill.is_full(key text) returns boolean
language sql stable
return coalesce(waybill.spent_of(key) >= waybill.budget_of(key), false);

-- Whether nothing is left, whatever those calls turn out to cost.
create or replace function waybill.is_spent(key text) returns boolean
language plpgsql stable as $$
declare
  its_tenant constant text := substring(key from '^\$tenant (.*)');
  its_group constant bigint := (
    select id from waybill.job_group
    where queue = split_part(key, ' ', 2) and name = substring(key from '^\$group \S+ (.*)'));
begin
  return waybill.spent_of(key) - waybill.budget_of(key) >= (
    select coalesce(sum(reserved_cost), 0) from (select * from waybill.in_flight(now()) offset 0) c
    where (tenant = its_tenant or grp = its_group)
      and waybill.budget_day(key, started_at) = waybill.budget_day(key, now()));
end $$;

-- Rows are locked in the order of their keys, so each transaction calls this once.
create or replace function waybill.add_spend(
  tenants text[], groups bigint[], starts timestamptz[], spends numeric[], costs numeric[]) returns void
language plpgsql as $$
declare
  -- A call can have started on a later day than its transaction, which may have waited for a lock.
  t constant timestamptz := clock_timestamp();
begin
  insert into waybill.spend as s (key, day, spent, cost, estimated)
  select key, waybill.budget_day(key, t),
         coalesce(sum(spent) filter (where waybill.budget_day(key, started) = waybill.budget_day(key, t)), 0),
         sum(cost),
         coalesce(sum(spent - coalesce(cost, 0))
                    filter (where waybill.budget_day(key, started) = waybill.budget_day(key, t)), 0)
  from unnest(tenants, groups, starts, spends, costs) as c (tenant, grp, started, spent, cost),
       unnest(waybill.budget_keys(tenant, grp)) as key
  group by key order by key collate "C"
  on conflict (key) do update
  set day = greatest(s.day, excluded.day),
      spent = s.spent * (s.day >= excluded.day)::int + excluded.spent * (excluded.day >= s.day)::int,
      estimated = s.estimated * (s.day >= excluded.day)::int + excluded.estimated * (excluded.day >= s.day)::int,
      cost = coalesce(s.cost + excluded.cost, s.cost, excluded.cost);
end $$;

-- The budget under which a call may not start, or null. `taken` has what the caller has reserved under each
-- key, and not yet added. A call with no price may start under none.
create or replace function waybill.barring_budget(keys text[], priced boolean, taken jsonb) returns text
language plpgsql stable as $$
begin
  return (select key from unnest(keys) as key, waybill.budget_of(key) as amount
          where amount is not null
            and (not priced or waybill.spent_of(key) + coalesce((taken ->> key)::numeric, 0) >= amount)
          limit 1);
end $$;
