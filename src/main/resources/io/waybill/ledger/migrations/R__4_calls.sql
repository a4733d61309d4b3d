-- The start and the end of a call to a model or a service.

-- A service goes by its origin, and a model's NAME can be none.
create or replace function waybill.is_service(name text) returns boolean
language sql immutable
return name like '%://%';

-- Whether a model's call may have cost something that is not known: it has no price, or no count of its tokens yet.
create or replace function waybill.lacks_cost(c waybill.call) returns boolean
language sql immutable
return c.cost is null and not waybill.is_service(c.name) and coalesce(c.input_tokens + c.output_tokens > 0, true);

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

-- Whether refusals have paused the target, and not its rate or its settings.
create or replace function waybill.is_refusing(g waybill.target) returns boolean
language sql immutable
return coalesce(g.pause in ('quota', 'key', 'refused', 'down'), false);

-- Before this time, a refusal with that status does not count against its job: the target has recovered since.
create or replace function waybill.forgiven_at(g waybill.target, status integer) returns timestamptz
language sql stable
return greatest(g.outage_ended_at, (g.recovered ->> status::text)::timestamptz);

create or replace function waybill.lane_key(target_key text, lane text) returns text
language sql immutable
return target_key || E'\n' || lane;

-- A fingerprint of the live workers. Their settings are not in the ledger, and can have changed only if this has.
create or replace function waybill.live_workers() returns text
language plpgsql stable as $$
begin
  return (select coalesce(sum(id), 0)::text from waybill.worker where alive_until > now());
end $$;

-- How many of the calls that lately got through were of that lane, or of one that has met a 429.
create or replace function waybill.answered_to_limited(g waybill.target, own_lane text) returns bigint
language plpgsql stable as $$
begin
  return (select count(*) from unnest(g.answered_lanes) as lane
          where lane = own_lane or (select limited_at > now() - interval '1 hour' from waybill.limited_lane
                                    where key = waybill.lane_key(g.key, lane)));
end $$;

-- Whether a call may be the next to try a paused target. The job that was woken for the trial goes first, but it may
-- be far back in its queue, so after half a second any job may. A new job may also try early, since the waiting
-- jobs may be the ones at fault, unless a job of its lane waits and has never been refused.
create or replace function waybill.may_try(
  g waybill.target, waited boolean, its_lane text, gap interval, t timestamptz)
returns boolean
language plpgsql stable as $$
begin
  return g.trial_at <= t - case when waited then interval '0' else interval '0.5 seconds' end
    or not waited and g.trial_at <= t + gap and not exists (
      select from waybill.live
      where wait_key = g.key and wait_kind = 'pause' and wait_refusals = 0 and coalesce(lane, '') = its_lane);
end $$;

-- Until when a call may wait for a batch. That runs from its first request since its job was last replayed.
-- It is over once a request has expired, or two have been refused: only a direct call can tell whose fault that is.
create or replace function waybill.batch_deadline(w waybill.wanted_call, t timestamptz) returns timestamptz
language plpgsql stable as $$
begin
  return (select case when bool_or(outcome = 'expired') or count(*) filter (where outcome in ('rejected', 'key')) >= 2 then t
                      else coalesce(min(started_at), t) + w.batch_millis * interval '1 millisecond' end
          from waybill.call
          where call_id = w.call_id and discount is not null and started_at + interval '0' > coalesce(
            (select max(at) from waybill.event where job = w.seq and kind = 'replayed'), 'epoch'));
end $$;

