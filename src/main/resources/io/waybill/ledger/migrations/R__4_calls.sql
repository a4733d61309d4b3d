-- The start and the end of a call to a model or a service.

-- A service goes by its origin, and a model's NAME can be none.
create or replace function waybill.is_service(name text) returns boolean
language sql immutable
return name like '%://%';

-- The count of recent calls as it stands at t.
create or replace function waybill.recent_calls(g waybill.target, t timestamptz) returns float8
language sql immutable
return g.recent * exp(-least(greatest(extract(epoch from t - g.recent_at), 0), 600) / 10);

-- A worker that has only just started may not have had its first heartbeat.
create or replace function waybill.in_flight(t timestamptz) returns setof waybill.call
language sql stable as $$
  select * from waybill.call c
  where c.outcome is null and (c.started_at > t - interval '2 seconds'
                               or c.worker in (select w.id from waybill.worker w where w.alive_until > t))
$$;

-- Starts as many of the given calls as the limits allow, in order, and answers with a row for each
-- that it decided. It is one function so that no worker can hold the lock between statements. The
-- set gaps are the NAME's and the learned gaps the target's. A limit of 0 is none, and a call with
-- no id is a probe. Any answer but the three words here is that of budget_refusal.
create or replace function waybill.begin_calls(
  callee text, model_name text, worker_id bigint, request_gap float8, token_gap float8,
  learned_request_gap float8, learned_token_gap float8, ramp_gap float8, first_calls bigint,
  slack float8, most_in_flight bigint, budget numeric, probe_gap float8,
  numbers bigint[], queues text[], ids text[], seqs bigint[], claims bigint[], attempts bigint[],
  call_ids uuid[], tokens bigint[], costs numeric[], priced boolean)
returns table (n integer, answer text)
language plpgsql as $$
declare
  second constant interval := interval '1 second';
  target_key constant text := callee || ' ' || model_name;
  m waybill.model;
  g waybill.target;
  m_before waybill.model;
  g_before waybill.target;
  t timestamptz;
  in_flight bigint := 0;
  is_probe boolean;
  is_model constant boolean := not waybill.is_service(callee);
  budgets constant boolean := is_model and exists (select from waybill.budget);
  job_tenants text[];
  job_groups bigint[];
  keys text[];
  key_text text;
  refusal text;
  refusals jsonb := '{}';
  taken jsonb := '{}';
  tenants text[];
  groups bigint[];
  spends numeric[];
