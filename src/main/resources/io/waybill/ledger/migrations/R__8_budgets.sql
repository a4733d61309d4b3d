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
begin
  insert into waybill.spend as s
  select key, waybill.budget_day(key, now()),
         coalesce(sum(spent) filter (where waybill.budget_day(key, started) = waybill.budget_day(key, now())), 0),
         sum(cost)
  from unnest(tenants, groups, starts, spends, costs) as c (tenant, grp, started, spent, cost),
       unnest(waybill.budget_keys(tenant, grp)) as key
  group by key order by key collate "C"
  on conflict (key) do update
  set day = greatest(s.day, excluded.day),
      spent = s.spent * (s.day >= excluded.day)::int + excluded.spent * (excluded.day >= s.day)::int,
      cost = coalesce(s.cost + excluded.cost, s.cost, excluded.cost);
end $$;

-- A price is a worker's setting, so a job that lacks one waits until the live workers are others.
create or replace function waybill.price_key(key text) returns text
language plpgsql stable as $$
begin
  return format('$price %s %s', (select sum(id) from waybill.worker where alive_until > now()), key);
end $$;

-- Why a call may not start: what its job must wait for, after a ? if calls in flight may yet leave room.
-- Null if it may. `taken` has what the caller has reserved under each key, and not yet added.
create or replace function waybill.budget_refusal(keys text[], priced boolean, taken jsonb) returns text
language plpgsql stable as $$
declare
  key text;
  amount numeric;
  refusal text;
begin
  foreach key in array keys loop
    amount := waybill.budget_of(key);
    if amount is not null and not priced then
      return waybill.price_key(key);
    elsif waybill.spent_of(key) + coalesce((taken ->> key)::numeric, 0) >= amount then
      if waybill.is_spent(key) then
        return key;
      end if;
      refusal := '?' || key;
    end if;
  end loop;
  return refusal;
end $$;

create or replace function waybill.budget_holds(awaited text) returns boolean
language plpgsql stable as $$
declare
  unpriced constant text := substring(awaited from '^\$price \S* (.*)');
begin
  return case when unpriced is null then awaited like '$%' and waybill.is_full(awaited)
              else awaited = waybill.price_key(unpriced) and waybill.budget_of(unpriced) is not null end;
end $$;

-- Of the jobs whose turn it is, those that may go. One whose budget is spent is set aside with many more
-- of its lane, or a whole backlog would run up to its model step in vain. While it is only full, the job
-- keeps its place. A job that goes on after a wait may need no more calls, and so may one of a queue that
-- has never made any.
create or replace function waybill.within_budget(queue_name text, seqs bigint[]) returns bigint[]
language plpgsql as $$
declare
  lanes text[];
  keys text[];
  held bigint[];
begin
  if cardinality(seqs) = 0 or not exists (select from waybill.budget) or not exists (
    select from waybill.model where queue_name = any (queues) and not waybill.is_service(name)) then
    return seqs;
  end if;
  with owners as materialized (
    select key, array_agg(s.seq) as seqs, array_agg(distinct l.lane) as lanes
    from unnest(seqs) as s (seq),
         lateral (select lane from waybill.live where seq = s.seq and not resumes offset 0) l,
         lateral (select tenant, grp from waybill.job where seq = s.seq offset 0) j,
         unnest(waybill.budget_keys(tenant, grp)) as key
    group by key
  ), judged as materialized (
    select *, waybill.is_spent(key) as spent from (select * from owners where waybill.is_full(key) offset 0) f
  )
  select array(select unnest(f.seqs) from judged f), array(select key from judged where spent),
         array(select distinct unnest(f.lanes) from judged f where spent)
  into held, keys, lanes;
  seqs := array(select seq from unnest(seqs) with ordinality as s (seq, n)
                where seq not in (select unnest(held)) order by n);
  if cardinality(keys) = 0 then
    return seqs;
  end if;

  with near as (
    select unnest(held) as seq
    union
    select l.seq from unnest(lanes) as each_lane (name), unnest('{0,1}'::smallint[]) as class, lateral (
      select seq from waybill.live where queue = queue_name and turn = class and lane = each_lane.name
      order by rank limit 2000 / cardinality(lanes)
      for update skip locked) l
  ), spent as materialized (
    select n.seq, min(key) as key
    from near n, lateral (select tenant, grp from waybill.job where seq = n.seq offset 0) j,
         unnest(waybill.budget_keys(tenant, grp)) as key
    where key = any (keys)
    group by n.seq
  )
  update waybill.live l
  set turn = null, waits_for = s.key, dispatch_at = least(l.expires_at, now() + interval '1 day')
  from spent s
  where l.seq = any (array[s.seq]) and not l.resumes and l.seq not in (select unnest(seqs));
  perform pg_notify('waybill', 'due');
  return seqs;
end $$;