-- Starts as many of the given calls as the limits allow, in order, and answers with a row for each that
-- it decided: go, later, fenced, probe (send one in its place), or the kind and key of what its job must wait
-- for. It is one function so that no worker can hold the lock between statements.
--
-- A call for a batch is held against the budgets, and knows no other limit. It may also be answered with
-- direct (its deadline has passed) or guess (a budget needs to know first what its step's calls cost).
create or replace function waybill.begin_calls(
  callee text, model_name text, worker_id bigint, limits waybill.call_limits, wanted waybill.wanted_call[])
returns table (n integer, answer text, awaited text)
language plpgsql as $$
declare
  second constant interval := interval '1 second';
  target_key constant text := callee || ' ' || model_name;
  is_model constant boolean := not waybill.is_service(callee);
  budgets constant boolean := is_model and exists (select from waybill.budget);
  m waybill.model;
  g waybill.target;
  m_before waybill.model;
  g_before waybill.target;
  w waybill.wanted_call;
  t timestamptz;
  in_flight bigint := 0;
  any_reserved boolean := false;
  lanes_wait boolean;
  is_trial boolean;
  trial_gap interval;
  job_queues text[];
  job_tenants text[];
  job_groups bigint[];
  its_lane text;
  keys text[];
  key_text text;
  budget text;
  its_step bigint;
  usual numeric;
  is_guess boolean;
  is_free boolean;
  is_direct boolean;
  its_deadline timestamptz;
  guesses jsonb := '{}';
  taken jsonb := '{}';
  tenants text[];
  groups bigint[];
  spends numeric[];
begin
  -- Neither ever changes, so no other worker need wait for this read.
  select array_agg(j.tenant order by s.ordinality), array_agg(j.grp order by s.ordinality),
         coalesce(array_agg(distinct s.queue), '{}')
  into job_tenants, job_groups, job_queues
  from unnest(wanted) with ordinality as s
  left join lateral (select tenant, grp from waybill.job where seq = s.seq offset 0) j on true;

  insert into waybill.model (name) values (callee) on conflict do nothing;
  select * into m from waybill.model where name = callee for update;
  insert into waybill.target (key, name, model) values (target_key, callee, model_name)
  on conflict do nothing;
  select * into g from waybill.target where key = target_key for update;
  m_before := m;
  g_before := g;
  t := clock_timestamp();
  m.daily_budget := nullif(limits.budget, 0);
  if not m.queues @> job_queues then
    m.queues := array(select distinct unnest(m.queues || job_queues) order by 1);
  end if;
  if m.day is distinct from (t at time zone 'UTC')::date then
    m.day := (t at time zone 'UTC')::date;
    m.spent := 0;
  end if;
  if g.pause = 'unset' or (g.pause = 'rate limit' and g.until <= t)
     or (g.pause = 'budget' and coalesce(m.spent < m.daily_budget, true)) then
    g.pause := null;
  -- No job has waited for this pause for some time, so the pause may be out of date.
  elsif waybill.is_refusing(g) and g.trial_at < t - limits.probe_gap * second
        and not exists (select from waybill.live where wait_key = target_key) then
    g.pause := null;
    g.failures := 0;
  end if;
  if cardinality(wanted) > 0 and (limits.most_in_flight > 0 or m.spent >= m.daily_budget) then
    -- Batched calls do not count. A job's direct call would wait for them, and so the job could never park.
    select count(*), coalesce(bool_or(c.reserved_cost > 0), false) into in_flight, any_reserved
    from waybill.in_flight(t) c where c.name = callee and c.discount is null;
  end if;
  lanes_wait := exists (select from waybill.limited_lane where target = target_key and until > t);
  trial_gap := least(limits.probe_gap * second, greatest(second, t - g.paused_since));

  for i in 1 .. cardinality(wanted) loop
    n := i;
    w := wanted[i];
    answer := 'go';
    awaited := null;
    its_lane := waybill.lane_of(job_tenants[i], job_groups[i], true);
    keys := case when budgets then waybill.budget_keys(job_tenants[i], job_groups[i]) else '{}' end;
    its_step := case when w.id is not null and w.cost is not null
                     then hashtextextended(concat_ws(' ', w.queue, w.step, target_key), 0) end;
    is_direct := w.discount is null;
    its_deadline := case when not is_direct then waybill.batch_deadline(w, t) end;
    is_guess := false;
    -- Under a budget, a call counts for no less than its step's replies have cost, with a margin.
    if its_step is not null
       and (m.daily_budget is not null or exists (select from unnest(keys) k where waybill.budget_of(k) is not null)) then
      select s.usual into usual from waybill.step_cost s where s.key = its_step and s.at > t - interval '1 hour';
      is_guess := not found and w.cost > 0;
      w.cost := greatest(w.cost, 1.25 * usual);
    end if;
    w.cost := w.cost * (1 - coalesce(w.discount, 0));
    if is_guess and guesses -> w.queue is null then
      guesses := guesses || jsonb_build_object(w.queue, (
        select count(*) from waybill.in_flight(t) c where c.name = callee and c.queue || '' = w.queue and c.guess));
    end if;
    is_free := limits.priced and w.cost is not distinct from 0;
    budget := case when budgets and not is_free then waybill.barring_budget(keys, limits.priced, taken) end;
    -- Calls in flight count at their estimates, and may yet leave room.
    if is_free and g.pause = 'budget' then
      g.pause := null;
    elsif not is_free and m.spent >= m.daily_budget and not any_reserved and g.pause is distinct from 'budget' then
      g.pause := 'budget';
      g.reason := format('its daily budget of %s is spent', m.daily_budget);
      g.paused_since := t;
      g.until := (m.day + 1)::timestamp at time zone 'UTC';
    end if;
    -- A job that has run out of patience makes one last call, so that it dies with an answer of its own.
    is_trial := is_direct and waybill.is_refusing(g) and w.id is not null and not w.overdue and (w.refused or g.until <= t);
    -- The same call again, because the reply to the first was lost.
    if exists (select from waybill.call c where c.worker = worker_id and c.number = w.number) then
      null;
    elsif w.id is not null and not exists (
      select from waybill.live l where l.seq = w.seq and l.worker = worker_id and l.claim = w.claim
    ) then
      answer := 'fenced';
    elsif its_deadline <= t then
      answer := 'direct';
    elsif budget is not null then
      answer := case when limits.priced then 'budget' else 'price' end;
      awaited := case when limits.priced then budget else waybill.live_workers() || ' ' || budget end;
    elsif g.pause = 'budget' then
      answer := 'model_budget';
      awaited := target_key;
    elsif is_guess and not is_direct then
      answer := 'guess';
    elsif lanes_wait and is_direct and w.id is not null and not w.overdue
          and (select until > t from waybill.limited_lane where key = waybill.lane_key(target_key, its_lane)) then
      answer := 'rate_limit';
      awaited := waybill.lane_key(target_key, its_lane);
    elsif is_trial and not waybill.may_try(g, w.waited, its_lane, trial_gap, t) then
      answer := 'pause';
      awaited := target_key;
    -- Until a reply has shown what the step's calls cost, only three go out. With the one that then crosses
    -- the budget, that is four too many at worst. Other calls pass those that wait.
    elsif is_guess and not is_trial and (guesses ->> w.queue)::bigint >= 3 then
      answer := 'later';
    else
      exit when (m.spent >= m.daily_budget and not is_free) or is_direct and (
        greatest(m.next_request_at, m.next_token_at, g.next_request_at, g.next_token_at) > t
        or g.pause = 'rate limit' or (limits.most_in_flight > 0 and in_flight >= limits.most_in_flight));
      if is_trial then
        g.trial_at := greatest(g.trial_at, t) + trial_gap;
        g.trials := g.trials + 1;
        -- A model that refuses a probe outright may only take no plain prompt, so jobs try by turns.
        if is_model and w.waited and (g.pause in ('quota', 'down') or g.trials % 2 = 1) then
          answer := 'probe';
          return next;
          continue;
        end if;
      end if;
      insert into waybill.call (worker, number, claim, started_at, reserved_tokens, attempt,
                                queue, id, call_id, name, model, reserved_cost, tenant, grp, step_key, guess,
                                discount, deadline, step, step_call)
      values (worker_id, w.number, w.claim, t, w.tokens, w.attempt,
              w.queue, w.id, w.call_id, callee, model_name, w.cost, job_tenants[i], job_groups[i], its_step, is_guess,
              w.discount, its_deadline, w.step_name, nullif(w.step_call, w.call_id));
      if is_guess then
        guesses := guesses || jsonb_build_object(w.queue, (guesses ->> w.queue)::bigint + 1);
      end if;
      if w.cost is not null and (job_tenants[i] is not null or job_groups[i] is not null) then
        tenants := tenants || job_tenants[i];
        groups := groups || job_groups[i];
        spends := spends || w.cost;
        foreach key_text in array keys loop
          taken := taken || jsonb_build_object(key_text, w.cost + coalesce((taken ->> key_text)::numeric, 0));
        end loop;
      end if;
      m.spent := m.spent + coalesce(w.cost, 0);
      any_reserved := any_reserved or not is_free;
      if not is_direct then
        return next;
        continue;
      end if;
      m.next_request_at := greatest(m.next_request_at, t - limits.slack * second) + limits.request_gap * second;
      m.next_token_at := greatest(m.next_token_at, t - limits.slack * second) + w.tokens * limits.token_gap * second;
      g.recent := waybill.recent_calls(g, t) + 1;
      g.recent_at := t;
      g.next_request_at := greatest(g.next_request_at, t - limits.slack * second) + second
        * greatest(limits.learned_request_gap, case when g.recent > limits.first_calls - 1 then limits.ramp_gap end);
      g.next_token_at := greatest(g.next_token_at, t - limits.slack * second)
        + least(w.tokens * limits.learned_token_gap, 60) * second;
      g.since_learned := g.since_learned + 1;
      in_flight := in_flight + 1;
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
        trial_at = g.trial_at, trials = g.trials, failures = g.failures, next_request_at = g.next_request_at,
        next_token_at = g.next_token_at, recent = g.recent, recent_at = g.recent_at,
        since_learned = g.since_learned
    where key = target_key;
  end if;
end $$;

-- How things stand for a target. As a function it sees what its statement has just changed.
create or replace function waybill.target_status(target_key text)
returns table (pause text, reason text, ready_millis bigint, through_at bigint, slow_millis bigint,
               counted_for_all boolean, answered_calls integer, answered_to_limited bigint,
               recent float8, answered boolean, stated_requests float8, stated_tokens float8,
               counted_rate float8, restart_rate float8, seconds_since float8, calls_since bigint,
               limited boolean)
language plpgsql as $$
declare
  t constant timestamptz := clock_timestamp();
begin
  return query
  select case when g.pause = 'budget' or waybill.is_refusing(g) and g.until <= t then g.pause end, g.reason,
         greatest(0, ceil(1000 * extract(epoch from greatest(
           m.next_request_at, m.next_token_at, g.next_request_at, g.next_token_at,
           case when g.pause = 'rate limit' then g.until end) - t)))::bigint,
         (1000000 * extract(epoch from g.through_at))::bigint,
         case when g.slow_at > t - 2 * g.slow_millis * interval '1 millisecond'
              then g.slow_millis else 0 end,
         g.counted_for_all, cardinality(g.answered_lanes),
         case when g.counted_rate > 0 and not g.counted_for_all then waybill.answered_to_limited(g, null) else 0 end,
         waybill.recent_calls(g, t), g.through_at > t - interval '1 minute',
         case when g.stated_at > t - interval '10 minutes' then g.stated_requests else 0 end,
         case when g.stated_at > t - interval '10 minutes' then g.stated_tokens else 0 end,
         g.counted_rate, g.restart_rate, extract(epoch from t - g.learned_at)::float8,
         g.since_learned, g.limited_since is not null
  from waybill.target g
  join waybill.model m using (name)
  where g.key = target_key;
end $$;

-- Records how calls ended, corrects what was reserved for them, and keeps the counts that the rule for
-- refusals reads. One that got through ends a pause. A call that has already ended is skipped, so this is
-- safe to repeat. Answers with its time, after which a call must start to show that others get through.
create or replace function waybill.end_calls(
  callee text, model_name text, worker_id bigint, token_gap float8, learned_token_gap float8,
  endings waybill.ended_call[], stated_requests float8, stated_tokens float8, in_a_row integer)
returns bigint
language plpgsql as $$
declare
  second constant interval := interval '1 second';
  m waybill.model;
  g waybill.target;
  c waybill.call;
  e waybill.ended_call;
  its_lane text;
  any_failed boolean;
  refused_with integer;
  refused_before timestamptz;
  t timestamptz;
  tenants text[];
  groups bigint[];
  starts timestamptz[];
  corrections numeric[];
  known numeric[];
  counted waybill.call[];
  replied waybill.call[];
begin
  select * into m from waybill.model where name = callee for update;
  select * into g from waybill.target where key = callee || ' ' || model_name for update;
  t := clock_timestamp();
  any_failed := g.failed_at > t - interval '1 day';
  foreach e in array endings loop
    if e.outcome = 'unsent' then
      delete from waybill.call where worker = worker_id and number = e.number returning * into c;
    else
      update waybill.call
      set outcome = e.outcome, status = nullif(e.status, -1), latency_millis = e.latency,
          request_id = e.request_id, detail = waybill.unless_erased(queue, id, e.detail),
          input_tokens = nullif(e.input, -1),
          output_tokens = nullif(e.output, -1), cost = e.cost
      -- A plain "is null" would let the planner walk the index of all open calls, for each call.
      where worker = worker_id and number = e.number and case when coalesce(outcome, 'batched') = 'batched' then true end
      returning * into c;
    end if;
    continue when not found;

    m.input_tokens := m.input_tokens + coalesce(c.input_tokens, 0);
    m.output_tokens := m.output_tokens + coalesce(c.output_tokens, 0);
    m.cost := m.cost + coalesce(c.cost, 0);
    if coalesce(c.input_tokens, c.output_tokens, c.cost) is not null then
      counted := counted || c;
    end if;
    if e.charged >= 0 then
      m.next_token_at := m.next_token_at + (e.charged - c.reserved_tokens) * token_gap * second;
      g.next_token_at := g.next_token_at + second * (
        least(e.charged * learned_token_gap, 60) - least(c.reserved_tokens * learned_token_gap, 60));
    end if;
    if m.day = (c.started_at at time zone 'UTC')::date then
      m.spent := m.spent + coalesce(e.cost - coalesce(c.reserved_cost, 0), 0);
    end if;

    if e.cost is not null and (c.tenant is not null or c.grp is not null) then
      tenants := tenants || c.tenant;
      groups := groups || c.grp;
      starts := starts || c.started_at;
      corrections := corrections || e.cost - coalesce(c.reserved_cost, 0);
      known := known || c.cost;
    end if;

    if c.step_key is not null and e.outcome in ('ok', 'unusable') then
      replied := replied || c;
    end if;

    -- A batch says nothing of whether direct calls get through.
    continue when e.outcome = 'unsent' or c.discount is not null;
    its_lane := waybill.lane_of(c.tenant, c.grp, true);
    select coalesce(status, 0), started_at into refused_with, refused_before from waybill.call
    where any_failed and call_id = c.call_id and outcome not in ('ok', 'unusable') and started_at < c.started_at
      and discount + 0 is null
    order by started_at desc limit 1;
    if not e.through then
      g.failed_at := t;
      any_failed := true;
      -- A call that had failed before does not count against the target again, unless the target has recovered since.
      if e.counts and coalesce(refused_before < waybill.forgiven_at(g, refused_with), true)
         and not (c.outcome = 'rate limit' and its_lane = any (g.limited_lanes)) then
        g.failures := g.failures + 1;
        g.all_failed_at := case when g.failures >= in_a_row then t else g.all_failed_at end;
        g.limited_lanes := (g.limited_lanes || case when c.outcome = 'rate limit' then array[its_lane] end)[:8];
      end if;
      continue;
    end if;

    if waybill.is_refusing(g) and g.all_failed_at > g.through_at and c.started_at > g.until then
      g.outage_ended_at := t;
    end if;
    g.through_at := greatest(g.through_at, c.started_at);
    g.answered_at := t;
    g.failures := 0;
    g.limited_lanes := '{}';
    if c.id is not null then
      g.answered_lanes := (its_lane || g.answered_lanes)[:16];
    end if;
    if refused_with is not null and c.outcome in ('ok', 'unusable') then
      g.recovered := g.recovered || jsonb_build_object(refused_with, t);
    end if;
    if any_failed and c.id is not null then
      update waybill.limited_lane set through_at = c.started_at
      where key = waybill.lane_key(g.key, its_lane) and through_at < c.started_at;
    end if;
    if e.latency >= g.slow_millis or g.slow_at < t - g.slow_millis * second / 1000 then
      g.slow_millis := e.latency;
      g.slow_at := t;
    end if;
    -- Once a model's pause is closed to all jobs, a call that began before it shows only that the server is up.
    if waybill.is_refusing(g)
       and (c.started_at > g.refused_at or g.pause = 'down' or g.until > t or waybill.is_service(callee)) then
      g.pause := null;
      g.recent := 0;
      insert into waybill.wait_note (kind, key) values ('pause', g.key);
      perform pg_notify('waybill', 'waits');
    end if;
  end loop;

  if starts is not null then
    perform waybill.add_spend(tenants, groups, starts, corrections, known);
  end if;
  if counted is not null then
    insert into waybill.queue_spend as s
    select callee, k.queue, (t at time zone 'UTC')::date,
           coalesce(sum(k.cost) filter (where k.started_at >= date_trunc('day', t, 'UTC')), 0),
           coalesce(sum(k.input_tokens), 0), coalesce(sum(k.output_tokens), 0), coalesce(sum(k.cost), 0)
    from unnest(counted) k group by k.queue
    on conflict (name, queue) do update
    set day = excluded.day, spent = s.spent * (s.day = excluded.day)::int + excluded.spent,
        input_tokens = s.input_tokens + excluded.input_tokens,
        output_tokens = s.output_tokens + excluded.output_tokens, cost = s.cost + excluded.cost;
  end if;
  -- A step's usual cost rises at once, and sinks by a tenth of the difference with each statement.
  if replied is not null then
    insert into waybill.step_cost as s
    select k.step_key, t, max(k.cost / nullif(1 - coalesce(k.discount, 0), 0)), k.queue
    from unnest(replied) k group by k.step_key, k.queue
    on conflict (key) do update
    set at = t, usual = case when s.at < t - interval '1 hour' then excluded.usual
                             else greatest(excluded.usual, round(0.9 * s.usual + 0.1 * coalesce(excluded.usual, s.usual), 12)) end;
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
      slow_at = g.slow_at, pause = g.pause, answered_at = g.answered_at, answered_lanes = g.answered_lanes,
      failed_at = g.failed_at, failures = g.failures, limited_lanes = g.limited_lanes, recovered = g.recovered,
      all_failed_at = g.all_failed_at, outage_ended_at = g.outage_ended_at,
      recent = g.recent, stated_requests = g.stated_requests,
      stated_tokens = g.stated_tokens, stated_at = g.stated_at, learned_at = g.learned_at,
      since_learned = g.since_learned
  where key = g.key;
  return (1000000 * extract(epoch from t))::bigint;
end $$;