begin
  -- Neither ever changes, so no other worker need wait for this read.
  select array_agg(j.tenant order by s.n), array_agg(j.grp order by s.n) into job_tenants, job_groups
  from unnest(seqs) with ordinality as s (seq, n)
  left join lateral (select tenant, grp from waybill.job where seq = s.seq offset 0) j on true;

  insert into waybill.model (name) values (callee) on conflict do nothing;
  select * into m from waybill.model where name = callee for update;
  insert into waybill.target (key, name, model) values (target_key, callee, model_name)
  on conflict do nothing;
  select * into g from waybill.target where key = target_key for update;
  m_before := m;
  g_before := g;
  t := clock_timestamp();
  m.daily_budget := nullif(budget, 0);
  if not m.queues @> queues then
    m.queues := array(select distinct unnest(m.queues || queues) order by 1);
  end if;
  if m.day is distinct from (t at time zone 'UTC')::date then
    m.day := (t at time zone 'UTC')::date;
    m.spent := 0;
  end if;
  if g.pause = 'unset' or (g.pause = 'rate limit' and g.until <= t)
     or (g.pause = 'budget' and (budget = 0 or m.spent < budget)) then
    g.pause := null;
    g.until := t;
  end if;
  if cardinality(numbers) > 0 and (most_in_flight > 0 or (budget > 0 and m.spent >= budget)) then
    select count(*) into in_flight from waybill.in_flight(t) c where c.name = callee;
    -- Calls in flight count at their estimates, and may yet leave room.
    if budget > 0 and m.spent >= budget and in_flight = 0 and g.pause is distinct from 'budget' then
      g.pause := 'budget';
      g.reason := format('its daily budget of %s is spent', budget);
      g.paused_since := t;
      g.until := (m.day + 1)::timestamp at time zone 'UTC';
      g.trial_at := null;
    end if;
  end if;

  for i in 1 .. cardinality(numbers) loop
    n := i;
    answer := 'go';
    is_probe := ids[i] is null or g.pause is not null;
    keys := case when budgets then waybill.budget_keys(job_tenants[i], job_groups[i]) else '{}' end;
    refusal := case when budgets then coalesce(refusals ->> keys::text, waybill.budget_refusal(keys, priced, taken)) end;
    if refusal is not null then
      refusals := refusals || jsonb_build_object(keys::text, refusal);
    end if;
    -- The same call again, because the reply to the first was lost.
    if exists (select from waybill.call c where c.worker = worker_id and c.number = numbers[i]) then
      null;
    elsif ids[i] is not null and not exists (
      select from waybill.live l where l.seq = seqs[i] and l.worker = worker_id and l.claim = claims[i]
    ) then
      answer := 'fenced';
    elsif ids[i] is null and g.until > t then
      answer := 'needless';
    elsif refusal is not null then
      answer := refusal;
    else
      exit when greatest(m.next_request_at, m.next_token_at, g.next_request_at, g.next_token_at) > t
        or (budget > 0 and m.spent >= budget)
        or (most_in_flight > 0 and in_flight >= most_in_flight)
        or (ids[i] is not null and g.pause is not null and coalesce(g.trial_at > t, true));
      insert into waybill.call (worker, number, claim, started_at, reserved_tokens, attempt, probe,
                                queue, id, call_id, name, model, reserved_cost, tenant, grp)
      values (worker_id, numbers[i], claims[i], t, tokens[i], attempts[i], is_probe,
              queues[i], ids[i], call_ids[i], callee, model_name, costs[i], job_tenants[i], job_groups[i]);
      if costs[i] is not null and (job_tenants[i] is not null or job_groups[i] is not null) then
        tenants := tenants || job_tenants[i];
        groups := groups || job_groups[i];
        spends := spends || costs[i];
        foreach key_text in array keys loop
          taken := taken || jsonb_build_object(key_text, costs[i] + coalesce((taken ->> key_text)::numeric, 0));
        end loop;
      end if;
      m.next_request_at := greatest(m.next_request_at, t - slack * second) + request_gap * second;
      m.next_token_at := greatest(m.next_token_at, t - slack * second)
        + tokens[i] * token_gap * second;
      g.recent := waybill.recent_calls(g, t) + 1;
      g.recent_at := t;
      g.next_request_at := greatest(g.next_request_at, t - slack * second) + second
        * greatest(learned_request_gap, case when g.recent > first_calls - 1 then ramp_gap end);
      g.next_token_at := greatest(g.next_token_at, t - slack * second)
        + least(tokens[i] * learned_token_gap, 60) * second;
      g.since_learned := g.since_learned + 1;
      m.spent := m.spent + coalesce(costs[i], 0);
      in_flight := in_flight + 1;
      if ids[i] is null then
        -- So that the workers do not all ask at once.
        g.until := t + least(probe_gap, case when g.pause is null then 2 end) * second;
      elsif is_probe then
        -- It may take long, or never end. Any that are sent meanwhile are further apart.
        g.trial_at := t + probe_gap * case when g.path = '' then 1 else 10 end * second;
      end if;
    end if;
    return next;
  end loop;

  if spends is not null then
    perform waybill.add_spend(tenants, groups, array_fill(t, array[cardinality(spends)]), spends, '{}');
  end if;
  if m is distinct from m_before then
    update waybill.model
    set daily_budget = m.daily_budget, next_request_at = m.next_request_at,
        next_token_at = m.next_token_at, day = m.day, spent = m.spent, queues = m.queues
    where name = callee;
  end if;
  if g is distinct from g_before then
    update waybill.target
    set pause = g.pause, reason = g.reason, paused_since = g.paused_since, until = g.until,
        trial_at = g.trial_at, next_request_at = g.next_request_at, next_token_at = g.next_token_at,
        recent = g.recent, recent_at = g.recent_at, since_learned = g.since_learned
    where key = target_key;
  end if;
end $$;

-- How things stand for a target. As a function it sees what its statement has just changed.
create or replace function waybill.standing(target_key text)
returns table (pause text, reason text, path text, queue text, paused_millis bigint,
               until_millis bigint, trial_due boolean, turn_millis bigint, through_at bigint,
               slow_millis bigint, recent float8, answered boolean, stated_requests float8,
               stated_tokens float8, counted_rate float8, restart_rate float8, seconds_since float8,
               calls_since bigint, limited boolean)
language plpgsql as $$
declare
  t constant timestamptz := clock_timestamp();
begin
  return query
  select g.pause, g.reason, g.path, g.queue::text,
         coalesce(1000 * extract(epoch from t - g.paused_since), 0)::bigint,
         greatest(0, ceil(1000 * extract(epoch from g.until - t)))::bigint,
         coalesce(g.trial_at <= t, false),
         greatest(0, ceil(1000 * extract(epoch from greatest(
           m.next_request_at, m.next_token_at, g.next_request_at, g.next_token_at) - t)))::bigint,
         (1000000 * extract(epoch from g.through_at))::bigint,
         case when g.slow_at > t - 2 * g.slow_millis * interval '1 millisecond'
              then g.slow_millis else 0 end,
         waybill.recent_calls(g, t), g.through_at > t - interval '1 minute',
         case when g.stated_at > t - interval '10 minutes' then g.stated_requests else 0 end,
         case when g.stated_at > t - interval '10 minutes' then g.stated_tokens else 0 end,
         g.counted_rate, g.restart_rate, extract(epoch from t - g.learned_at)::float8,
         g.since_learned, g.limited_since is not null
  from waybill.target g
  join waybill.model m using (name)
  where g.key = target_key;
end $$;

-- Records how calls ended, and corrects what was reserved for them. One that got through ends a
-- pause. A call that has already ended is skipped, so this is safe to repeat. -1 stands for unknown.
-- Answers with its time, after which a call must start to show that others get through.
create or replace function waybill.end_calls(
  callee text, model_name text, worker_id bigint, token_gap float8, learned_token_gap float8,
  numbers bigint[], outcomes text[], through boolean[], statuses bigint[], latencies bigint[],
  request_ids text[], details text[], inputs bigint[], outputs bigint[], charged bigint[],
  costs numeric[], stated_requests float8, stated_tokens float8)
returns bigint
language plpgsql as $$
declare
  second constant interval := interval '1 second';
  m waybill.model;
  g waybill.target;
  c waybill.call;
  t timestamptz;
  tenants text[];
  groups bigint[];
  starts timestamptz[];
  corrections numeric[];
  known numeric[];
  counted waybill.call[];
begin
  select * into m from waybill.model where name = callee for update;
  select * into g from waybill.target where key = callee || ' ' || model_name for update;
  t := clock_timestamp();
  for i in 1 .. cardinality(numbers) loop
    if outcomes[i] = 'unsent' then
      delete from waybill.call where worker = worker_id and number = numbers[i] returning * into c;
    else
      update waybill.call
      set outcome = outcomes[i], status = nullif(statuses[i], -1), latency_millis = latencies[i],
          request_id = request_ids[i], detail = waybill.unless_erased(queue, id, details[i]),
          input_tokens = nullif(inputs[i], -1),
          output_tokens = nullif(outputs[i], -1), cost = costs[i]
      -- A plain "is null" would let the planner walk the index of all open calls, for each call.
      where worker = worker_id and number = numbers[i] and case when outcome is null then true end
      returning * into c;
    end if;
    continue when not found;

    m.input_tokens := m.input_tokens + coalesce(c.input_tokens, 0);
    m.output_tokens := m.output_tokens + coalesce(c.output_tokens, 0);
    m.cost := m.cost + coalesce(c.cost, 0);
    if coalesce(c.input_tokens, c.output_tokens, c.cost) is not null then
      counted := counted || c;
    end if;
    if charged[i] >= 0 then
      m.next_token_at := m.next_token_at + (charged[i] - c.reserved_tokens) * token_gap * second;
      g.next_token_at := g.next_token_at + second * (
        least(charged[i] * learned_token_gap, 60) - least(c.reserved_tokens * learned_token_gap, 60));
    end if;
    if m.day = (c.started_at at time zone 'UTC')::date then
      m.spent := m.spent + coalesce(costs[i] - coalesce(c.reserved_cost, 0), 0);
    end if;

    if costs[i] is not null and (c.tenant is not null or c.grp is not null) then
      tenants := tenants || c.tenant;
      groups := groups || c.grp;
      starts := starts || c.started_at;
      corrections := corrections || costs[i] - coalesce(c.reserved_cost, 0);
      known := known || c.cost;
    end if;

    continue when not through[i];
    g.through_at := greatest(g.through_at, c.started_at);
    if latencies[i] >= g.slow_millis or g.slow_at < t - g.slow_millis * second / 1000 then
      g.slow_millis := latencies[i];
      g.slow_at := t;
    end if;
    -- A call that left before the refusal is old news, except that its server is evidently there.
    if g.pause = 'down' or (g.pause in ('quota', 'key', 'refused') and c.started_at > g.refused_at) then
      g.pause := null;
      g.trial_at := null;
      g.resumed_at := t;
      g.recent := 0;
    end if;
    if g.pause is null and c.probe then
      g.until := t;
    end if;
  end loop;

  if starts is not null then
    perform waybill.add_spend(tenants, groups, starts, corrections, known);
  end if;
  if counted is not null then
    insert into waybill.queue_spend as s
    select callee, e.queue, (t at time zone 'UTC')::date,
           coalesce(sum(e.cost) filter (where e.started_at >= date_trunc('day', t, 'UTC')), 0),
           coalesce(sum(e.input_tokens), 0), coalesce(sum(e.output_tokens), 0), coalesce(sum(e.cost), 0)
    from unnest(counted) e group by e.queue
    on conflict (name, queue) do update
    set day = excluded.day, spent = s.spent * (s.day = excluded.day)::int + excluded.spent,
        input_tokens = s.input_tokens + excluded.input_tokens,
        output_tokens = s.output_tokens + excluded.output_tokens, cost = s.cost + excluded.cost;
  end if;
  if stated_requests > 0 or stated_tokens > 0 then
    if g.limited_since is null and g.stated_at < t - interval '10 minutes' then
      g.learned_at := t;
      g.since_learned := 0;
    end if;
    g.stated_requests := stated_requests;
    g.stated_tokens := stated_tokens;
    g.stated_at := t;
  end if;
  update waybill.model
  set next_token_at = m.next_token_at, spent = m.spent, input_tokens = m.input_tokens,
      output_tokens = m.output_tokens, cost = m.cost
  where name = callee;
  update waybill.target
  set next_token_at = g.next_token_at, through_at = g.through_at, slow_millis = g.slow_millis,
      slow_at = g.slow_at, pause = g.pause, until = g.until, trial_at = g.trial_at,
      resumed_at = g.resumed_at, recent = g.recent, stated_requests = g.stated_requests,
      stated_tokens = g.stated_tokens, stated_at = g.stated_at, learned_at = g.learned_at,
      since_learned = g.since_learned
  where key = g.key;
  return (1000000 * extract(epoch from t))::bigint;
end $$;
