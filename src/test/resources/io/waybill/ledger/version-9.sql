-- pg_dump --inserts --no-owner, at 2027-01-02 16:20:21 UTC, of a ledger that the jar of commit d04236e
-- wrote with the files in version-9/: two runs of `ask`, its commands, and a worker that was killed with
-- calls out. The models and services were stand-ins. Each job is named for what befell it. Only the
-- names of the host and its user were changed. Never edit it.

SET check_function_bodies = false;

CREATE SCHEMA waybill;

CREATE FUNCTION waybill.add_spend(tenants text[], groups bigint[], starts timestamp with time zone[], spends numeric[], costs numeric[]) RETURNS void
    LANGUAGE plpgsql
    AS $$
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

CREATE FUNCTION waybill.any_waits(queue_name text, class integer, after text) RETURNS boolean
    LANGUAGE plpgsql STABLE
    AS $$
begin
  return coalesce(
    (select lane from waybill.live where queue = queue_name and turn = class and lane < after
     order by lane desc limit 1),
    (select lane from waybill.live where queue = queue_name and turn = class and lane >= after
     order by lane desc limit 1)) is not null;
end $$;

CREATE FUNCTION waybill.arm_group(group_id bigint, to_queue text) RETURNS void
    LANGUAGE plpgsql
    AS $$
begin
  -- As in waybill.store. A group that names a deleted queue could never end.
  lock table waybill.job in row exclusive mode;
  perform waybill.format_of(to_queue);
  perform from waybill.job_group where id = group_id for update;
  update waybill.job_group set armed = true, then_queue = to_queue
  where id = group_id and (then_queue is distinct from to_queue or not armed and ended_seq <
    (select max(seq) from waybill.job where grp = group_id and parent is null));
  if found then
    insert into waybill.unsettled (grp) values (group_id);
    perform pg_notify('waybill', 'waits');
  end if;
end $$;

CREATE FUNCTION waybill.as_jsonb(source bytea) RETURNS jsonb
    LANGUAGE plpgsql IMMUTABLE STRICT
    AS $$
begin
  return waybill.as_jsonb(convert_from(source, 'UTF8'));
exception when data_exception then
  return null;
end $$;

CREATE FUNCTION waybill.as_jsonb(source text) RETURNS jsonb
    LANGUAGE plpgsql IMMUTABLE STRICT
    AS $$
begin
  return source::jsonb;
exception when data_exception or program_limit_exceeded then
  begin
    source := replace(source, '\\', '\u005c');
    source := regexp_replace(source,
      '\\u0000|\\ud[89ab]..(?!\\ud[c-f])|(?<!\\ud[89ab]..)\\ud[c-f]..', '\\ufffd', 'gi');
    return source::jsonb;
  exception when data_exception or program_limit_exceeded then
    return null;
  end;
end $$;

CREATE FUNCTION waybill.begin_calls(callee text, model_name text, worker_id bigint, request_gap double precision, token_gap double precision, learned_request_gap double precision, learned_token_gap double precision, ramp_gap double precision, first_calls bigint, slack double precision, most_in_flight bigint, budget numeric, probe_gap double precision, numbers bigint[], queues text[], ids text[], seqs bigint[], claims bigint[], attempts bigint[], call_ids uuid[], tokens bigint[], costs numeric[], priced boolean) RETURNS TABLE(n integer, answer text)
    LANGUAGE plpgsql
    AS $$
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

CREATE FUNCTION waybill.budget_day(key text, t timestamp with time zone) RETURNS date
    LANGUAGE sql IMMUTABLE
    RETURN CASE WHEN (key ~~ '$tenant %'::text) THEN ((t AT TIME ZONE 'UTC'::text))::date ELSE '-infinity'::date END;

CREATE FUNCTION waybill.budget_holds(awaited text) RETURNS boolean
    LANGUAGE plpgsql STABLE
    AS $_$
declare
  unpriced constant text := substring(awaited from '^\$price \S* (.*)');
begin
  return case when unpriced is null then awaited like '$%' and waybill.is_full(awaited)
              else awaited = waybill.price_key(unpriced) and waybill.budget_of(unpriced) is not null end;
end $_$;

CREATE FUNCTION waybill.budget_keys(tenant text, group_id bigint) RETURNS text[]
    LANGUAGE plpgsql STABLE
    AS $_$
begin
  return array_remove(array['$tenant ' || tenant,
    (select waybill.group_key(queue, name) from waybill.job_group where id = group_id)], null);
end $_$;

CREATE FUNCTION waybill.budget_of(its_key text) RETURNS numeric
    LANGUAGE plpgsql STABLE
    AS $_$
begin
  return coalesce((select amount from waybill.budget where key = its_key),
                  (select amount from waybill.budget where key = '$tenant *' and its_key like '$tenant %'));
end $_$;

CREATE FUNCTION waybill.budget_refusal(keys text[], priced boolean, taken jsonb) RETURNS text
    LANGUAGE plpgsql STABLE
    AS $$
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

CREATE FUNCTION waybill.cancel_descendants(seqs bigint[], actor text) RETURNS integer
    LANGUAGE plpgsql
    AS $$
begin
  loop
    seqs := array(select c.seq from unnest(seqs) as p (seq),
                  lateral (select seq from waybill.job where parent = p.seq offset 0) c);
    exit when cardinality(seqs) = 0;
    perform waybill.finish(seqs, 'cancelled', '{}', 'with its parent', actor);
  end loop;
  return 0;
end $$;

CREATE FUNCTION waybill.count_finished() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
begin
  if tg_op <> 'DELETE' then
    insert into waybill.finished_count
    select count(*), queue, state, grp, tenant from added group by queue, state, grp, tenant;
  end if;
  if tg_op = 'INSERT' then
    perform from added where coalesce(parent, grp) is not null or tenant is not null limit 1;
  end if;
  if tg_op = 'INSERT' and found then
    insert into waybill.unsettled select distinct parent, grp from added where coalesce(parent, grp) is not null;
    insert into waybill.next_up
    select distinct a.queue, a.tenant from added a join waybill.queue q on q.name = a.queue
    where q.ordered and a.tenant is not null;
  end if;
  if tg_op <> 'INSERT' then
    insert into waybill.finished_count
    select -count(*), queue, state, grp, tenant from gone group by queue, state, grp, tenant;
  end if;
  return null;
end $$;

CREATE FUNCTION waybill.digest_input(value jsonb) RETURNS bytea
    LANGUAGE plpgsql IMMUTABLE STRICT
    AS $$
declare
  digits text;
begin
  case jsonb_typeof(value)
  when 'object' then
    return (
      select waybill.digest_token('{', count(*)::text) || coalesce(string_agg(
        waybill.digest_token(':', f.key) || waybill.digest_input(f.value),
        '' order by waybill.utf16(f.key)), '')
      from jsonb_each(digest_input.value) f);
  when 'array' then
    return (
      select waybill.digest_token('[', count(*)::text)
        || coalesce(string_agg(waybill.digest_input(element), '' order by n), '')
      from jsonb_array_elements(value) with ordinality as e (element, n));
  when 'number' then
    digits := ltrim(translate(value::text, '-.', ''), '0');
    return waybill.digest_token('#', case when digits = '' then '0' else
      case when value::numeric < 0 then '-' else '' end || rtrim(digits, '0') || 'e'
        || length(digits) - length(rtrim(digits, '0')) - scale(value::numeric) end);
  when 'string' then
    return waybill.digest_token('"', value #>> '{}');
  else
    return waybill.digest_token('!', value::text);
  end case;
end $$;

CREATE FUNCTION waybill.digest_token(kind text, source text) RETURNS bytea
    LANGUAGE plpgsql IMMUTABLE STRICT
    AS $$
declare
  chars bytea := waybill.utf16(source);
begin
  return int2send(ascii(kind)::smallint) || int4send(length(chars) / 2) || chars;
end $$;

CREATE FUNCTION waybill.dispatch_backoff(misses integer) RETURNS interval
    LANGUAGE sql
    RETURN ((LEAST(((0.5)::double precision * ((2)::double precision ^ (LEAST(misses, 10))::double precision)), (48)::double precision) * ((1)::double precision + (random() / (4)::double precision))) * '00:00:01'::interval);

CREATE FUNCTION waybill.drop_checkpoints(seqs bigint[]) RETURNS integer
    LANGUAGE plpgsql
    AS $$
begin
  if cardinality(seqs) > 0 then
    delete from waybill.checkpoint where job = any (seqs);
  end if;
  return 0;
end $$;

CREATE FUNCTION waybill.drop_history(queue_name text, OUT jobs bigint, OUT calls bigint) RETURNS record
    LANGUAGE plpgsql
    AS $$
declare
  seqs constant bigint[] := array(
    select seq from waybill.finished where queue = queue_name
    order by state, pruned_at is not null, seq + 0
    limit 500
    for update);
begin
  perform waybill.drop_records(seqs);
  delete from waybill.finished where seq = any (seqs);
  delete from waybill.job where seq = any (seqs);
  jobs := cardinality(seqs);
  delete from waybill.call
  where jobs = 0 and ctid = any (array(select ctid from waybill.call where queue = queue_name order by id limit 5000));
  get diagnostics calls = row_count;
end $$;

CREATE FUNCTION waybill.drop_progress(seqs bigint[]) RETURNS integer
    LANGUAGE plpgsql
    AS $$
begin
  if cardinality(seqs) > 0 then
    delete from waybill.parked where job = any (seqs);
  end if;
  return waybill.drop_checkpoints(seqs);
end $$;

CREATE FUNCTION waybill.drop_queue(queue_name text) RETURNS boolean
    LANGUAGE plpgsql
    AS $$
begin
  -- Whoever stores a job or arms a group takes a lock on this table before it reads the queue.
  lock table waybill.job in share mode;
  if waybill.queue_in_use(queue_name) is not null
     or exists (select from waybill.progress where queue = queue_name) then
    return false;
  end if;
  -- A fold that is under way would bring counts back.
  perform pg_advisory_xact_lock(hashtext('waybill.counts'));
  delete from waybill.finished_count where queue = queue_name;
  delete from waybill.tenant_count where queue = queue_name;
  with groups as (
    delete from waybill.job_group where queue = queue_name returning id
  )
  delete from waybill.group_count where grp = any (array(select id from groups));
  delete from waybill.spend where starts_with(key, waybill.group_key(queue_name, ''));
  delete from waybill.budget where starts_with(key, waybill.group_key(queue_name, ''));
  -- A replay would arm these again.
  update waybill.job_group set then_queue = null, armed = false where then_queue = queue_name;
  update waybill.model set queues = array_remove(queues, queue_name) where queue_name = any (queues);
  delete from waybill.queue_spend where queue = queue_name;
  delete from waybill.schedule where queue = queue_name;
  delete from waybill.queue_turn where queue = queue_name;
  delete from waybill.next_up where queue = queue_name;
  delete from waybill.lingering where queue = queue_name;
  delete from waybill.lease where queue = queue_name;
  delete from waybill.queue_rate where queue = queue_name;
  delete from waybill.throughput where queue = queue_name;
  delete from waybill.queue where name = queue_name;
  return true;
end $$;

CREATE FUNCTION waybill.drop_records(seqs bigint[]) RETURNS void
    LANGUAGE plpgsql
    AS $$
begin
  delete from waybill.receipt where job = any (seqs);
  -- A batch goes with the last of its jobs.
  delete from waybill.receipt_batch b
  where key = any (array(select distinct unnest(array[first_leased_at, finished_at])
                         from waybill.finished where seq = any (seqs)))
    and not exists (
      select from unnest(b.jobs) as member (seq)
      where member.seq not in (select unnest(seqs))
        and (select pruned_at is null from waybill.progress p where p.seq = member.seq));
  delete from waybill.event where job = any (seqs);
  delete from waybill.signal where job = any (seqs);
  perform waybill.drop_progress(seqs);
end $$;

CREATE FUNCTION waybill.empty_jobs(seqs bigint[], value_digests bytea[], erasing boolean) RETURNS integer
    LANGUAGE plpgsql
    AS $$
begin
  update waybill.finished
  set pruned_at = coalesce(pruned_at, now()), result = null, error = null, channel = null
  where seq = any (seqs);
  with emptied as (
    update waybill.job j set payload = null, headers = null, trace = null,
                             value_digest = d.value_digest, erased = erasing
    from unnest(seqs, value_digests) as d (seq, value_digest)
    where j.seq = any (array[d.seq])
    returning j.queue, j.id
  )
  -- The counts stay, so that `usage` is still right. A provider's message may quote the job.
  update waybill.call c set detail = null
  from emptied e
  where c.queue = any (array[e.queue]) and c.id = any (array[e.id]) and c.detail is not null;
  perform waybill.drop_records(seqs);
  return coalesce(cardinality(seqs), 0);
end $$;

CREATE FUNCTION waybill.end_calls(callee text, model_name text, worker_id bigint, token_gap double precision, learned_token_gap double precision, numbers bigint[], outcomes text[], through boolean[], statuses bigint[], latencies bigint[], request_ids text[], details text[], inputs bigint[], outputs bigint[], charged bigint[], costs numeric[], stated_requests double precision, stated_tokens double precision) RETURNS bigint
    LANGUAGE plpgsql
    AS $$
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

CREATE FUNCTION waybill.end_group(group_id bigint) RETURNS boolean
    LANGUAGE plpgsql
    AS $$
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

CREATE FUNCTION waybill.erase(seqs bigint[], actor text) RETURNS integer
    LANGUAGE plpgsql
    AS $$
declare
  failed bigint[];
begin
  -- A signal, and a call that ends, wait for this lock.
  seqs := array(select seq from waybill.job where seq = any (seqs) and not erased order by seq for update);
  -- A job that is replayed meanwhile is unfinished again.
  loop
    perform waybill.finish(seqs, 'cancelled', '{}', null, actor);
    exit when cardinality(seqs) =
      cardinality(array(select seq from waybill.finished where seq = any (seqs) order by seq for update));
  end loop;
  -- Those that an ancestor may quote: they have an error, or may have had one.
  failed := array(
    select seq from waybill.finished f
    where seq = any (seqs) and (error is not null or pruned_at is not null
      or (select at from waybill.event where job = f.seq and kind = 'replayed' limit 1) is not null));

  -- A parent must not go on with a result that is gone.
  update waybill.finished f set state = 'cancelled', worker = null, claim = null, result = null
  where seq = any (seqs) and (state = 'dead' or state = 'done' and
    (select p.state <> 'done' from waybill.progress p where p.seq = f.parent));
  perform waybill.empty_jobs(seqs, '{}', true), waybill.unquote(failed);

  -- A target keeps the words of the last refusal that paused it.
  update waybill.target set reason = 'erased'
  where reason <> 'erased' and coalesce(pause, '') not in ('budget', 'unset') and key = any (array(
    select distinct c.name || ' ' || c.model from waybill.job j,
    lateral (select name, model from waybill.call
             where queue = j.queue and id = j.id and outcome is distinct from 'ok' offset 0) c
    where j.seq = any (seqs)));

  insert into waybill.event (job, at, kind, actor) select unnest(seqs), clock_timestamp(), 'erased', actor;
  return cardinality(seqs);
end $$;

CREATE FUNCTION waybill.expire(seqs bigint[], by_broker boolean) RETURNS SETOF bigint
    LANGUAGE plpgsql
    AS $$
declare
  expired bigint[];
begin
  if cardinality(seqs) = 0 then
    return;
  end if;
  expired := array(
    select seq from waybill.live l
    where seq = any (seqs) and now() >= least(expires_at, (
      select due_at + ttl_millis * interval '1 millisecond' from waybill.queue
      where name = l.queue and by_broker and started_at is null))
    for update of l);
  return query select * from waybill.finish(
    expired, 'expired',
    array_fill('expired before a worker started it'::text, array[cardinality(expired)]),
    case when by_broker then 'the broker dead-lettered it: expired' end, null);
end $$;

CREATE FUNCTION waybill.finish(seqs bigint[], event_kind text, errors text[], event_detail text, event_actor text) RETURNS SETOF bigint
    LANGUAGE plpgsql
    AS $$
begin
  if cardinality(seqs) = 0 then
    return;
  end if;
  return query
  with ended as (
    delete from waybill.live l
    using unnest(seqs, errors) as d (seq, error)
    where l.seq = any (array[d.seq])
    returning l.*, d.error as new_error
  ), kept as (
    insert into waybill.finished (seq, queue, state, due_at, expires_at, first_leased_at, started_at,
                                  finished_at, dispatches, attempts, failures, interruptions, stage,
                                  grp, parent, tenant, error)
    select seq, queue, case event_kind when 'cancelled' then 'cancelled' else 'dead' end, due_at,
           expires_at, first_leased_at, started_at, now(), dispatches, attempts, failures,
           interruptions, stage, grp, parent, tenant, coalesce(new_error, error)
    from ended
  ), lingers as (
    insert into waybill.lingering (worker, claim, child, queue, lane)
    select e.worker, e.claim, e.parent is not null, e.queue, e.lane
    from ended e join waybill.queue q on q.name = e.queue
    where e.state = 'running' and e.tenant is not null and (q.ordered or q.tenant_cap is not null)
  )
  insert into waybill.event (job, at, kind, actor, detail, attempt, started_at, channel, tag)
  select e.seq, clock_timestamp(), event_kind, event_actor, coalesce(event_detail, e.new_error),
         r.attempts, r.started_at, r.channel, r.tag
  from ended e
  left join lateral (select e.* where e.state = 'running') r on true
  returning job;
end $$;

CREATE FUNCTION waybill.format_of(queue_name text) RETURNS text
    LANGUAGE plpgsql STABLE
    AS $$
declare
  found_format constant text := (select format from waybill.queue where name = queue_name);
begin
  if found_format is null then
    raise invalid_parameter_value using
      message = format('unknown queue %L; known queues: %s', queue_name,
        coalesce((select string_agg(q.name, ', ' order by q.name) from waybill.queue q), 'none')),
      hint = 'A queue becomes known when a worker first runs a route for it.';
  end if;
  return found_format;
end $$;

CREATE PROCEDURE waybill.grant_as_on(IN model regclass, VARIADIC tables text[])
    LANGUAGE plpgsql
    AS $$
declare
  old pg_class := (select c from pg_class c where oid = model);
  name text;
  given record;
begin
  foreach name in array tables loop
    execute format('alter table waybill.%I owner to %s', name, old.relowner::regrole);
    for given in select * from aclexplode(old.relacl) where grantee <> old.relowner loop
      execute format('grant %s on waybill.%I to %s %s', given.privilege_type, name,
        case given.grantee when 0 then 'public' else given.grantee::regrole::text end,
        case when given.is_grantable then 'with grant option' end);
    end loop;
  end loop;
end $$;

CREATE FUNCTION waybill.group_key(queue_name text, group_name text) RETURNS text
    LANGUAGE sql IMMUTABLE
    RETURN ((('$group '::text || queue_name) || ' '::text) || group_name);

CREATE FUNCTION waybill.group_states(group_id bigint) RETURNS TABLE(state text, jobs bigint)
    LANGUAGE sql STABLE
    AS $$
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

CREATE TABLE waybill.job (
    seq bigint NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    size integer NOT NULL,
    fresh_id boolean DEFAULT false NOT NULL,
    queue text NOT NULL COLLATE pg_catalog."C",
    id text NOT NULL COLLATE pg_catalog."C",
    digest bytea NOT NULL,
    value_digest bytea,
    submitted_by text,
    headers text,
    payload bytea,
    grp bigint,
    parent bigint,
    parent_stage integer,
    place integer,
    tenant text COLLATE pg_catalog."C",
    high boolean DEFAULT false NOT NULL,
    erased boolean DEFAULT false NOT NULL,
    trace text
);
ALTER TABLE ONLY waybill.job ALTER COLUMN payload SET COMPRESSION lz4;

CREATE TABLE waybill.live (
    seq bigint NOT NULL,
    due_at timestamp with time zone NOT NULL,
    expires_at timestamp with time zone,
    dispatch_at timestamp with time zone,
    leased_at timestamp with time zone,
    first_leased_at timestamp with time zone,
    queued_at timestamp with time zone,
    started_at timestamp with time zone,
    worker bigint,
    claim bigint,
    tag bigint,
    dispatches integer DEFAULT 0 NOT NULL,
    dispatch integer,
    misses integer DEFAULT 0 NOT NULL,
    attempts integer DEFAULT 0 NOT NULL,
    failures integer DEFAULT 0 NOT NULL,
    interruptions integer DEFAULT 0 NOT NULL,
    suspicion integer DEFAULT 0 NOT NULL,
    queue text NOT NULL COLLATE pg_catalog."C",
    state text NOT NULL COLLATE pg_catalog."C",
    channel text,
    error text,
    stage integer DEFAULT 0 NOT NULL,
    rerun boolean DEFAULT false NOT NULL,
    waits_for text COLLATE pg_catalog."C",
    grp bigint,
    parent bigint,
    resumes boolean DEFAULT false NOT NULL,
    tenant text COLLATE pg_catalog."C",
    high boolean DEFAULT false NOT NULL,
    lane text COLLATE pg_catalog."C",
    rank bigint,
    turn smallint,
    first boolean DEFAULT false NOT NULL,
    CONSTRAINT only_pending_jobs_wait_for_a_turn CHECK (((turn IS NULL) OR ((state = 'pending'::text) AND (ROW(lane, rank, dispatch_at) IS NOT NULL)))),
    CONSTRAINT state_fits_its_columns CHECK (
CASE state
    WHEN 'pending'::text THEN ((claim IS NULL) AND ((dispatch_at IS NOT NULL) OR (ROW(dispatch, leased_at) IS NOT NULL)))
    WHEN 'queued'::text THEN ((claim IS NULL) AND (dispatch_at IS NULL) AND (ROW(leased_at, queued_at) IS NOT NULL))
    WHEN 'running'::text THEN ((dispatch_at IS NULL) AND (ROW(worker, claim, started_at) IS NOT NULL))
    WHEN 'parked'::text THEN ((claim IS NULL) AND (dispatch_at IS NOT NULL))
    ELSE false
END)
)
WITH (fillfactor='38', autovacuum_vacuum_scale_factor='0.05', autovacuum_vacuum_threshold='10000');

CREATE FUNCTION waybill.has_unfinished_child(job_seq bigint) RETURNS boolean
    LANGUAGE sql STABLE
    RETURN (((SELECT job.parent_stage FROM waybill.job WHERE (job.seq = (SELECT live.seq FROM waybill.live WHERE (live.parent = has_unfinished_child.job_seq) ORDER BY live.seq DESC LIMIT 1))) = (SELECT live.stage FROM waybill.live WHERE (live.seq = has_unfinished_child.job_seq))) IS TRUE);

CREATE TABLE waybill.parked (
    job bigint NOT NULL,
    wake_at timestamp with time zone NOT NULL,
    wait_millis bigint,
    passed boolean DEFAULT false NOT NULL,
    timed_out boolean DEFAULT false NOT NULL,
    kind text NOT NULL,
    name text NOT NULL COLLATE pg_catalog."C",
    step text NOT NULL COLLATE pg_catalog."C",
    state bytea NOT NULL,
    CONSTRAINT parked_kind_check CHECK ((kind = ANY (ARRAY['signal'::text, 'time'::text, 'children'::text])))
);
ALTER TABLE ONLY waybill.parked ALTER COLUMN state SET COMPRESSION lz4;

CREATE TABLE waybill.signal (
    job bigint NOT NULL,
    name text NOT NULL COLLATE pg_catalog."C",
    value text NOT NULL
);

CREATE FUNCTION waybill.has_come(job_seq bigint) RETURNS boolean
    LANGUAGE sql STABLE
    RETURN ((SELECT CASE p.kind WHEN 'children'::text THEN (NOT waybill.has_unfinished_child(has_come.job_seq)) WHEN 'signal'::text THEN (EXISTS (SELECT FROM waybill.signal s WHERE ((s.job = has_come.job_seq) AND (s.name = p.name)))) ELSE NULL::boolean END AS "case" FROM waybill.parked p WHERE (p.job = has_come.job_seq)) IS TRUE);

CREATE FUNCTION waybill.has_content(job waybill.job, bytes bytea, value jsonb) RETURNS boolean
    LANGUAGE plpgsql STABLE
    AS $$
begin
  if job.digest = sha256(bytes) then
    return true;
  elsif job.value_digest is not null then
    return (job.value_digest = sha256(waybill.digest_input(value))) is true;
  end if;
  return (value = waybill.as_jsonb(job.payload)) is true;
end $$;

CREATE TABLE waybill.call (
    worker bigint NOT NULL,
    number bigint NOT NULL,
    claim bigint NOT NULL,
    started_at timestamp with time zone NOT NULL,
    reserved_tokens bigint NOT NULL,
    input_tokens bigint,
    output_tokens bigint,
    latency_millis bigint,
    attempt integer NOT NULL,
    status integer,
    probe boolean NOT NULL,
    queue text NOT NULL COLLATE pg_catalog."C",
    id text COLLATE pg_catalog."C",
    name text NOT NULL COLLATE pg_catalog."C",
    model text NOT NULL,
    outcome text,
    request_id text,
    detail text,
    reserved_cost numeric,
    cost numeric,
    call_id uuid,
    blamed boolean DEFAULT false NOT NULL,
    reuses integer DEFAULT 0 NOT NULL,
    reused_worker bigint,
    reused_claim bigint,
    kept boolean DEFAULT false NOT NULL,
    grp bigint,
    tenant text COLLATE pg_catalog."C",
    CONSTRAINT call_outcome_check CHECK ((outcome = ANY (ARRAY['ok'::text, 'unusable'::text, 'rejected'::text, 'failed'::text, 'rate limit'::text, 'quota'::text, 'key'::text, 'unreachable'::text, 'unknown'::text])))
);

CREATE FUNCTION waybill.in_flight(t timestamp with time zone) RETURNS SETOF waybill.call
    LANGUAGE sql STABLE
    AS $$
  select * from waybill.call c
  where c.outcome is null and (c.started_at > t - interval '2 seconds'
                               or c.worker in (select w.id from waybill.worker w where w.alive_until > t))
$$;

CREATE FUNCTION waybill.is_busy(group_id bigint) RETURNS boolean
    LANGUAGE sql STABLE
    RETURN ((SELECT live.seq FROM waybill.live WHERE (live.grp = is_busy.group_id) ORDER BY live.seq DESC LIMIT 1) IS NOT NULL);

CREATE FUNCTION waybill.spent_of(its_key text) RETURNS numeric
    LANGUAGE plpgsql STABLE
    AS $$
begin
  return coalesce((select spent from waybill.spend where key = its_key and day = waybill.budget_day(key, now())), 0);
end $$;

CREATE FUNCTION waybill.is_full(key text) RETURNS boolean
    LANGUAGE sql STABLE
    RETURN COALESCE((waybill.spent_of(key) >= waybill.budget_of(key)), false);

CREATE FUNCTION waybill.is_service(name text) RETURNS boolean
    LANGUAGE sql IMMUTABLE
    RETURN (name ~~ '%://%'::text);

CREATE FUNCTION waybill.is_spent(key text) RETURNS boolean
    LANGUAGE plpgsql STABLE
    AS $_$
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
end $_$;

CREATE FUNCTION waybill.lane_of(tenant text, grp bigint, must boolean) RETURNS text
    LANGUAGE sql IMMUTABLE
    RETURN COALESCE(('t'::text || tenant), ('g'::text || (grp)::text), CASE WHEN must THEN ''::text ELSE NULL::text END);

CREATE FUNCTION waybill.last_seq_stored_as_json() RETURNS bigint
    LANGUAGE sql IMMUTABLE
    RETURN 0;

CREATE FUNCTION waybill.lease_jobs(queue_name text, seqs bigint[], small boolean) RETURNS TABLE(seq bigint, id text, dispatch integer, high boolean, leased_at bigint, sent_at bigint, ttl bigint, payload bytea)
    LANGUAGE plpgsql
    AS $$
#variable_conflict use_column
declare
  micros constant bigint := extract(epoch from now()) * 1000000;
begin
  if cardinality(seqs) = 0 then
    return;
  end if;
  -- The locks are held until the last payload is sent, which for a frozen relay would be never.
  perform set_config('tcp_user_timeout', '10s', true);
  return query
  with due as materialized (
    select d.n, d.seq, j.id, j.payload, j.size, coalesce(l.expires_at <= now(), false) as expired,
           sum(j.size) filter (where j.size <= 16 * 1024 * 1024) over (order by d.n) as bytes
    from unnest(seqs) with ordinality as d (seq, n),
    lateral (select expires_at from waybill.live where seq = d.seq offset 0) l,
    lateral (select id, size, payload from waybill.job where seq = d.seq offset 0) j
  ), unfit as materialized (
    select waybill.expire(array(select seq from due where expired), false) as seq
    union all
    select waybill.finish(array[seq], 'refused',
             '{"unreadable: the payload is larger than the limit of 16 MiB"}', null, null)
    from due where size > 16 * 1024 * 1024 and not expired
  ), leased as (
    update waybill.live l
    set state = 'pending', turn = null, waits_for = null, dispatches = l.dispatches + 1,
        dispatch = l.dispatches + 1, dispatch_at = null, leased_at = now(),
        first_leased_at = coalesce(l.first_leased_at, now())
    from due d
    where l.seq = any (array[d.seq]) and d.seq not in (select seq from unfit)
      and case when small then d.bytes <= 256 * 1024 else d.bytes - d.size < 8 * 1024 * 1024 end
    returning d.n, l.seq, d.id, l.dispatch, l.high, l.expires_at, d.payload
  ), recorded as (
    insert into waybill.lease
    select now(), now() + interval '20 seconds', queue_name where exists (select from leased)
  ), taken as (
    -- A queue whose publishes have failed is tried by one relay at a time.
    update waybill.queue set dispatch_at = now() + interval '20 seconds'
    where name = queue_name and batch < 1000 and exists (select from leased)
  )
  select l.seq, l.id::text, l.dispatch, l.high, micros, micros,
         ceil(extract(epoch from l.expires_at - now()) * 1000)::bigint, l.payload
  from leased l order by l.n;
end $$;

CREATE FUNCTION waybill.line_up(queue_name text, seqs bigint[]) RETURNS void
    LANGUAGE plpgsql
    AS $$
declare
  q waybill.queue;
begin
  if coalesce(cardinality(seqs), 0) = 0 then
    return;
  end if;
  select * into q from waybill.queue where name = queue_name;
  with lined as (
    update waybill.live l
    set state = 'pending', dispatch = null, waits_for = null, lane = coalesce(l.lane, ''),
        rank = coalesce(l.rank, l.seq), turn = waybill.turn_of(q.ordered, l.tenant, l.parent, l.first, l.high),
        (expires_at, dispatch_at) = (
          select x, coalesce(x, 'infinity')
          from least(l.expires_at, case when l.started_at is null
                                        then l.due_at + q.ttl_millis * interval '1 millisecond' end) as x)
    where l.seq = any (seqs)
    returning l.tenant, l.turn
  )
  insert into waybill.next_up select distinct queue_name, tenant from lined where turn = 2;
  perform waybill.wake_relays();
end $$;

CREATE TABLE waybill.queue_turn (
    queue text NOT NULL COLLATE pg_catalog."C",
    normal_lane text DEFAULT ''::text NOT NULL COLLATE pg_catalog."C",
    high_lane text DEFAULT ''::text NOT NULL COLLATE pg_catalog."C",
    streak bigint DEFAULT 0 NOT NULL,
    were_out bigint DEFAULT 0 NOT NULL,
    recent double precision DEFAULT 0 NOT NULL,
    recent_at timestamp with time zone DEFAULT now() NOT NULL
)
WITH (fillfactor='20');

CREATE FUNCTION waybill.lock_turns(queue_name text, OUT t waybill.queue_turn) RETURNS waybill.queue_turn
    LANGUAGE plpgsql
    SET lock_timeout TO '100ms'
    AS $$
begin
  insert into waybill.queue_turn (queue) values (queue_name) on conflict do nothing;
  select * into t from waybill.queue_turn where queue = queue_name for update;
exception when lock_not_available then null;
end $$;

CREATE FUNCTION waybill.may_lease(queue_name text) RETURNS integer
    LANGUAGE plpgsql
    AS $$
begin
  return coalesce(
    (select batch from waybill.queue where name = queue_name and batch = 1000),
    (select batch from waybill.queue where name = queue_name and dispatch_at <= now() for update skip locked), 0);
end $$;

CREATE FUNCTION waybill.next_turns(queue_name text, class integer, after text, room integer, cap integer, places jsonb) RETURNS TABLE(seq bigint, lane text, tenant text, parent bigint, first boolean, n bigint)
    LANGUAGE plpgsql
    AS $$
#variable_conflict use_column
begin
  if room <= 0 then
    return;
  end if;
  return query
  with recursive later (lane) as (
    select (select lane from waybill.live where queue = queue_name and turn = class and lane < after
            order by lane desc limit 1)
    union all
    select (select lane from waybill.live where queue = queue_name and turn = class and lane < l.lane
            order by lane desc limit 1)
    from later l where l.lane is not null
  ), earlier (lane) as (
    select (select lane from waybill.live where queue = queue_name and turn = class and lane >= after
            order by lane desc limit 1)
    union all
    select (select lane from waybill.live
            where queue = queue_name and turn = class and lane < e.lane and lane >= after
            order by lane desc limit 1)
    from earlier e where e.lane is not null
  ), lanes as materialized (
    select *, row_number() over () as place
    from (
      select r.lane, f.free
      from (select lane from later union all select lane from earlier) r,
      lateral (select case when cap is null or r.lane not like 't%' then room
                           else cap - coalesce((places ->> r.lane)::int, 0) end as free) f
      where r.lane is not null and f.free > 0
      limit room) open_lanes
  ), offered as (
    select j.*, s.place, row_number() over (partition by s.place order by j.rank) as round
    from lanes s, lateral (
      select seq, lane, tenant, parent, first, rank from waybill.live
      where queue = queue_name and turn = class and lane = s.lane
      order by rank
      limit least(s.free, (select ceil(room::float8 / count(*))::int from lanes))
      for update skip locked) j
  )
  select o.seq, o.lane::text, o.tenant::text, o.parent, o.first, row_number() over (order by o.round, o.place)
  from offered o order by o.round, o.place limit room;
end $$;

CREATE FUNCTION waybill.open_group(queue_name text, group_name text, its_tenant text, own_only boolean) RETURNS bigint
    LANGUAGE plpgsql
    AS $$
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

CREATE FUNCTION waybill.page(queue_name text, group_id bigint, states text[], after bigint, latest_first boolean, most integer, its_tenant text DEFAULT ''::text) RETURNS SETOF bigint
    LANGUAGE plpgsql STABLE
    AS $_$
begin
  if group_id <> 0 or (its_tenant <> '' and 'done' = any (states)) then
    return query execute format($query$
      select seq from waybill.job j
      where ($1 = 0 or grp = $1 and parent is null) and ($5 = '' or tenant = $5 and queue = $6) and seq %1$s $3
        and (select state from waybill.progress where seq = j.seq) = any ($2)
      order by seq %2$s limit $4
      $query$, case when latest_first then '<' else '>' end, case when latest_first then 'desc' end)
    using group_id, states, after, most, its_tenant, queue_name;
    return;
  end if;
  return query execute format($query$
    (select seq from waybill.live
     where $2 && '{pending,queued,running,parked}' and queue || '' = $1 and state = any ($2) and seq %1$s $3
       and ($5 = '' or tenant = $5)
     order by seq %2$s limit $4)
    union all
    select f.seq from unnest($2) as s (state), unnest('{f,t}'::boolean[]) as p (pruned),
    lateral (
      select seq from waybill.finished
      where queue = $1 and state = s.state and (pruned_at is not null) = p.pruned
        and seq + 0 %1$s $3 and ($5 = '' or tenant = $5)
      order by seq + 0 %2$s limit $4) f
    order by seq %2$s limit $4
    $query$, case when latest_first then '<' else '>' end, case when latest_first then 'desc' end)
  using queue_name, states, after, most, its_tenant;
end $_$;

CREATE FUNCTION waybill.price_key(key text) RETURNS text
    LANGUAGE plpgsql STABLE
    AS $_$
begin
  return format('$price %s %s', (select sum(id) from waybill.worker where alive_until > now()), key);
end $_$;

CREATE FUNCTION waybill.promote(queue_name text, ordered boolean) RETURNS void
    LANGUAGE plpgsql
    AS $$
declare
  tenants text[];
begin
  with notes as (
    delete from waybill.next_up
    where ctid = any (array(select ctid from waybill.next_up where queue = queue_name limit 2000))
    returning tenant
  )
  select array_agg(distinct tenant) into tenants from notes;
  if tenants is null then
    return;
  end if;
  update waybill.live l set turn = l.high::int, first = ordered
  where l.seq = any (array(
    select head.seq from unnest(tenants) as t (name), lateral (
      select seq from waybill.live
      where queue = queue_name and turn = 2 and lane = 't' || t.name
      order by rank
      limit case when ordered then 1 end
      for update) head
    where not ordered
       or (select seq from waybill.live where queue = queue_name and lane = 't' || t.name and first) is null));
  if exists (select from waybill.next_up where queue = queue_name) then
    perform pg_notify('waybill', 'due');
  end if;
end $$;

CREATE FUNCTION waybill.queue_in_use(queue_name text) RETURNS text
    LANGUAGE plpgsql STABLE
    AS $$
begin
  return coalesce(
    (select format('the worker %s runs it; stop that first', name) from waybill.worker
     where alive_until > now() and queue_name = any (queues) limit 1),
    (select format('%s of its jobs %s unfinished; let a worker run them, or `waybill cancel %s --all`',
                   count(*), case count(*) when 1 then 'is' else 'are' end, queue_name)
     from waybill.live where queue || '' = queue_name having count(*) > 0),
    -- The row stays for as long as the parent can run or be replayed.
    (select format('job %L in %s needs the results of its children there; let it finish, or erase it', j.id, j.queue)
     from waybill.parked p, lateral (select id, queue from waybill.job where seq = p.job offset 0) j
     where p.kind = 'children' and p.name = queue_name and j.queue <> queue_name
       and (select seq from waybill.job where parent = p.job limit 1) is not null
     limit 1),
    (select format('the group %L in %s submits a job to it when it ends; let that end first', name, queue)
     from waybill.job_group where then_queue = queue_name and armed and queue <> queue_name limit 1));
end $$;

CREATE TABLE waybill.target (
    key text NOT NULL COLLATE pg_catalog."C",
    name text NOT NULL COLLATE pg_catalog."C",
    model text NOT NULL,
    through_at timestamp with time zone DEFAULT '1970-01-01 00:00:00+00'::timestamp with time zone NOT NULL,
    slow_millis bigint DEFAULT 0 NOT NULL,
    slow_at timestamp with time zone DEFAULT '1970-01-01 00:00:00+00'::timestamp with time zone NOT NULL,
    pause text,
    reason text,
    paused_since timestamp with time zone,
    refused_at timestamp with time zone,
    path text DEFAULT ''::text NOT NULL,
    queue text DEFAULT ''::text NOT NULL COLLATE pg_catalog."C",
    until timestamp with time zone DEFAULT '1970-01-01 00:00:00+00'::timestamp with time zone NOT NULL,
    trial_at timestamp with time zone,
    resumed_at timestamp with time zone DEFAULT '1970-01-01 00:00:00+00'::timestamp with time zone NOT NULL,
    next_request_at timestamp with time zone DEFAULT now() NOT NULL,
    next_token_at timestamp with time zone DEFAULT now() NOT NULL,
    stated_requests double precision DEFAULT 0 NOT NULL,
    stated_tokens double precision DEFAULT 0 NOT NULL,
    stated_at timestamp with time zone DEFAULT '1970-01-01 00:00:00+00'::timestamp with time zone NOT NULL,
    counted_rate double precision DEFAULT 0 NOT NULL,
    restart_rate double precision DEFAULT 0 NOT NULL,
    learned_at timestamp with time zone DEFAULT now() NOT NULL,
    since_learned bigint DEFAULT 0 NOT NULL,
    limited_since timestamp with time zone,
    recent double precision DEFAULT 0 NOT NULL,
    recent_at timestamp with time zone DEFAULT now() NOT NULL,
    CONSTRAINT pause_has_its_reason CHECK (((pause IS NULL) OR (ROW(reason, paused_since) IS NOT NULL))),
    CONSTRAINT target_pause_check CHECK ((pause = ANY (ARRAY['rate limit'::text, 'quota'::text, 'key'::text, 'refused'::text, 'down'::text, 'budget'::text, 'unset'::text])))
);

CREATE FUNCTION waybill.recent_calls(g waybill.target, t timestamp with time zone) RETURNS double precision
    LANGUAGE sql IMMUTABLE
    RETURN ((g).recent * (exp(((- LEAST(GREATEST(EXTRACT(epoch FROM (t - (g).recent_at)), (0)::numeric), (600)::numeric)) / (10)::numeric)))::double precision);

CREATE FUNCTION waybill.refuse_write() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
begin
  raise feature_not_supported using message = format(
    'waybill.%s is read-only; use waybill.submit, or the commands cancel, replay and prune',
    tg_table_name);
end $$;

CREATE FUNCTION waybill.replay(seqs bigint[], fresh boolean, actor text) RETURNS SETOF bigint
    LANGUAGE plpgsql
    AS $$
declare
  top boolean := true;
  waiting bigint[];
begin
  perform from waybill.job where seq = any (seqs) and fresh order by seq for update;
  while cardinality(seqs) > 0 loop
    with replayed as (
      delete from waybill.finished f
      where f.seq = any (seqs) and f.state || '' <> 'done' and f.pruned_at is null
      returning f.*
    ), waits as (
      update waybill.parked
      set wake_at = case when kind = 'signal' and wait_millis is not null
                         then now() + wait_millis * interval '1 millisecond' else wake_at end
      where job = any (array(select seq from replayed)) and not passed and not fresh
      returning job, wake_at
    ), revived as (
      insert into waybill.live (seq, queue, state, due_at, dispatch_at, first_leased_at, started_at,
                                dispatches, attempts, stage, resumes, grp, parent, error,
                                tenant, high, lane, rank)
      select r.seq, r.queue, case when w.job is null then 'pending' else 'parked' end,
             coalesce(w.wake_at, now()), coalesce(w.wake_at, now()), r.first_leased_at, r.started_at,
             r.dispatches, r.attempts, r.stage + fresh::int,
             not fresh and exists (select from waybill.parked where job = r.seq), r.grp,
             r.parent, r.error, j.tenant, j.high, waybill.lane_of(j.tenant, j.grp, j.high), nextval('waybill.job_seq')
      from (select * from replayed order by seq) r
      cross join lateral (
        select tenant, high, grp from waybill.job where seq = r.seq offset 0) j
      left join waits w on w.job = r.seq
      order by r.seq
      returning seq, state, grp
    ), recorded as (
      insert into waybill.event (job, at, kind, actor, detail)
      select seq, clock_timestamp(), 'replayed', actor,
             case when fresh then 'fresh' when not top then 'with its parent' end
      from replayed
    ), armed as (
      update waybill.job_group g
      set armed = then_queue is not null,
          busy_since = case when waybill.is_busy(g.id) then busy_since else now() end,
          busy_from = case when waybill.is_busy(g.id) then busy_from
                           else (select sum(jobs) from waybill.group_states(g.id)) end - r.jobs
      from (select grp, count(*) as jobs from revived where grp is not null group by grp) r
      where g.id = any (array[r.grp])
    )
    select array_agg(seq), array_agg(seq) filter (where state = 'parked') into seqs, waiting from revived;

    if top then
      return query select unnest(seqs);
    end if;
    if fresh then
      perform waybill.cancel_descendants(seqs, actor), waybill.drop_progress(seqs);
      delete from waybill.signal where job = any (seqs);
      update waybill.call c set kept = false from waybill.job j
      where j.seq = any (seqs) and c.queue = any (array[j.queue]) and c.id = any (array[j.id]) and c.kept;
    end if;
    exit when waiting is null;
    insert into waybill.unsettled (job) select unnest(waiting);
    perform pg_notify('waybill', 'waits'), pg_notify('waybill', 'due');
    seqs := array(select c.seq from waybill.live p,
                  lateral (select seq from waybill.job where parent = p.seq and parent_stage = p.stage offset 0) c
                  where p.seq = any (waiting));
    top := false;
  end loop;
end $$;

CREATE FUNCTION waybill.save_checkpoints(seqs bigint[], stages bigint[], call_ids uuid[], attempts bigint[], steps text[], all_json boolean[], all_values bytea[], worker_id bigint, numbers bigint[]) RETURNS void
    LANGUAGE plpgsql
    AS $$
declare
  saved bigint;
begin
  -- Twice, because a job that dies or is replayed during the statement is in neither table for it.
  for pass in 1 .. 2 loop
    insert into waybill.checkpoint (job, call_id, attempt, step, is_json, value, worker, number)
    select d.seq, d.call_id, d.attempt, d.step, d.is_json, d.value, nullif(worker_id, 0), d.number
    from unnest(seqs, stages, call_ids, attempts, steps, all_json, all_values, numbers)
         as d (seq, stage, call_id, attempt, step, is_json, value, number)
    where d.stage = coalesce(
      (select l.stage from waybill.live l where l.seq = d.seq for key share),
      (select f.stage from waybill.finished f
       where f.seq = d.seq and f.state || '' <> 'done' and f.pruned_at is null for share))
    on conflict do nothing;
    get diagnostics saved = row_count;
    exit when saved = cardinality(seqs);
  end loop;
end $$;

CREATE FUNCTION waybill.send_signal(queue_name text, job_id text, signal_name text, given text, sender text) RETURNS text
    LANGUAGE plpgsql
    AS $$
declare
  job_seq constant bigint := (select seq from waybill.job where queue = queue_name and id = job_id for share);
  p record;
  first text;
begin
  select state, pruned_at into p from waybill.progress where seq = job_seq;
  if not found then
    return 'unknown';
  elsif p.pruned_at is not null then
    return 'pruned';
  elsif p.state <> 'done' and (select count(*) from waybill.signal where job = job_seq) < 1000 then
    insert into waybill.signal values (job_seq, signal_name, given) on conflict do nothing;
    if found then
      insert into waybill.event (job, at, kind, actor, detail)
      values (job_seq, clock_timestamp(), 'signalled', sender, signal_name);
      insert into waybill.unsettled (job) values (job_seq);
      perform pg_notify('waybill', 'waits');
      return 'sent';
    end if;
  end if;
  first := (select value from waybill.signal where job = job_seq and name = signal_name);
  return case when first = given or waybill.as_jsonb(first) = waybill.as_jsonb(given) then 'known'
              when first is not null then 'differs'
              when p.state = 'done' then 'done'
              else 'full' end;
end $$;

CREATE FUNCTION waybill.settle(OUT taken bigint, OUT due bigint) RETURNS record
    LANGUAGE plpgsql
    AS $$
declare
  seqs bigint[];
  grps bigint[];
  locked bigint[];
begin
  with notes as (
    delete from waybill.unsettled
    where ctid = any (array(select ctid from waybill.unsettled limit 1000 for update skip locked))
    returning job, grp
  )
  select count(*), array_agg(distinct job) filter (where job is not null),
         array_agg(distinct grp) filter (where grp is not null)
  into taken, seqs, grps from notes;
  due := 0;

  if seqs is not null then
    seqs := array(select seq from waybill.live where seq = any (seqs) and state = 'parked' and waybill.has_come(seq));
    locked := array(select seq from waybill.live where seq = any (seqs) for update skip locked);
    update waybill.live set state = 'pending', due_at = now(), dispatch_at = now()
    where seq = any (locked) and state = 'parked' and waybill.has_come(seq);
    get diagnostics due = row_count;
    insert into waybill.unsettled (job) select unnest(seqs) except select unnest(locked);
  end if;

  if grps is not null then
    grps := array(select id from waybill.job_group where id = any (grps) and armed and not waybill.is_busy(id));
    locked := array(select id from waybill.job_group where id = any (grps) for update skip locked);
    due := due + (select count(*) from unnest(locked) as id where waybill.end_group(id));
    insert into waybill.unsettled (grp) select unnest(grps) except select unnest(locked);
  end if;
end $$;

CREATE FUNCTION waybill.share_queue(queue_name text, cap integer, in_order boolean) RETURNS void
    LANGUAGE plpgsql
    AS $_$
begin
  if exists (select from waybill.queue where name = queue_name and (tenant_cap, ordered) is distinct from (cap, in_order)) then
    insert into waybill.queue_turn (queue) values (queue_name) on conflict do nothing;
    perform from waybill.queue_turn where queue = queue_name for update;
    update waybill.queue set tenant_cap = cap, ordered = in_order where name = queue_name;
    perform waybill.line_up(queue_name, array(
      select seq from waybill.live
      where queue = queue_name and tenant is not null and state in ('pending', 'queued')
        and (dispatch_at is null or waits_for like '$%' and due_at <= now()
             or turn <> waybill.turn_of(in_order, tenant, parent, first, high))
      order by seq
      for update));
  end if;
end $_$;

CREATE FUNCTION waybill.signal(queue text, id text, name text, value jsonb DEFAULT 'true'::jsonb) RETURNS boolean
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'pg_temp'
    SET enable_seqscan TO 'off'
    SET jit TO 'off'
    AS $_$
declare
  answer text;
begin
  if queue is null or id is null or name is null or value is null then
    raise null_value_not_allowed using message = 'waybill.signal needs a queue, an id, a name and a value';
  elsif name !~ '^[A-Za-z0-9_][A-Za-z0-9_.:-]{0,99}$' then
    raise invalid_parameter_value using message = 'a signal''s name takes up to 100 letters, digits and _ . : -';
  elsif octet_length(value::text) > 1024 * 1024 then
    raise invalid_parameter_value using message = 'the signal is larger than the limit of 1 MiB';
  elsif value @? 'strict $.**{200} ? (@.type() == "object" || @.type() == "array")' then
    raise invalid_parameter_value using message = 'the signal is nested deeper than the limit of 200';
  end if;
  answer := waybill.send_signal(queue, id, name, value::text, 'sql:' || session_user);
  if answer = 'unknown' then
    raise no_data_found using message = format('there is no job %L in queue %L', id, queue);
  elsif answer = 'differs' then
    raise unique_violation using message = format('job %L already has the signal %L, with another value', id, name);
  elsif answer not in ('sent', 'known') then
    raise object_not_in_prerequisite_state using message = format('job %L takes no more signals: %s', id,
      case answer when 'full' then 'it has the limit of 1,000' else 'it is ' || answer end);
  end if;
  return answer = 'sent';
end $_$;

CREATE FUNCTION waybill.sort_due(queue_name text, seqs bigint[]) RETURNS bigint[]
    LANGUAGE plpgsql
    AS $$
declare
  busy constant boolean := waybill.takes_turns(queue_name);
  most constant integer := case when cardinality(seqs) = 0 then waybill.may_lease(queue_name) else 0 end;
  lined bigint[];
begin
  with any_due as (
    select seq, lane, expires_at from waybill.live
    where queue = queue_name and dispatch_at <= now() and dispatch_at < 'infinity'
    order by dispatch_at, seq
    limit most
    for update skip locked
  ), own as (
    select l.* from unnest(seqs) as s (seq), lateral (
      select seq, lane, expires_at from waybill.live
      -- A submit need not wait out a back-off, but it respects another relay's lease.
      where seq = s.seq and case when dispatch_at is not null then due_at <= now() end
        and turn is null and waits_for is null
      for update skip locked) l
  )
  select coalesce(array_agg(seq) filter (where waits), '{}'), coalesce(array_agg(seq) filter (where not waits), '{}')
  into lined, seqs
  from (select * from any_due union all select * from own) d,
  lateral (select (busy or lane is not null) and coalesce(expires_at > now(), true) as waits) w;
  perform waybill.line_up(queue_name, lined);
  return seqs;
end $$;

CREATE FUNCTION waybill.standing(target_key text) RETURNS TABLE(pause text, reason text, path text, queue text, paused_millis bigint, until_millis bigint, trial_due boolean, turn_millis bigint, through_at bigint, slow_millis bigint, recent double precision, answered boolean, stated_requests double precision, stated_tokens double precision, counted_rate double precision, restart_rate double precision, seconds_since double precision, calls_since bigint, limited boolean)
    LANGUAGE plpgsql
    AS $$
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

CREATE FUNCTION waybill.store(queue_name text, start_as text, ids text[], fresh boolean[], payloads bytea[], digests bytea[], all_headers text[], actor text, due_times timestamp with time zone[], ttls bigint[], groups text[] DEFAULT '{}'::text[], thens text[] DEFAULT '{}'::text[], tenants text[] DEFAULT '{}'::text[], highs boolean[] DEFAULT '{}'::boolean[], own_groups_only boolean DEFAULT false, parents bigint[] DEFAULT '{}'::bigint[], places bigint[] DEFAULT '{}'::bigint[], traces text[] DEFAULT '{}'::text[]) RETURNS TABLE(n bigint, seq bigint, scheduled boolean, leased_at timestamp with time zone)
    LANGUAGE plpgsql
    AS $$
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

CREATE FUNCTION waybill.submit(queue text, id text, payload jsonb, in_group text DEFAULT NULL::text, then_queue text DEFAULT NULL::text, tenant text DEFAULT NULL::text, priority text DEFAULT 'normal'::text, traceparent text DEFAULT NULL::text) RETURNS boolean
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'pg_temp'
    SET enable_seqscan TO 'off'
    SET jit TO 'off'
    SET plan_cache_mode TO 'force_generic_plan'
    AS $_$
#variable_conflict use_column
declare
  queue_format text := case when submit.queue is not null then waybill.format_of(submit.queue) end;
  job_id text := coalesce(in_group || '/', '') || submit.id;
  is_plain_text boolean := queue_format <> 'json' and jsonb_typeof(submit.payload) = 'string';
  bytes bytea := convert_to(
    case when is_plain_text then submit.payload #>> '{}'
         -- The route sees this very text, so it is compact, as from a job file.
         when queue_format <> 'json'
           then regexp_replace(submit.payload::text, '("(?:[^"\\]|\\.)*")| ', '\1', 'g')
         else submit.payload::text end, 'UTF8');
  known waybill.job;
begin
  if in_group ~ '/' or octet_length(in_group) not between 1 and 200 then
    raise invalid_parameter_value using message = 'a group''s name must be 1 to 200 bytes long, with no /';
  elsif submit.tenant = '*' or octet_length(submit.tenant) not between 1 and 200 then
    raise invalid_parameter_value using message = 'a tenant''s name must be 1 to 200 bytes long, and not *';
  elsif priority not in ('normal', 'high') then
    raise invalid_parameter_value using message = 'the priority must be normal or high';
  elsif submit.then_queue is not null and in_group is null then
    raise invalid_parameter_value using message = 'then_queue needs in_group';
  elsif submit.then_queue is not null then
    perform waybill.format_of(submit.then_queue);
    if submit.queue is not null and submit.id is null and bytes is null then
      perform waybill.arm_group(
        waybill.open_group(submit.queue, in_group, submit.tenant, false), submit.then_queue);
      return false;
    end if;
  end if;

  if submit.queue is null or submit.id is null or bytes is null then
    raise null_value_not_allowed using message = 'waybill.submit needs a queue, an id and a payload';
  elsif submit.id = '' or octet_length(job_id) > 255 then
    raise invalid_parameter_value using message = 'a job id must be 1 to 255 bytes long';
  elsif length(bytes) > 16 * 1024 * 1024 then
    raise invalid_parameter_value using message = 'the payload is larger than the limit of 16 MiB';
  elsif submit.payload @? 'strict $.**{200} ? (@.type() == "object" || @.type() == "array")' then
    raise invalid_parameter_value using message = 'the payload is nested deeper than the limit of 200';
  end if;

  if exists (select from waybill.store(
       submit.queue, 'pending', array[job_id], '{f}', array[bytes], array[sha256(bytes)], '{}',
       'sql:' || session_user, array[now()], '{-1}',
       array_remove(array[in_group], null), array_remove(array[submit.then_queue], null),
       array_remove(array[submit.tenant], null), array_remove(array[priority = 'high'], false),
       -- The worker judges the rest.
       traces => array[case when traceparent ~ '^[0-9a-f-]{55}$' then traceparent end])) then
    perform waybill.wake_relays();
    return true;
  end if;

  select * into known from waybill.job j where j.queue = submit.queue and j.id = job_id;
  if known.tenant is distinct from submit.tenant then
    raise unique_violation using message = format('the id %L is already used in queue %L', job_id, submit.queue);
  elsif (known.grp is not null and known.parent is null) <> (in_group is not null) then
    raise unique_violation using message = format(
      'job %L in queue %L already exists %s', job_id, submit.queue,
      case when in_group is null then 'in a group' else 'outside that group' end);
  elsif waybill.has_content(known, bytes,
       case when is_plain_text then waybill.as_jsonb(bytes) else submit.payload end)
     or is_plain_text and known.seq <= waybill.last_seq_stored_as_json()
       and waybill.has_content(known, convert_to(submit.payload::text, 'UTF8'), submit.payload) then
    return false;
  end if;
  raise unique_violation using message =
    format('job %L in queue %L already exists with other content', job_id, submit.queue);
end $_$;

CREATE FUNCTION waybill.summary(job_seq bigint) RETURNS TABLE(seq bigint, queue text, id text, state text, attempts integer, error text, created_at timestamp with time zone, due_at timestamp with time zone, finished_at timestamp with time zone, pruned_at timestamp with time zone)
    LANGUAGE sql STABLE
    AS $$
  select j.seq, j.queue, j.id, p.state, p.attempts, p.error, j.created_at,
         nullif(p.due_at, 'infinity'), p.finished_at, p.pruned_at
  from waybill.job j, waybill.progress p
  where j.seq = job_seq and p.seq = job_seq
  offset 0
$$;

CREATE FUNCTION waybill.take_turns(queue_name text) RETURNS bigint[]
    LANGUAGE plpgsql
    SET enable_bitmapscan TO 'off'
    AS $$
declare
  q waybill.queue;
  t waybill.queue_turn;
  most integer;
  size integer;
  outs integer[];
  places jsonb := '{}';
  running text[] := '{}';
  normal_waits boolean;
  class integer;
  room integer;
  chosen bigint[] := '{}';
  turns record;
begin
  t := waybill.lock_turns(queue_name);
  if t.queue is null then
    return chosen;
  end if;
  select * into q from waybill.queue where name = queue_name;
  perform waybill.promote(queue_name, q.ordered);
  most := waybill.may_lease(queue_name);
  t.recent := t.recent * exp(-least(greatest(extract(epoch from clock_timestamp() - t.recent_at), 0), 10) * 4);
  size := waybill.window_of(queue_name);
  if size = 0 or most = 0 then
    return chosen;
  end if;

  if q.ordered or q.tenant_cap is not null then
    -- A claim that is younger than the last heartbeat is not among those that it names.
    delete from waybill.lingering g
    where queue = queue_name and not exists (
      select from waybill.worker w
      where w.id = g.worker and w.alive_until > now()
        and (g.claim = any (w.claims) or w.seen_at < g.since + interval '10 seconds'));
    select coalesce(jsonb_object_agg(lane, jobs), '{}'), coalesce(array_agg(lane) filter (where in_order), '{}')
    into places, running
    from (select lane, count(*) as jobs, bool_or(not child) as in_order
          from (select lane, parent is not null as child from waybill.live
                where queue = queue_name and (case when dispatch_at is null then lane end) is not null
                union all
                select lane, child from waybill.lingering where queue = queue_name) each_job
          group by lane) each_lane;
  end if;
  select array[count(*) filter (where not high), count(*) filter (where high)] into outs
  from waybill.live where queue = queue_name and (case when dispatch_at is null then lane end) is not null;
  t.recent := t.recent + greatest(t.were_out - outs[1] - outs[2], 0);
  size := size + least(t.recent, 4000)::int;
  normal_waits := waybill.any_waits(queue_name, 0, t.normal_lane);

  -- Under a cap the first to choose takes the free place, so that cannot always be the high job.
  foreach class in array case when t.streak < 2 then '{1,0}' else '{0,1}' end::integer[] loop
    room := case class when 0 then greatest(size - outs[2], ceil(size / 3.0)::int) - outs[1]
                       else greatest(1, case when normal_waits or outs[1] > 0 then size * 2 / 3 else size end)
                              - outs[2] end;
    with offered as materialized (
      select *, waybill.turn_of(q.ordered, tenant, parent, first, false) = 2 as early
      from waybill.next_turns(queue_name, class, case class when 0 then t.normal_lane else t.high_lane end,
                              least(room, most - cardinality(chosen)), q.tenant_cap, places)
    ), taken as materialized (
      select * from offered where not early and not (q.ordered and first and parent is null and lane = any (running))
    )
    select coalesce((select array_agg(seq order by n) from taken), '{}') as seqs,
           (select lane from offered order by n desc limit 1) as last_lane,
           -- Stored by a submit that had not yet heard that the queue is ordered.
           array(select seq from offered where early) as early,
           (select jsonb_object_agg(lane, jobs + coalesce((places ->> lane)::int, 0))
            from (select lane, count(*) as jobs from taken where q.tenant_cap is not null group by lane) l) as places
    into turns;
    perform waybill.line_up(queue_name, turns.early);
    turns.seqs := waybill.within_budget(queue_name, turns.seqs);
    chosen := chosen || turns.seqs;
    places := places || coalesce(turns.places, '{}');
    outs[class + 1] := outs[class + 1] + cardinality(turns.seqs);
    if class = 0 then
      t.normal_lane := coalesce(turns.last_lane, t.normal_lane);
      t.streak := case when cardinality(turns.seqs) = 0 then t.streak else 0 end;
    else
      t.high_lane := coalesce(turns.last_lane, t.high_lane);
      t.streak := case when normal_waits then t.streak + cardinality(turns.seqs) else 0 end;
    end if;
  end loop;

  update waybill.queue_turn
  set normal_lane = t.normal_lane, high_lane = t.high_lane, streak = t.streak,
      were_out = outs[1] + outs[2], recent = t.recent, recent_at = clock_timestamp()
  where queue = queue_name and (cardinality(chosen) > 0
    or (normal_lane, high_lane, were_out) <> (t.normal_lane, t.high_lane, outs[1] + outs[2]));
  return chosen;
end $$;

CREATE FUNCTION waybill.takes_turns(queue_name text) RETURNS boolean
    LANGUAGE plpgsql STABLE
    AS $$
declare
  t record;
begin
  select normal_lane, high_lane into t from waybill.queue_turn where queue = queue_name;
  return waybill.any_waits(queue_name, 0, coalesce(t.normal_lane, ''))
      or waybill.any_waits(queue_name, 1, coalesce(t.high_lane, ''));
end $$;

CREATE FUNCTION waybill.tick(queue_name text, its_cron text, its_zone text, tick timestamp with time zone) RETURNS text
    LANGUAGE plpgsql
    AS $$
declare
  written constant text := to_char(tick at time zone 'UTC', 'YYYY-MM-DD"T"HH24:MI:SS"Z"');
  body constant bytea := convert_to(format('{"tick":"%s"}', written), 'UTF8');
  job_id text := 'tick-' || written;
  last bigint;
  stored bigint;
begin
  select last_job into last from waybill.schedule
  where queue = queue_name and cron = its_cron and zone = its_zone and ticked_at < tick and tick <= now()
  for update;
  if not found then
    return null;
  end if;

  perform from waybill.live where seq = last for key share;
  if found then
    update waybill.schedule set ticked_at = tick, skips = skips + 1, last_skip = tick where queue = queue_name;
    -- A job that is parked for weeks must keep a timeline that can be read.
    insert into waybill.event (job, kind, detail)
    select last, 'skipped', written || case count(*) when 19 then '; further ones are only counted' else '' end
    from waybill.event where job = last and kind = 'skipped'
    having count(*) < 20;
    return 'skipped';
  end if;

  -- Whoever has taken the id beforehand must not cost the tick its job.
  while stored is null loop
    select seq into stored from waybill.store(
      queue_name, 'pending', array[job_id], '{f}', array[body], array[sha256(body)], '{}', 'schedule',
      array[now()], '{-1}');
    job_id := 'tick-' || written || '-' || gen_random_uuid();
  end loop;
  update waybill.schedule set ticked_at = tick, last_job = stored where queue = queue_name;
  return 'stored';
end $$;

CREATE FUNCTION waybill.turn_of(ordered boolean, tenant text, parent bigint, first boolean, high boolean) RETURNS smallint
    LANGUAGE sql IMMUTABLE
    RETURN CASE WHEN (ordered AND (tenant IS NOT NULL) AND (parent IS NULL) AND (NOT first)) THEN 2 WHEN high THEN 1 ELSE 0 END;

CREATE FUNCTION waybill.unless_erased(queue_name text, job_id text, said text) RETURNS text
    LANGUAGE plpgsql
    AS $$
begin
  if said is null then
    return null;
  end if;
  return case when (select erased from waybill.job where queue = queue_name and id = job_id for share)
              then null else said end;
end $$;

CREATE FUNCTION waybill.unquote(seqs bigint[]) RETURNS void
    LANGUAGE plpgsql
    AS $$
declare
  marks text[];
  above bigint[];
begin
  select array_agg(format('its child ''%s'' in %s is ', id, queue)), array_agg(distinct parent)
  into marks, above
  from waybill.job where seq = any (seqs) and parent + 0 is not null;
  loop
    above := array(select seq from waybill.job where seq = any (above) and not erased);
    exit when cardinality(above) = 0;
    -- An attempt that has not got past its wait may be about to commit the quote. It is run again.
    update waybill.live l
    set state = 'pending', worker = null, claim = null, due_at = now(), dispatch_at = now(),
        attempts = attempts - 1
    where seq = any (above) and state = 'running'
      and (select kind = 'children' and not passed from waybill.parked where job = l.seq);
    update waybill.live set error = waybill.unquoted(error, marks)
    where seq = any (above) and error <> waybill.unquoted(error, marks);
    update waybill.finished set error = waybill.unquoted(error, marks)
    where seq = any (above) and error <> waybill.unquoted(error, marks);
    update waybill.event set detail = waybill.unquoted(detail, marks)
    where job = any (above) and detail <> waybill.unquoted(detail, marks);
    above := array(select distinct parent from waybill.job where seq = any (above));
  end loop;
end $$;

CREATE FUNCTION waybill.unquoted(error text, marks text[]) RETURNS text
    LANGUAGE sql IMMUTABLE
    RETURN COALESCE((SELECT (("left"(unquoted.error, (strpos(unquoted.error, mark.mark) - 1)) || mark.mark) || 'erased'::text) FROM unnest(unquoted.marks) mark(mark) WHERE (strpos(unquoted.error, mark.mark) > 0) ORDER BY (strpos(unquoted.error, mark.mark)) LIMIT 1), error);

CREATE FUNCTION waybill.utf16(source text) RETURNS bytea
    LANGUAGE sql IMMUTABLE STRICT
    RETURN (SELECT COALESCE(string_agg(CASE WHEN (codes.code < 65536) THEN substr(int4send(codes.code), 3) ELSE int4send(((('11011000000000001101110000000000'::"bit")::integer | (((codes.code - 65536) >> 10) << 16)) | (codes.code & 1023))) END, '\x'::bytea ORDER BY codes.n), '\x'::bytea) AS "coalesce" FROM (SELECT ascii(s.c) AS code, s.n FROM string_to_table(utf16.source, NULL::text) WITH ORDINALITY s(c, n)) codes);

CREATE FUNCTION waybill.wake_relays() RETURNS void
    LANGUAGE plpgsql
    AS $$
begin
  if current_setting('waybill.woken', true) is distinct from 'yes' then
    perform set_config('waybill.woken', 'yes', true);
    if pg_try_advisory_xact_lock(hashtext('waybill.wake'),
         (extract(epoch from clock_timestamp()) * 20 % 1e9)::integer) then
      perform pg_notify('waybill', 'due');
    end if;
  end if;
end $$;

CREATE FUNCTION waybill.window_of(queue_name text) RETURNS bigint
    LANGUAGE plpgsql STABLE
    AS $$
begin
  return (select coalesce(sum(own.prefetch), 0)
          from waybill.worker w, unnest(w.queues, w.prefetches) as own (queue, prefetch)
          where w.alive_until > now() and own.queue = queue_name);
end $$;

CREATE FUNCTION waybill.within_budget(queue_name text, seqs bigint[]) RETURNS bigint[]
    LANGUAGE plpgsql
    AS $$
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

CREATE TABLE waybill.budget (
    key text NOT NULL COLLATE pg_catalog."C",
    amount numeric NOT NULL,
    CONSTRAINT budget_amount_check CHECK ((amount >= (0)::numeric))
);

CREATE TABLE waybill.checkpoint (
    job bigint NOT NULL,
    worker bigint,
    number bigint,
    reused_by bigint,
    call_id uuid NOT NULL,
    attempt integer NOT NULL,
    reuses integer DEFAULT 0 NOT NULL,
    is_json boolean NOT NULL,
    step text NOT NULL,
    value bytea NOT NULL
);
ALTER TABLE ONLY waybill.checkpoint ALTER COLUMN value SET COMPRESSION lz4;

CREATE TABLE waybill.finished (
    seq bigint NOT NULL,
    due_at timestamp with time zone NOT NULL,
    finished_at timestamp with time zone NOT NULL,
    expires_at timestamp with time zone,
    first_leased_at timestamp with time zone,
    started_at timestamp with time zone,
    pruned_at timestamp with time zone,
    worker bigint,
    claim bigint,
    tag bigint,
    dispatches integer NOT NULL,
    attempts integer NOT NULL,
    failures integer NOT NULL,
    interruptions integer NOT NULL,
    queue text NOT NULL COLLATE pg_catalog."C",
    state text NOT NULL COLLATE pg_catalog."C",
    channel text,
    result text,
    error text,
    stage integer DEFAULT 0 NOT NULL,
    grp bigint,
    parent bigint,
    tenant text COLLATE pg_catalog."C",
    CONSTRAINT state_fits_its_columns CHECK (
CASE
    WHEN (state = 'done'::text) THEN ((result IS NOT NULL) OR (pruned_at IS NOT NULL))
    WHEN (state = ANY (ARRAY['dead'::text, 'cancelled'::text])) THEN ((claim IS NULL) AND (result IS NULL))
    ELSE false
END)
);
ALTER TABLE ONLY waybill.finished ALTER COLUMN result SET COMPRESSION lz4;

CREATE TABLE waybill.worker (
    id bigint NOT NULL,
    name text NOT NULL,
    started_at timestamp with time zone DEFAULT now() NOT NULL,
    seen_at timestamp with time zone NOT NULL,
    alive_until timestamp with time zone NOT NULL,
    steady_since timestamp with time zone NOT NULL,
    claims bigint[] NOT NULL,
    queues text[] NOT NULL,
    waiting integer[] NOT NULL,
    troubles text[] NOT NULL,
    version integer NOT NULL,
    steps text[] DEFAULT '{}'::text[] NOT NULL,
    prefetches bigint[] DEFAULT '{}'::bigint[] NOT NULL
);

CREATE VIEW waybill.calls AS
 SELECT c.queue,
    c.id,
    c.attempt,
    c.name,
    c.model,
    c.started_at,
    c.latency_millis,
    COALESCE(c.outcome,
        CASE
            WHEN (w.id IS NULL) THEN 'unknown'::text
            ELSE 'in flight'::text
        END) AS outcome,
    c.status,
    c.request_id,
    c.detail,
    c.input_tokens,
    c.output_tokens,
    c.cost,
        CASE
            WHEN c.kept THEN
            CASE
                WHEN (l.seq IS NULL) THEN (f.state = 'done'::text)
                ELSE NULL::boolean
            END
            WHEN (((f.worker = c.worker) AND (f.claim = c.claim)) OR ((f.worker = c.reused_worker) AND (f.claim = c.reused_claim))) THEN true
            WHEN (EXISTS ( SELECT
               FROM waybill.checkpoint k
              WHERE ((k.job = l.seq) AND (k.call_id = c.call_id) AND (k.number = c.number)))) THEN NULL::boolean
            WHEN (((l.worker IS DISTINCT FROM c.worker) OR (l.claim IS DISTINCT FROM c.claim)) OR (w.id IS NULL)) THEN false
            ELSE NULL::boolean
        END AS gave_result,
    c.call_id,
    c.reuses,
    c.grp AS group_seq,
    c.tenant
   FROM ((((waybill.call c
     LEFT JOIN waybill.job j ON (((j.queue = c.queue) AND (j.id = c.id))))
     LEFT JOIN waybill.live l ON ((l.seq = j.seq)))
     LEFT JOIN waybill.finished f ON ((f.seq = j.seq)))
     LEFT JOIN waybill.worker w ON (((w.id = c.worker) AND (w.alive_until > now()))));

CREATE TABLE waybill.event (
    job bigint NOT NULL,
    at timestamp with time zone DEFAULT now() NOT NULL,
    kind text NOT NULL,
    attempt integer,
    started_at timestamp with time zone,
    channel text,
    tag bigint,
    actor text,
    detail text
);

ALTER TABLE ONLY waybill.event REPLICA IDENTITY FULL;

CREATE TABLE waybill.finished_count (
    jobs bigint NOT NULL,
    queue text NOT NULL COLLATE pg_catalog."C",
    state text NOT NULL COLLATE pg_catalog."C",
    grp bigint,
    tenant text COLLATE pg_catalog."C"
);

ALTER TABLE ONLY waybill.finished_count REPLICA IDENTITY FULL;

CREATE TABLE waybill.group_count (
    grp bigint NOT NULL,
    jobs bigint NOT NULL,
    state text NOT NULL COLLATE pg_catalog."C"
);

CREATE TABLE waybill.job_group (
    id bigint NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    busy_since timestamp with time zone DEFAULT now() NOT NULL,
    busy_from bigint DEFAULT 0 NOT NULL,
    ended_seq bigint,
    armed boolean DEFAULT false NOT NULL,
    queue text NOT NULL COLLATE pg_catalog."C",
    name text NOT NULL COLLATE pg_catalog."C",
    then_queue text COLLATE pg_catalog."C",
    tenant text COLLATE pg_catalog."C"
);

ALTER TABLE waybill.job_group ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME waybill.job_group_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);

CREATE SEQUENCE waybill.job_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;

CREATE VIEW waybill.progress AS
 SELECT live.seq,
    live.queue,
    live.state,
    live.due_at,
    live.expires_at,
    live.first_leased_at,
    live.started_at,
    NULL::timestamp with time zone AS finished_at,
    NULL::timestamp with time zone AS pruned_at,
    live.worker,
    live.claim,
    live.channel,
    live.tag,
    live.dispatches,
    live.dispatch,
    live.attempts,
    live.failures,
    live.interruptions,
    NULL::text AS result,
    live.error,
    ((live.state = 'pending'::text) AND (live.lane IS NOT NULL) AND (live.dispatch_at IS NOT NULL)) AS awaits_turn
   FROM waybill.live
UNION ALL
 SELECT finished.seq,
    finished.queue,
    finished.state,
    finished.due_at,
    finished.expires_at,
    finished.first_leased_at,
    finished.started_at,
    finished.finished_at,
    finished.pruned_at,
    finished.worker,
    finished.claim,
    finished.channel,
    finished.tag,
    finished.dispatches,
    NULL::integer AS dispatch,
    finished.attempts,
    finished.failures,
    finished.interruptions,
    finished.result,
    finished.error,
    false AS awaits_turn
   FROM waybill.finished;

CREATE VIEW waybill.jobs AS
 SELECT p.queue,
    j.id,
    p.state,
    p.attempts,
    p.failures,
    p.interruptions,
    waybill.as_jsonb(p.result) AS result,
    p.result AS result_text,
    p.error,
    waybill.as_jsonb(j.payload) AS payload,
    j.payload AS payload_bytes,
    p.seq,
    j.created_at,
    NULLIF(p.due_at, 'infinity'::timestamp with time zone) AS due_at,
    p.expires_at,
    p.started_at,
    p.finished_at,
    p.pruned_at,
        CASE
            WHEN ((j.grp IS NOT NULL) AND (j.parent IS NULL)) THEN split_part(j.id, '/'::text, 1)
            ELSE NULL::text
        END AS group_name,
    j.parent AS parent_seq,
    j.place AS child_index,
        CASE
            WHEN (p.state = 'parked'::text) THEN ( SELECT parked.step
               FROM waybill.parked
              WHERE (parked.job = p.seq))
            ELSE NULL::text
        END AS parked_at_step,
    j.tenant,
        CASE
            WHEN j.high THEN 'high'::text
            ELSE 'normal'::text
        END AS priority
   FROM (waybill.progress p
     LEFT JOIN waybill.job j ON (((j.seq = p.seq) AND (j.queue = p.queue))));

CREATE TABLE waybill.lease (
    leased_at timestamp with time zone NOT NULL,
    until timestamp with time zone,
    queue text NOT NULL COLLATE pg_catalog."C"
);

ALTER TABLE ONLY waybill.lease REPLICA IDENTITY FULL;

CREATE TABLE waybill.lingering (
    worker bigint NOT NULL,
    claim bigint NOT NULL,
    since timestamp with time zone DEFAULT now() NOT NULL,
    child boolean NOT NULL,
    queue text NOT NULL COLLATE pg_catalog."C",
    lane text NOT NULL COLLATE pg_catalog."C"
);

CREATE TABLE waybill.migration (
    installed_rank integer NOT NULL,
    version character varying(50),
    description character varying(200) NOT NULL,
    type character varying(20) NOT NULL,
    script character varying(1000) NOT NULL,
    checksum integer,
    installed_by character varying(100) NOT NULL,
    installed_on timestamp without time zone DEFAULT now() NOT NULL,
    execution_time integer NOT NULL,
    success boolean NOT NULL
);

CREATE TABLE waybill.model (
    name text NOT NULL COLLATE pg_catalog."C",
    queues text[] DEFAULT '{}'::text[] NOT NULL,
    next_request_at timestamp with time zone DEFAULT now() NOT NULL,
    next_token_at timestamp with time zone DEFAULT now() NOT NULL,
    day date,
    spent numeric DEFAULT 0 NOT NULL,
    daily_budget numeric,
    input_tokens bigint DEFAULT 0 NOT NULL,
    output_tokens bigint DEFAULT 0 NOT NULL,
    cost numeric DEFAULT 0 NOT NULL
);

CREATE TABLE waybill.next_up (
    queue text NOT NULL COLLATE pg_catalog."C",
    tenant text NOT NULL COLLATE pg_catalog."C"
);

ALTER TABLE ONLY waybill.next_up REPLICA IDENTITY FULL;

CREATE TABLE waybill.queue (
    name text NOT NULL COLLATE pg_catalog."C",
    format text NOT NULL,
    declared boolean NOT NULL,
    ttl_millis bigint,
    paused_at timestamp with time zone,
    pause_reason text,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    batch integer DEFAULT 1000 NOT NULL,
    misses integer DEFAULT 0 NOT NULL,
    dispatch_at timestamp with time zone DEFAULT '-infinity'::timestamp with time zone NOT NULL,
    tenant_cap integer,
    ordered boolean DEFAULT false NOT NULL,
    CONSTRAINT queue_format_check CHECK ((format = ANY (ARRAY['json'::text, 'text'::text, 'bytes'::text])))
);

CREATE TABLE waybill.queue_rate (
    queue text NOT NULL COLLATE pg_catalog."C",
    next_at timestamp with time zone NOT NULL
);

CREATE TABLE waybill.queue_spend (
    name text NOT NULL COLLATE pg_catalog."C",
    queue text NOT NULL COLLATE pg_catalog."C",
    day date NOT NULL,
    spent numeric NOT NULL,
    input_tokens bigint NOT NULL,
    output_tokens bigint NOT NULL,
    cost numeric NOT NULL
)
WITH (fillfactor='50');

CREATE TABLE waybill.receipt (
    job bigint NOT NULL,
    at timestamp with time zone DEFAULT now() NOT NULL,
    tag bigint,
    dispatch integer,
    redelivered boolean,
    direction text NOT NULL,
    channel text,
    required text NOT NULL,
    observed text NOT NULL,
    detail text,
    CONSTRAINT receipt_direction_check CHECK ((direction = ANY (ARRAY['publish'::text, 'delivery'::text, 'letter'::text]))),
    CONSTRAINT receipt_observed_check CHECK ((observed = ANY (ARRAY['confirmed'::text, 'returned'::text, 'nacked'::text, 'unknown'::text, 'ack sent'::text, 'nack sent'::text, 'not sent'::text]))),
    CONSTRAINT receipt_required_check CHECK ((required = ANY (ARRAY['confirm'::text, 'ack'::text, 'nack'::text])))
);

ALTER TABLE ONLY waybill.receipt REPLICA IDENTITY FULL;

CREATE TABLE waybill.receipt_batch (
    key timestamp with time zone NOT NULL,
    at timestamp with time zone NOT NULL,
    direction text NOT NULL,
    channel text NOT NULL,
    jobs bigint[] NOT NULL,
    tags bigint[] NOT NULL,
    CONSTRAINT receipt_batch_direction_check CHECK ((direction = ANY (ARRAY['publish'::text, 'delivery'::text])))
);
ALTER TABLE ONLY waybill.receipt_batch ALTER COLUMN jobs SET STORAGE EXTERNAL;
ALTER TABLE ONLY waybill.receipt_batch ALTER COLUMN tags SET STORAGE EXTERNAL;

ALTER TABLE ONLY waybill.receipt_batch REPLICA IDENTITY FULL;

CREATE TABLE waybill.schedule (
    cron text NOT NULL,
    zone text NOT NULL,
    ticked_at timestamp with time zone DEFAULT now() NOT NULL,
    last_job bigint,
    skips bigint DEFAULT 0 NOT NULL,
    last_skip timestamp with time zone,
    queue text NOT NULL COLLATE pg_catalog."C"
);

CREATE TABLE waybill.spend (
    key text NOT NULL COLLATE pg_catalog."C",
    day date NOT NULL,
    spent numeric NOT NULL,
    cost numeric
)
WITH (fillfactor='50');

CREATE TABLE waybill.tenant_count (
    jobs bigint NOT NULL,
    tenant text NOT NULL COLLATE pg_catalog."C",
    queue text NOT NULL COLLATE pg_catalog."C",
    state text NOT NULL COLLATE pg_catalog."C"
)
WITH (fillfactor='60');

CREATE TABLE waybill.throughput (
    queue text NOT NULL COLLATE pg_catalog."C",
    minute timestamp with time zone NOT NULL,
    done bigint NOT NULL,
    failed bigint NOT NULL
);

CREATE TABLE waybill.token (
    hash bytea NOT NULL,
    name text NOT NULL COLLATE pg_catalog."C",
    kind text NOT NULL,
    queues text[] NOT NULL,
    rights text[] NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    created_by text NOT NULL,
    expires_at timestamp with time zone,
    revoked_at timestamp with time zone,
    tenant text COLLATE pg_catalog."C",
    CONSTRAINT only_api_tokens_last CHECK (((kind = 'api'::text) = (expires_at IS NULL))),
    CONSTRAINT token_kind_check CHECK ((kind = ANY (ARRAY['api'::text, 'link'::text, 'session'::text]))),
    CONSTRAINT token_queues_check CHECK ((cardinality(queues) > 0)),
    CONSTRAINT token_rights_check CHECK (((cardinality(rights) > 0) AND (rights <@ ARRAY['submit'::text, 'read'::text, 'operate'::text, 'signal'::text])))
);

CREATE TABLE waybill.unsettled (
    job bigint,
    grp bigint
);

ALTER TABLE ONLY waybill.unsettled REPLICA IDENTITY FULL;

CREATE TABLE waybill.upgrade (
    version integer NOT NULL,
    wanted_until timestamp with time zone NOT NULL
);

INSERT INTO waybill.budget VALUES
	('$tenant acme', 0.0004),
	('$tenant bolt', 5),
	('$group released-budgets march', 0.0004);

INSERT INTO waybill.call VALUES
	(-8034398856079867572, 28, 15, '2027-01-02 16:19:56.06259+00', 25, 100, 20, 6, 1, 200, false, 'released-hook', 'hook-ran', 'default', 'small', 'ok', NULL, NULL, 0.000210, 0.000400, 'ef1a3068-ae08-829e-86f3-4830270c0354', false, 3, -8034398856079867572, 31, false, NULL, NULL),
	(4544580544650995423, 3, 3, '2027-01-02 16:19:46.27496+00', 261, 100, 20, 36, 1, 200, false, 'ask.say-word-92202c6a15352021.025b94046fa9', 'say-word-92202c6a15352021/ef5fbcd2-c8f0-e102-2c24-4c98017b951c', 'ask-025b94046fa9', 'small', 'ok', NULL, NULL, 0.002570, 0.000400, '0bec6e33-b133-85f4-83b7-75a8fdbfdbd4', false, 0, NULL, NULL, false, 1, NULL),
	(4544580544650995423, 2, 2, '2027-01-02 16:19:46.27496+00', 261, 100, 20, 38, 1, 200, false, 'ask.say-word-92202c6a15352021.025b94046fa9', 'say-word-92202c6a15352021/1fe94f8c-9629-1d31-2765-40dc919fd687', 'ask-025b94046fa9', 'small', 'ok', NULL, NULL, 0.002570, 0.000400, '804f3e26-a60e-8458-af57-a2094c713c6e', false, 0, NULL, NULL, false, 1, NULL),
	(4544580544650995423, 1, 1, '2027-01-02 16:19:46.27496+00', 261, 100, 20, 37, 1, 200, false, 'ask.say-word-92202c6a15352021.025b94046fa9', 'say-word-92202c6a15352021/891a7386-0ad3-2705-4b82-b9bd2851fdab', 'ask-025b94046fa9', 'small', 'ok', NULL, NULL, 0.002570, 0.000400, '9f0e9646-8124-8483-b378-368d5cdc8448', false, 0, NULL, NULL, false, 1, NULL),
	(-1984135672915365857, 3, 2, '2027-01-02 16:19:48.887532+00', 270, 100, 20, 55, 1, 200, false, 'ask.say-word-aa28b27778381ea1.025b94046fa9', 'say-word-aa28b27778381ea1/1fe94f8c-9629-1d31-2765-40dc919fd687', 'ask-025b94046fa9', 'small', 'ok', NULL, NULL, 0.002588, 0.000400, 'bfa55fea-5779-82e4-a391-bdc56d9b8e0a', false, 0, NULL, NULL, false, 2, NULL),
	(-1984135672915365857, 2, 3, '2027-01-02 16:19:48.887532+00', 269, 100, 20, 52, 1, 200, false, 'ask.say-word-aa28b27778381ea1.025b94046fa9', 'say-word-aa28b27778381ea1/ef5fbcd2-c8f0-e102-2c24-4c98017b951c', 'ask-025b94046fa9', 'small', 'ok', NULL, NULL, 0.002586, 0.000400, '8a2d64f5-e762-8c68-a81f-9c68dace11a7', false, 0, NULL, NULL, false, 2, NULL),
	(-1984135672915365857, 1, 1, '2027-01-02 16:19:48.887532+00', 269, 100, 20, 56, 1, 200, false, 'ask.say-word-aa28b27778381ea1.025b94046fa9', 'say-word-aa28b27778381ea1/891a7386-0ad3-2705-4b82-b9bd2851fdab', 'ask-025b94046fa9', 'small', 'ok', NULL, NULL, 0.002586, 0.000400, '76b5f641-3b95-8a6d-a821-9a7bbf46cc88', false, 0, NULL, NULL, false, 2, NULL),
	(-8034398856079867572, 4, 7, '2027-01-02 16:19:52.836075+00', 264, 100, 20, 57, 1, 200, false, 'released-parked', 'refused-after-signal', 'default', 'small', 'ok', NULL, NULL, 0.002576, 0.000400, '381af041-5fdb-8cfd-b265-16c21ab43c08', false, 0, NULL, NULL, true, NULL, NULL),
	(-8034398856079867572, 5, 5, '2027-01-02 16:19:52.836075+00', 260, 100, 20, 58, 1, 200, false, 'released-parked', 'sleep', 'default', 'small', 'ok', NULL, NULL, 0.002568, 0.000400, '820694af-2254-8543-954c-329dc33c16a5', false, 0, NULL, NULL, true, NULL, NULL),
	(-8034398856079867572, 1, 3, '2027-01-02 16:19:52.778257+00', 262, 100, 20, 115, 1, 200, false, 'released-parked', 'signal-in-time', 'default', 'small', 'ok', NULL, NULL, 0.002572, 0.000400, 'ed9ca5ab-0f33-8aa4-8a21-e806e0b0cca4', false, 0, NULL, NULL, true, NULL, NULL),
	(-8034398856079867572, 2, 2, '2027-01-02 16:19:52.836075+00', 262, 100, 20, 45, 1, 200, false, 'released-parked', 'signal-sent', 'default', 'small', 'ok', NULL, NULL, 0.002572, 0.000400, '1ddaf51c-88be-8736-904e-b09cf5373739', false, 0, NULL, NULL, true, NULL, NULL),
	(-8034398856079867572, 7, 4, '2027-01-02 16:19:52.778257+00', 263, 100, 20, 102, 1, 200, false, 'released-parked', 'signal-too-late', 'default', 'small', 'ok', NULL, NULL, 0.002574, 0.000400, 'd680cc7b-b0d1-8256-9056-77b6458d8beb', false, 0, NULL, NULL, true, NULL, NULL),
	(-8034398856079867572, 6, 1, '2027-01-02 16:19:52.778257+00', 260, 100, 20, 101, 1, 200, false, 'released-parked', 'signal', 'default', 'small', 'ok', NULL, NULL, 0.002568, 0.000400, '8e04226e-3999-8f42-a461-c7fcb8902db5', false, 0, NULL, NULL, true, NULL, NULL),
	(-8034398856079867572, 3, 6, '2027-01-02 16:19:52.836075+00', 260, 100, 20, 32, 1, 200, false, 'released-parked', 'map', 'default', 'small', 'ok', NULL, NULL, 0.002568, 0.000400, '000a28b3-2bbd-8153-ba7e-4c9317032a55', false, 0, NULL, NULL, true, NULL, NULL),
	(-8034398856079867572, 8, 8, '2027-01-02 16:19:53.160128+00', 24, 100, 20, 13, 1, 200, false, 'released-children', '0c11a5ff-7d02-438c-8eb5-b7a52b842228-0', 'default', 'small', 'ok', NULL, NULL, 0.000208, 0.000400, 'fb44bbd6-e043-85ae-af41-a2526c1d3246', false, 0, NULL, NULL, false, NULL, NULL),
	(-8034398856079867572, 9, 10, '2027-01-02 16:19:53.179573+00', 24, 100, 20, 12, 1, 200, false, 'released-children', '0c11a5ff-7d02-438c-8eb5-b7a52b842228-2', 'default', 'small', 'ok', NULL, NULL, 0.000208, 0.000400, '78ec4781-a650-864f-9525-9702e8f50302', false, 0, NULL, NULL, false, NULL, NULL),
	(-8034398856079867572, 10, 11, '2027-01-02 16:19:53.358963+00', 25, 100, 20, 4, 1, 200, false, 'released-text', 'text-ran', 'default', 'small', 'ok', NULL, NULL, 0.000210, 0.000400, '02476d21-7eae-8e86-8e6d-ce1146fe479c', false, 0, NULL, NULL, false, NULL, NULL),
	(-8034398856079867572, 11, 11, '2027-01-02 16:19:53.383625+00', 0, 0, 0, 44, 1, 200, false, 'released-text', 'text-ran', 'http://127.0.0.1:19091', '', 'ok', NULL, NULL, NULL, NULL, 'e3907b49-545d-8852-b32e-84cd103a249a', false, 0, NULL, NULL, false, NULL, NULL),
	(-8034398856079867572, 12, 11, '2027-01-02 16:19:53.441051+00', 0, 0, 0, 45, 1, 200, false, 'released-text', 'text-ran', 'http://127.0.0.1:19091', '', 'ok', NULL, NULL, NULL, NULL, 'eafb8703-3948-8fd8-b490-6f081cf3374e', false, 0, NULL, NULL, false, NULL, NULL),
	(-8034398856079867572, 13, 11, '2027-01-02 16:19:53.519137+00', 268, 0, 0, 44, 1, 401, false, 'released-text', 'text-ran', 'refusing', '', 'key', NULL, 'HTTP 401: Incorrect API key', NULL, NULL, '33a03b16-f6ac-8f16-ae8f-f0af06bd89f0', false, 0, NULL, NULL, false, NULL, NULL),
	(-8034398856079867572, 14, 0, '2027-01-02 16:19:53.709246+00', 258, 0, 0, 6, 0, 401, true, 'released-text', NULL, 'refusing', '', 'key', NULL, 'HTTP 401: Incorrect API key', NULL, NULL, '8f959b93-e9dc-4c84-92fc-273e7d29fa08', false, 0, NULL, NULL, false, NULL, NULL),
	(-8034398856079867572, 15, 12, '2027-01-02 16:19:53.898596+00', 25, 100, 20, 5, 1, 200, false, 'released-object', 'object-ran', 'default', 'small', 'ok', NULL, NULL, 0.000210, 0.000400, 'af82454e-b40c-89dc-9c67-2580f289f844', false, 0, NULL, NULL, false, NULL, NULL),
	(-8034398856079867572, 16, 12, '2027-01-02 16:19:53.918243+00', 0, 0, 0, 44, 1, 200, false, 'released-object', 'object-ran', 'http://127.0.0.1:19091', '', 'ok', NULL, NULL, NULL, NULL, 'b679acfd-f96c-81ab-9dd4-0a0f0ff489f6', false, 0, NULL, NULL, false, NULL, NULL),
	(-8034398856079867572, 17, 12, '2027-01-02 16:19:53.97479+00', 0, 0, 0, 41, 1, 200, false, 'released-object', 'object-ran', 'http://127.0.0.1:19091', '', 'ok', NULL, NULL, NULL, NULL, 'fd77c22e-f77e-87ef-b71d-f5788bdc6689', false, 0, NULL, NULL, false, NULL, NULL),
	(-8034398856079867572, 19, 0, '2027-01-02 16:19:54.823892+00', 258, 0, 0, 3, 0, 401, true, 'released-text', NULL, 'refusing', '', 'key', NULL, 'HTTP 401: Incorrect API key', NULL, NULL, '0439ef38-f515-4a2f-9721-9fc6539aedd6', false, 0, NULL, NULL, false, NULL, NULL),
	(-8034398856079867572, 20, 13, '2027-01-02 16:19:55.445261+00', 37, 100, 20, 15, 1, 200, false, 'released-parked', 'refused-after-signal', 'default', 'small', 'ok', NULL, NULL, 0.000234, 0.000400, 'c41d23a9-f16c-899f-9ae1-25ed8ef5b2bb', false, 0, NULL, NULL, false, NULL, NULL),
	(-8034398856079867572, 21, 13, '2027-01-02 16:19:55.509746+00', 275, 0, 0, 5, 1, 401, false, 'released-parked', 'refused-after-signal', 'refusing', 'alone', 'key', NULL, 'HTTP 401: Incorrect API key', NULL, NULL, 'ffe8a7c1-6c6c-8aca-a387-dc93d0124062', false, 0, NULL, NULL, false, NULL, NULL),
	(-8034398856079867572, 22, 0, '2027-01-02 16:19:55.671805+00', 259, 0, 0, 5, 0, 401, true, 'released-parked', NULL, 'refusing', 'alone', 'key', NULL, 'HTTP 401: Incorrect API key', NULL, NULL, '26ff56f5-8e60-4252-985a-c684b505321e', false, 0, NULL, NULL, false, NULL, NULL),
	(-8034398856079867572, 23, 14, '2027-01-02 16:19:55.785181+00', 26, 100, 20, 2, 1, 200, false, 'released-service', 'service-ran', 'default', 'small', 'ok', NULL, NULL, 0.000212, 0.000400, '84e5e254-7912-85d3-bec4-3216f6c725f5', false, 0, NULL, NULL, false, NULL, NULL),
	(-8034398856079867572, 24, 14, '2027-01-02 16:19:55.796392+00', 0, 0, 0, 47, 1, 200, false, 'released-service', 'service-ran', 'http://127.0.0.1:19091', '', 'ok', NULL, NULL, NULL, NULL, 'fa5f2b40-6a01-8b00-835d-479fa037fdd5', false, 0, NULL, NULL, false, NULL, NULL),
	(-8034398856079867572, 25, 14, '2027-01-02 16:19:55.850117+00', 0, 0, 0, 43, 1, 200, false, 'released-service', 'service-ran', 'http://127.0.0.1:19091', '', 'ok', NULL, NULL, NULL, NULL, '590fb5c1-343d-8571-b0f4-0f70f731e09b', false, 0, NULL, NULL, false, NULL, NULL),
	(-8034398856079867572, 26, 14, '2027-01-02 16:19:55.907294+00', 0, 0, 0, 3, 1, 502, false, 'released-service', 'service-ran', 'http://127.0.0.1:19092', '', 'failed', NULL, 'HTTP 502: Bad gateway', NULL, NULL, '519ba6a7-8787-8ce8-bc3c-fe4e1ede5d40', false, 0, NULL, NULL, false, NULL, NULL),
	(-8034398856079867572, 30, 16, '2027-01-02 16:19:56.081956+00', 26, 100, 20, 45, 1, 200, false, 'released-capped', 'capped-done', 'default', 'small', 'ok', NULL, NULL, 0.000212, 0.000400, '2a55218b-dd37-864b-b8a4-d3906edde64e', false, 0, NULL, NULL, false, NULL, NULL),
	(-8034398856079867572, 32, 0, '2027-01-02 16:19:56.14667+00', 258, 0, 0, 2, 0, 401, true, 'released-text', NULL, 'refusing', '', 'key', NULL, 'HTTP 401: Incorrect API key', NULL, NULL, '5ba242b8-c905-499d-a44d-62c529b00e71', false, 0, NULL, NULL, false, NULL, NULL),
	(-8034398856079867572, 31, 16, '2027-01-02 16:19:56.145016+00', 263, 100, 20, 43, 1, 200, false, 'released-capped', 'capped-done', 'capped', '', 'ok', NULL, NULL, 0.002574, 0.000400, '3edd625c-dfb3-85b5-885b-800fca7cfc86', false, 0, NULL, NULL, false, NULL, NULL),
	(-8034398856079867572, 33, 17, '2027-01-02 16:19:56.353946+00', 25, 100, 20, 4, 1, 200, false, 'released-capped', 'capped-ran', 'default', 'small', 'ok', NULL, NULL, 0.000210, 0.000400, 'a77648cc-5b61-824d-ae8b-c9c7f054a3ef', false, 0, NULL, NULL, false, NULL, NULL),
	(-8034398856079867572, 35, 18, '2027-01-02 16:19:56.645357+00', 25, 100, 20, 6, 1, 200, false, 'released-unset', 'unset-ran', 'default', 'small', 'ok', NULL, NULL, 0.000210, 0.000400, 'c5960af8-acef-8f26-a2a0-7a394d5c53c1', false, 0, NULL, NULL, false, NULL, NULL),
	(-8034398856079867572, 59, 27, '2027-01-02 16:20:02.083606+00', 26, 100, 20, 4, 1, 200, false, 'released-named', 'unpriced-alone', 'default', 'small', 'ok', NULL, NULL, 0.000212, 0.000400, '5a013c67-abbb-8970-9421-ae813a5087e5', false, 0, NULL, NULL, false, NULL, 'bolt'),
	(-8034398856079867572, 37, 0, '2027-01-02 16:19:56.701054+00', 259, 0, 0, 50, 0, 401, true, 'released-parked', NULL, 'refusing', 'alone', 'key', NULL, 'HTTP 401: Incorrect API key', NULL, NULL, 'a9eee843-192c-43b1-961f-32add5ca71a7', false, 0, NULL, NULL, false, NULL, NULL),
	(-8034398856079867572, 38, 20, '2027-01-02 16:19:56.753735+00', 26, 100, 20, 50, 1, 200, false, 'released-named', 'capped-alone', 'default', 'small', 'ok', NULL, NULL, 0.000212, 0.000400, '8e4c1b73-42bd-895c-8a17-0cb99e7be0a1', false, 0, NULL, NULL, false, NULL, NULL),
	(-8034398856079867572, 61, 28, '2027-01-02 16:20:02.463689+00', 26, 100, 20, 4, 1, 200, false, 'released-last', 'service-500', 'default', 'small', 'ok', NULL, NULL, 0.000212, 0.000400, '3752f1a1-7970-85de-bcc0-60e9fcddb509', false, 0, NULL, NULL, false, NULL, NULL),
	(-8034398856079867572, 41, 22, '2027-01-02 16:19:56.903087+00', 26, 100, 20, 5, 1, 200, false, 'released-named', 'limited-alone', 'default', 'small', 'ok', NULL, NULL, 0.000212, 0.000400, 'a51dfa88-939c-81c5-b55f-15649a254893', false, 0, NULL, NULL, false, NULL, NULL),
	(-8034398856079867572, 42, 22, '2027-01-02 16:19:56.993092+00', 265, 0, 0, 20, 1, 429, false, 'released-named', 'limited-alone', 'limited', 'alone', 'rate limit', NULL, 'HTTP 429: Slow down', NULL, NULL, 'b8135ccd-5463-89c9-9a44-34d2d6191229', false, 0, NULL, NULL, false, NULL, NULL),
	(-8034398856079867572, 62, 28, '2027-01-02 16:20:02.481814+00', 0, 0, 0, 44, 1, 200, false, 'released-last', 'service-500', 'http://127.0.0.1:19091', '', 'ok', NULL, NULL, NULL, NULL, '3ccd6455-3e65-8f91-8f11-e283cfe745f3', false, 0, NULL, NULL, false, NULL, NULL),
	(-8034398856079867572, 46, 0, '2027-01-02 16:19:57.877539+00', 259, 0, 0, 7, 0, 401, true, 'released-parked', NULL, 'refusing', 'alone', 'key', NULL, 'HTTP 401: Incorrect API key', NULL, NULL, 'd642a7be-ffeb-43f0-92a5-f4b6614f9c30', false, 0, NULL, NULL, false, NULL, NULL),
	(-8034398856079867572, 47, 0, '2027-01-02 16:19:58.728225+00', 258, 0, 0, 6, 0, 401, true, 'released-text', NULL, 'refusing', '', 'key', NULL, 'HTTP 401: Incorrect API key', NULL, NULL, '778cb974-d593-4565-9af4-6204561561d2', false, 0, NULL, NULL, false, NULL, NULL),
	(-8034398856079867572, 69, 30, '2027-01-02 16:20:03.028819+00', 25, 100, 20, 2, 1, 200, false, 'released-last', 'model-429', 'default', 'small', 'ok', NULL, NULL, 0.000210, 0.000400, '12312b8d-09c0-8bb5-be91-2b553c2f0b2c', false, 0, NULL, NULL, false, NULL, NULL),
	(-8034398856079867572, 48, 24, '2027-01-02 16:19:59.200302+00', 25, 100, 20, 6, 1, 200, false, 'released-budgets', 'tenant-ran', 'default', 'small', 'ok', NULL, NULL, 0.000210, 0.000400, 'cf2fafbb-cd64-855b-982e-91808f8aa63b', false, 0, NULL, NULL, false, NULL, 'acme'),
	(-8034398856079867572, 49, 24, '2027-01-02 16:19:59.217443+00', 0, 0, 0, 45, 1, 200, false, 'released-budgets', 'tenant-ran', 'http://127.0.0.1:19091', '', 'ok', NULL, NULL, NULL, NULL, 'd45844a6-31c2-8dd3-a0ef-b208a33d4086', false, 0, NULL, NULL, false, NULL, 'acme'),
	(-8034398856079867572, 70, 30, '2027-01-02 16:20:03.037217+00', 0, 0, 0, 43, 1, 200, false, 'released-last', 'model-429', 'http://127.0.0.1:19091', '', 'ok', NULL, NULL, NULL, NULL, '0b25164e-0b7a-801e-b956-f111113108ba', false, 0, NULL, NULL, false, NULL, NULL),
	(-8034398856079867572, 50, 24, '2027-01-02 16:19:59.271389+00', 0, 0, 0, 54, 1, 200, false, 'released-budgets', 'tenant-ran', 'http://127.0.0.1:19091', '', 'ok', NULL, NULL, NULL, NULL, '1e6a13ac-9c15-85f5-85aa-84e29959b43f', false, 0, NULL, NULL, false, NULL, 'acme'),
	(-8034398856079867572, 52, 25, '2027-01-02 16:19:59.593105+00', 0, 0, 0, 5, 1, 502, true, 'released-hook', 'hook-ran', 'http://127.0.0.1:19092', '', 'failed', NULL, 'HTTP 502: Bad gateway', NULL, NULL, '9dc027fe-971d-80e6-81ec-4acc336173da', false, 0, NULL, NULL, false, NULL, NULL),
	(-8034398856079867572, 71, 30, '2027-01-02 16:20:03.085914+00', 0, 0, 0, 42, 1, 200, false, 'released-last', 'model-429', 'http://127.0.0.1:19091', '', 'ok', NULL, NULL, NULL, NULL, '2cbab9ce-880a-81ba-b09b-f39475c06e39', false, 0, NULL, NULL, false, NULL, NULL),
	(-8034398856079867572, 72, 30, '2027-01-02 16:20:03.13575+00', 34, 0, 0, 44, 1, 429, false, 'released-last', 'model-429', 'default', 'small', 'rate limit', NULL, 'HTTP 429: Slow down', 0.000228, 0.000000, 'ca6f6931-05d6-80d9-8190-774cb349f84b', false, 0, NULL, NULL, false, NULL, NULL),
	(-8034398856079867572, 73, 0, '2027-01-02 16:20:03.321236+00', 23, 100, 20, 3, 0, 200, true, 'released-last', NULL, 'default', 'small', 'ok', NULL, NULL, 0.000206, 0.000400, 'f50221e4-201d-4c20-8810-4f4cb1d9d6b1', false, 0, NULL, NULL, false, NULL, NULL),
	(-8034398856079867572, 75, 0, '2027-01-02 16:20:03.514589+00', 23, 100, 20, 3, 0, 200, true, 'released-last', NULL, 'default', 'small', 'ok', NULL, NULL, 0.000206, 0.000400, '6d3c6446-83c7-4524-8763-4b9802a706e8', false, 0, NULL, NULL, false, NULL, NULL),
	(-8034398856079867572, 74, 30, '2027-01-02 16:20:03.335064+00', 34, 0, 0, 46, 1, 429, false, 'released-last', 'model-429', 'default', 'small', 'rate limit', NULL, 'HTTP 429: Slow down', 0.000228, 0.000000, 'ca6f6931-05d6-80d9-8190-774cb349f84b', true, 0, NULL, NULL, false, NULL, NULL),
	(-8034398856079867572, 76, 31, '2027-01-02 16:20:03.524368+00', 0, 0, 0, 2, 1, 502, true, 'released-hook', 'hook-ran', 'http://127.0.0.1:19092', '', 'failed', NULL, 'HTTP 502: Bad gateway', NULL, NULL, '9dc027fe-971d-80e6-81ec-4acc336173da', false, 0, NULL, NULL, false, NULL, NULL),
	(-8034398856079867572, 84, 33, '2027-01-02 16:20:03.817676+00', 0, 0, 0, 4, 1, 200, false, 'released-last', 'service-unanswered', 'http://127.0.0.1:19091', '', 'ok', NULL, NULL, NULL, NULL, 'f3b45d93-c081-89df-a985-f54a1748894e', false, 0, NULL, NULL, false, NULL, NULL),
	(-8034398856079867572, 85, 33, '2027-01-02 16:20:03.830535+00', 0, NULL, NULL, NULL, 1, NULL, false, 'released-last', 'service-unanswered', 'http://127.0.0.1:19091', '', NULL, NULL, NULL, NULL, NULL, '058af459-4c7a-8033-bddd-6f5052f164e6', false, 0, NULL, NULL, false, NULL, NULL),
	(-8034398856079867572, 82, 32, '2027-01-02 16:20:03.800234+00', 0, 0, 0, 46, 1, 200, false, 'released-last', 'model-unanswered', 'http://127.0.0.1:19091', '', 'ok', NULL, NULL, NULL, NULL, '2a675047-4746-89b9-adc3-ca021aa3f0cc', false, 0, NULL, NULL, false, NULL, NULL),
	(-8034398856079867572, 83, 34, '2027-01-02 16:20:03.813228+00', 27, 100, 20, 47, 1, 200, false, 'released-last', 'step-unanswered', 'default', 'small', 'ok', NULL, NULL, 0.000214, 0.000400, '64d52191-ac06-8cc3-86f0-2fd0cb559979', false, 0, NULL, NULL, false, NULL, NULL),
	(-8034398856079867572, 88, 32, '2027-01-02 16:20:03.872013+00', 35, NULL, NULL, NULL, 1, NULL, false, 'released-last', 'model-unanswered', 'default', 'small', NULL, NULL, NULL, 0.000230, NULL, 'b967d95a-0956-8602-ab8b-55eca99297a4', false, 0, NULL, NULL, false, NULL, NULL),
	(-8034398856079867572, 89, 36, '2027-01-02 16:20:03.879418+00', 25, NULL, NULL, NULL, 1, NULL, false, 'released-forms', 'text-lost', 'default', 'small', NULL, NULL, NULL, 0.000210, NULL, '530c66e1-9e20-863a-ae4e-dd1f0ea5351d', false, 0, NULL, NULL, false, NULL, NULL),
	(-8034398856079867572, 86, 35, '2027-01-02 16:20:03.847008+00', 25, 100, 20, 45, 1, 200, false, 'released-forms', 'text-saved', 'default', 'small', 'ok', NULL, NULL, 0.000210, 0.000400, 'b3b821ff-f1fa-8804-abdf-893a1ae3e385', false, 0, NULL, NULL, false, NULL, NULL),
	(-8034398856079867572, 90, 0, '2027-01-02 16:20:03.890213+00', 258, 0, 0, 19, 0, 401, true, 'released-text', NULL, 'refusing', '', 'key', NULL, 'HTTP 401: Incorrect API key', NULL, NULL, '7d4e63e2-3cb2-4d14-99a9-d358fb6e79a7', false, 0, NULL, NULL, false, NULL, NULL),
	(-8034398856079867572, 87, 34, '2027-01-02 16:20:03.868364+00', 0, 0, 0, 44, 1, 200, false, 'released-last', 'step-unanswered', 'http://127.0.0.1:19091', '', 'ok', NULL, NULL, NULL, NULL, '080a2b80-74fb-81d8-996e-6f23dd5ae1c2', false, 0, NULL, NULL, false, NULL, NULL),
	(-8034398856079867572, 99, 39, '2027-01-02 16:20:04.055275+00', 0, NULL, NULL, NULL, 1, NULL, false, 'released-forms', 'schema-saved', 'http://127.0.0.1:19091', '', NULL, NULL, NULL, NULL, NULL, 'b5f08e2f-f5a3-8535-91cd-bbcb937bf4d3', false, 0, NULL, NULL, false, NULL, NULL),
	(-8034398856079867572, 100, 41, '2027-01-02 16:20:04.083089+00', 34, 100, 20, 7, 1, 200, false, 'released-forms', 'strict-saved', 'default', 'small', 'ok', NULL, NULL, 0.000228, 0.000400, '75ee6b68-be8a-8e4f-bebb-2e3a2002f99e', false, 0, NULL, NULL, false, NULL, NULL),
	(-8034398856079867572, 108, 46, '2027-01-02 16:20:04.233223+00', 27, NULL, NULL, NULL, 1, NULL, false, 'released-forms', 'prompt-lost', 'default', 'small', NULL, NULL, NULL, 0.000214, NULL, '15e55307-d061-8f01-8bd7-359f4e75a08f', false, 0, NULL, NULL, false, NULL, NULL),
	(-8034398856079867572, 109, 47, '2027-01-02 16:20:04.26744+00', 26, 100, 20, 7, 1, 200, false, 'released-forms', 'object-saved', 'default', 'small', 'ok', NULL, NULL, 0.000212, 0.000400, 'ab11ce1b-1a47-8772-b17a-92010412ff23', false, 0, NULL, NULL, false, NULL, NULL),
	(-8034398856079867572, 111, 48, '2027-01-02 16:20:04.317646+00', 26, NULL, NULL, NULL, 1, NULL, false, 'released-forms', 'object-lost', 'default', 'small', NULL, NULL, NULL, 0.000212, NULL, '9a2c2da4-58a3-8967-a432-6333c4cb32cc', false, 0, NULL, NULL, false, NULL, NULL),
	(-8034398856079867572, 112, 49, '2027-01-02 16:20:04.360052+00', 25, 100, 20, 3, 1, 200, false, 'released-forms', 'line-saved', 'default', 'small', 'ok', NULL, NULL, 0.000210, 0.000400, '16535b36-0680-85ca-a922-75bed68f1444', false, 0, NULL, NULL, false, NULL, NULL),
	(-8034398856079867572, 115, 0, '2027-01-02 16:20:04.520664+00', 259, 0, 0, 2, 0, 401, true, 'released-parked', NULL, 'refusing', 'alone', 'key', NULL, 'HTTP 401: Incorrect API key', NULL, NULL, '796d708d-e3c9-4555-a117-d9c94b26400e', false, 0, NULL, NULL, false, NULL, NULL),
	(-8034398856079867572, 36, 19, '2027-01-02 16:19:56.689648+00', 26, 100, 20, 8, 1, 200, false, 'released-named', 'unset-alone', 'default', 'small', 'ok', NULL, NULL, 0.000212, 0.000400, '4e76db38-bfb1-8ebc-bf07-88dd010f926a', false, 0, NULL, NULL, false, NULL, NULL),
	(-8034398856079867572, 40, 21, '2027-01-02 16:19:56.850126+00', 27, 100, 20, 2, 1, 200, false, 'released-named', 'halfpriced-alone', 'default', 'small', 'ok', NULL, NULL, 0.000214, 0.000400, '77bc994f-27bd-8e36-82fe-13ad2350259b', false, 0, NULL, NULL, false, NULL, NULL),
	(-8034398856079867572, 63, 28, '2027-01-02 16:20:02.533497+00', 0, 0, 0, 46, 1, 200, false, 'released-last', 'service-500', 'http://127.0.0.1:19091', '', 'ok', NULL, NULL, NULL, NULL, 'b943cc12-435d-8536-9817-9cc859784ff7', false, 0, NULL, NULL, false, NULL, NULL),
	(-8034398856079867572, 43, 0, '2027-01-02 16:19:57.161804+00', 259, 0, 0, 3, 0, 429, true, 'released-named', NULL, 'limited', 'alone', 'rate limit', NULL, 'HTTP 429: Slow down', NULL, NULL, '3e8404f9-71d0-4f1b-b978-2a530ae1deb1', false, 0, NULL, NULL, false, NULL, NULL),
	(-8034398856079867572, 44, 23, '2027-01-02 16:19:57.586557+00', 0, 0, 0, 10, 1, 502, true, 'released-hook', 'hook-ran', 'http://127.0.0.1:19092', '', 'failed', NULL, 'HTTP 502: Bad gateway', NULL, NULL, '9dc027fe-971d-80e6-81ec-4acc336173da', false, 0, NULL, NULL, false, NULL, NULL),
	(-8034398856079867572, 64, 28, '2027-01-02 16:20:02.587602+00', 0, 0, 0, 47, 1, 500, false, 'released-last', 'service-500', 'http://127.0.0.1:19091', '', 'failed', NULL, 'HTTP 500: Something broke', NULL, NULL, '79a5ee13-581c-8ba1-8738-73d8dccf4821', false, 0, NULL, NULL, false, NULL, NULL),
	(-8034398856079867572, 54, 0, '2027-01-02 16:20:00.094229+00', 259, 0, 0, 4, 0, 401, true, 'released-parked', NULL, 'refusing', 'alone', 'key', NULL, 'HTTP 401: Incorrect API key', NULL, NULL, 'bd8926d4-c167-41d3-929a-9764a0b9c475', false, 0, NULL, NULL, false, NULL, NULL),
	(-8034398856079867572, 55, 26, '2027-01-02 16:20:01.673595+00', 25, 100, 20, 3, 1, 200, false, 'released-budgets', 'march/group-ran', 'default', 'small', 'ok', NULL, NULL, 0.000210, 0.000400, '923928df-615e-8a28-a1c4-b241dc0f3f50', false, 0, NULL, NULL, false, 3, NULL),
	(-8034398856079867572, 65, 29, '2027-01-02 16:20:02.746322+00', 26, 100, 20, 6, 1, 200, false, 'released-last', 'service-429', 'default', 'small', 'ok', NULL, NULL, 0.000212, 0.000400, 'b75c2406-0f36-82b3-b45e-39735e397dca', false, 0, NULL, NULL, false, NULL, NULL),
	(-8034398856079867572, 56, 26, '2027-01-02 16:20:01.686247+00', 0, 0, 0, 45, 1, 200, false, 'released-budgets', 'march/group-ran', 'http://127.0.0.1:19091', '', 'ok', NULL, NULL, NULL, NULL, 'f5711f26-c5f7-87c8-90b5-167ea002410b', false, 0, NULL, NULL, false, 3, NULL),
	(-8034398856079867572, 57, 26, '2027-01-02 16:20:01.736148+00', 0, 0, 0, 47, 1, 200, false, 'released-budgets', 'march/group-ran', 'http://127.0.0.1:19091', '', 'ok', NULL, NULL, NULL, NULL, '8de6d443-c4c7-836e-a1c0-37d288231be0', false, 0, NULL, NULL, false, 3, NULL),
	(-8034398856079867572, 66, 29, '2027-01-02 16:20:02.760751+00', 0, 0, 0, 41, 1, 200, false, 'released-last', 'service-429', 'http://127.0.0.1:19091', '', 'ok', NULL, NULL, NULL, NULL, '51d0742e-27e8-86ca-8bf8-d56dbdeea2b4', false, 0, NULL, NULL, false, NULL, NULL),
	(-8034398856079867572, 67, 29, '2027-01-02 16:20:02.807711+00', 0, 0, 0, 44, 1, 200, false, 'released-last', 'service-429', 'http://127.0.0.1:19091', '', 'ok', NULL, NULL, NULL, NULL, '8fbaca9f-5366-8859-a194-08617418b456', false, 0, NULL, NULL, false, NULL, NULL),
	(-8034398856079867572, 68, 29, '2027-01-02 16:20:02.857718+00', 0, 0, 0, 42, 1, 429, false, 'released-last', 'service-429', 'http://127.0.0.1:19091', '', 'rate limit', NULL, 'HTTP 429: Slow down', NULL, NULL, '164e8256-5739-8d6b-87c2-ed462fb6e76b', true, 0, NULL, NULL, false, NULL, NULL),
	(-8034398856079867572, 78, 32, '2027-01-02 16:20:03.722538+00', 27, 100, 20, 6, 1, 200, false, 'released-last', 'model-unanswered', 'default', 'small', 'ok', NULL, NULL, 0.000214, 0.000400, '03baccc4-a20f-8270-baf6-eed19483118e', false, 0, NULL, NULL, false, NULL, NULL),
	(-8034398856079867572, 80, 33, '2027-01-02 16:20:03.751573+00', 27, 100, 20, 4, 1, 200, false, 'released-last', 'service-unanswered', 'default', 'small', 'ok', NULL, NULL, 0.000214, 0.000400, '3d52b17f-f4e1-83fb-bbee-87fc55f7b450', false, 0, NULL, NULL, false, NULL, NULL),
	(-8034398856079867572, 79, 32, '2027-01-02 16:20:03.734452+00', 0, 0, 0, 52, 1, 200, false, 'released-last', 'model-unanswered', 'http://127.0.0.1:19091', '', 'ok', NULL, NULL, NULL, NULL, '1aad9c18-d2bb-89e7-b88c-974d64a90b7b', false, 0, NULL, NULL, false, NULL, NULL),
	(-8034398856079867572, 81, 33, '2027-01-02 16:20:03.759802+00', 0, 0, 0, 46, 1, 200, false, 'released-last', 'service-unanswered', 'http://127.0.0.1:19091', '', 'ok', NULL, NULL, NULL, NULL, '01d82222-7d36-8a45-bd81-9729375b6359', false, 0, NULL, NULL, false, NULL, NULL),
	(-8034398856079867572, 91, 35, '2027-01-02 16:20:03.911004+00', 0, NULL, NULL, NULL, 1, NULL, false, 'released-forms', 'text-saved', 'http://127.0.0.1:19091', '', NULL, NULL, NULL, NULL, NULL, '6fbb469e-ee60-87d7-b0dd-f6fb63777a22', false, 0, NULL, NULL, false, NULL, NULL),
	(-8034398856079867572, 93, 37, '2027-01-02 16:20:03.935415+00', 30, 100, 20, 2, 1, 200, false, 'released-forms', 'system-saved', 'default', 'small', 'ok', NULL, NULL, 0.000220, 0.000400, '5d51a9ed-6268-8120-890b-858bdbecd282', false, 0, NULL, NULL, false, NULL, NULL),
	(-8034398856079867572, 94, 37, '2027-01-02 16:20:03.952423+00', 0, NULL, NULL, NULL, 1, NULL, false, 'released-forms', 'system-saved', 'http://127.0.0.1:19091', '', NULL, NULL, NULL, NULL, NULL, '85365d11-af7f-81a3-8c47-fc7df94d8172', false, 0, NULL, NULL, false, NULL, NULL),
	(-8034398856079867572, 95, 38, '2027-01-02 16:20:03.973343+00', 29, NULL, NULL, NULL, 1, NULL, false, 'released-forms', 'system-lost', 'default', 'small', NULL, NULL, NULL, 0.000218, NULL, '2014385a-27a3-8f1c-85b8-e126fbc29baa', false, 0, NULL, NULL, false, NULL, NULL),
	(-8034398856079867572, 92, 34, '2027-01-02 16:20:03.923913+00', 0, 0, 0, 42, 1, 200, false, 'released-last', 'step-unanswered', 'http://127.0.0.1:19091', '', 'ok', NULL, NULL, NULL, NULL, '6e7e9754-9af0-868f-993b-0868a21ec795', false, 0, NULL, NULL, false, NULL, NULL),
	(-8034398856079867572, 96, 34, '2027-01-02 16:20:03.981718+00', 0, NULL, NULL, NULL, 1, NULL, false, 'released-last', 'step-unanswered', 'http://127.0.0.1:19091', '', NULL, NULL, NULL, NULL, NULL, '8cc0d93d-43d3-8352-b3ea-226f1eea160a', false, 0, NULL, NULL, false, NULL, NULL),
	(-8034398856079867572, 97, 39, '2027-01-02 16:20:04.005271+00', 34, 100, 20, 21, 1, 200, false, 'released-forms', 'schema-saved', 'default', 'small', 'ok', NULL, NULL, 0.000228, 0.000400, '85853d40-b241-8f45-9393-fa870c138602', false, 0, NULL, NULL, false, NULL, NULL),
	(-8034398856079867572, 98, 40, '2027-01-02 16:20:04.039583+00', 34, NULL, NULL, NULL, 1, NULL, false, 'released-forms', 'schema-lost', 'default', 'small', NULL, NULL, NULL, 0.000228, NULL, 'e67a8371-3f8d-843e-b555-67f50f4afa65', false, 0, NULL, NULL, false, NULL, NULL),
	(-8034398856079867572, 101, 41, '2027-01-02 16:20:04.103601+00', 0, NULL, NULL, NULL, 1, NULL, false, 'released-forms', 'strict-saved', 'http://127.0.0.1:19091', '', NULL, NULL, NULL, NULL, NULL, '7aa87ba9-14fb-8937-ab80-c8184c4e0ffc', false, 0, NULL, NULL, false, NULL, NULL),
	(-8034398856079867572, 102, 42, '2027-01-02 16:20:04.112192+00', 34, NULL, NULL, NULL, 1, NULL, false, 'released-forms', 'strict-lost', 'default', 'small', NULL, NULL, NULL, 0.000228, NULL, '86b3046e-6e8e-816b-9bdb-28b747e9f235', false, 0, NULL, NULL, false, NULL, NULL),
	(-8034398856079867572, 103, 43, '2027-01-02 16:20:04.144889+00', 206, 100, 20, 10, 1, 200, false, 'released-forms', 'options-saved', 'default', 'big', 'ok', NULL, NULL, 0.002012, 0.000400, '051cb078-65cb-81d1-8cfd-dbd1495a87a4', false, 0, NULL, NULL, false, NULL, NULL),
	(-8034398856079867572, 104, 43, '2027-01-02 16:20:04.169152+00', 0, NULL, NULL, NULL, 1, NULL, false, 'released-forms', 'options-saved', 'http://127.0.0.1:19091', '', NULL, NULL, NULL, NULL, NULL, 'd18e4b99-0885-8dbc-93aa-92a2103d00ea', false, 0, NULL, NULL, false, NULL, NULL),
	(-8034398856079867572, 105, 44, '2027-01-02 16:20:04.178209+00', 205, NULL, NULL, NULL, 1, NULL, false, 'released-forms', 'options-lost', 'default', 'big', NULL, NULL, NULL, 0.002010, NULL, '5ab7b6ff-dbc8-87ef-ac23-c9d6282ab5d1', false, 0, NULL, NULL, false, NULL, NULL),
	(-8034398856079867572, 106, 45, '2027-01-02 16:20:04.203234+00', 27, 100, 20, 4, 1, 200, false, 'released-forms', 'prompt-saved', 'default', 'small', 'ok', NULL, NULL, 0.000214, 0.000400, '7821bf07-5c97-8b75-ba97-4deaeed7cd79', false, 0, NULL, NULL, false, NULL, NULL),
	(-8034398856079867572, 107, 45, '2027-01-02 16:20:04.218729+00', 0, NULL, NULL, NULL, 1, NULL, false, 'released-forms', 'prompt-saved', 'http://127.0.0.1:19091', '', NULL, NULL, NULL, NULL, NULL, 'ce3f2484-b4c4-8f6c-bacd-12596ebea5d6', false, 0, NULL, NULL, false, NULL, NULL),
	(-8034398856079867572, 110, 47, '2027-01-02 16:20:04.295394+00', 0, NULL, NULL, NULL, 1, NULL, false, 'released-forms', 'object-saved', 'http://127.0.0.1:19091', '', NULL, NULL, NULL, NULL, NULL, '7d4e7b64-1090-8e51-8bc5-0f58f0c25933', false, 0, NULL, NULL, false, NULL, NULL),
	(-8034398856079867572, 113, 49, '2027-01-02 16:20:04.372441+00', 0, NULL, NULL, NULL, 1, NULL, false, 'released-forms', 'line-saved', 'http://127.0.0.1:19091', '', NULL, NULL, NULL, NULL, NULL, 'f6bcf7a8-cb51-82c6-af31-9f1d45e76b30', false, 0, NULL, NULL, false, NULL, NULL),
	(-8034398856079867572, 114, 50, '2027-01-02 16:20:04.381671+00', 25, NULL, NULL, NULL, 1, NULL, false, 'released-forms', 'line-lost', 'default', 'small', NULL, NULL, NULL, 0.000210, NULL, 'fc39941f-a8a9-84d9-a7db-6d9473f99b27', false, 0, NULL, NULL, false, NULL, NULL);

INSERT INTO waybill.checkpoint VALUES
	(17, -8034398856079867572, 10, NULL, '02476d21-7eae-8e86-8e6d-ce1146fe479c', 1, 0, true, 'model default', '\x226f6c642d6d6f64656c28746578742d72616e2922'),
	(17, -8034398856079867572, 11, NULL, 'e3907b49-545d-8852-b32e-84cd103a249a', 1, 0, true, 'service http://127.0.0.1:19091', '\x226f6c642d73657276696365286f6c642d6d6f64656c28746578742d72616e292922'),
	(17, NULL, NULL, NULL, '93406e4f-aa6d-8ed4-94b9-34f6c72ac283', 1, 0, true, 'direct:step', '\x226f6c642d73746570286f6c642d73657276696365286f6c642d6d6f64656c28746578742d72616e29292922'),
	(18, -8034398856079867572, 15, NULL, 'af82454e-b40c-89dc-9c67-2580f289f844', 1, 0, true, 'model default', '\x226f6c642d6d6f64656c286f626a6563742d72616e2922'),
	(18, -8034398856079867572, 16, NULL, 'b679acfd-f96c-81ab-9dd4-0a0f0ff489f6', 1, 0, true, 'service http://127.0.0.1:19091', '\x226f6c642d73657276696365286f6c642d6d6f64656c286f626a6563742d72616e292922'),
	(18, NULL, NULL, NULL, 'da1b4f5c-8c6f-8f05-9140-f33cea797889', 1, 0, true, 'direct:step', '\x226f6c642d73746570286f6c642d73657276696365286f6c642d6d6f64656c286f626a6563742d72616e29292922'),
	(13, -8034398856079867572, 20, NULL, 'c41d23a9-f16c-899f-9ae1-25ed8ef5b2bb', 1, 0, true, 'model default', '\x226f6c642d6d6f64656c286f6c642d6d6f64656c28726566757365642d61667465722d7369676e616c29207661726961626c6520686561646572203c6561726c793e2922'),
	(19, -8034398856079867572, 23, NULL, '84e5e254-7912-85d3-bec4-3216f6c725f5', 1, 0, true, 'model default', '\x226f6c642d6d6f64656c28736572766963652d72616e2922'),
	(19, -8034398856079867572, 24, NULL, 'fa5f2b40-6a01-8b00-835d-479fa037fdd5', 1, 0, true, 'service http://127.0.0.1:19091', '\x226f6c642d73657276696365286f6c642d6d6f64656c28736572766963652d72616e292922'),
	(19, NULL, NULL, NULL, '3228a52f-7805-8420-b8d8-e31e49c51bd0', 1, 0, true, 'direct:step', '\x226f6c642d73746570286f6c642d73657276696365286f6c642d6d6f64656c28736572766963652d72616e29292922'),
	(22, -8034398856079867572, 33, NULL, 'a77648cc-5b61-824d-ae8b-c9c7f054a3ef', 1, 0, true, 'model default', '\x226f6c642d6d6f64656c286361707065642d72616e2922'),
	(23, -8034398856079867572, 35, NULL, 'c5960af8-acef-8f26-a2a0-7a394d5c53c1', 1, 0, true, 'model default', '\x226f6c642d6d6f64656c28756e7365742d72616e2922'),
	(24, -8034398856079867572, 36, NULL, '4e76db38-bfb1-8ebc-bf07-88dd010f926a', 1, 0, true, 'model default', '\x226f6c642d6d6f64656c28756e7365742d616c6f6e652922'),
	(25, -8034398856079867572, 38, NULL, '8e4c1b73-42bd-895c-8a17-0cb99e7be0a1', 1, 0, true, 'model default', '\x226f6c642d6d6f64656c286361707065642d616c6f6e652922'),
	(26, -8034398856079867572, 40, NULL, '77bc994f-27bd-8e36-82fe-13ad2350259b', 1, 0, true, 'model default', '\x226f6c642d6d6f64656c2868616c667072696365642d616c6f6e652922'),
	(27, -8034398856079867572, 41, NULL, 'a51dfa88-939c-81c5-b55f-15649a254893', 1, 0, true, 'model default', '\x226f6c642d6d6f64656c286c696d697465642d616c6f6e652922'),
	(28, -8034398856079867572, 48, NULL, 'cf2fafbb-cd64-855b-982e-91808f8aa63b', 1, 0, true, 'model default', '\x226f6c642d6d6f64656c2874656e616e742d72616e2922'),
	(28, -8034398856079867572, 49, NULL, 'd45844a6-31c2-8dd3-a0ef-b208a33d4086', 1, 0, true, 'service http://127.0.0.1:19091', '\x226f6c642d73657276696365286f6c642d6d6f64656c2874656e616e742d72616e292922'),
	(28, NULL, NULL, NULL, '2a3b5123-f843-8f4c-a28c-12fc4718765d', 1, 0, true, 'direct:step', '\x226f6c642d73746570286f6c642d73657276696365286f6c642d6d6f64656c2874656e616e742d72616e29292922'),
	(30, -8034398856079867572, 55, NULL, '923928df-615e-8a28-a1c4-b241dc0f3f50', 1, 0, true, 'model default', '\x226f6c642d6d6f64656c2867726f75702d72616e2922'),
	(30, -8034398856079867572, 56, NULL, 'f5711f26-c5f7-87c8-90b5-167ea002410b', 1, 0, true, 'service http://127.0.0.1:19091', '\x226f6c642d73657276696365286f6c642d6d6f64656c2867726f75702d72616e292922'),
	(30, NULL, NULL, NULL, '28521068-3316-85dc-b3ce-70b27c5141f3', 1, 0, true, 'direct:step', '\x226f6c642d73746570286f6c642d73657276696365286f6c642d6d6f64656c2867726f75702d72616e29292922'),
	(32, -8034398856079867572, 59, NULL, '5a013c67-abbb-8970-9421-ae813a5087e5', 1, 0, true, 'model default', '\x226f6c642d6d6f64656c28756e7072696365642d616c6f6e652922'),
	(35, -8034398856079867572, 61, NULL, '3752f1a1-7970-85de-bcc0-60e9fcddb509', 1, 0, true, 'model default', '\x226f6c642d6d6f64656c28736572766963652d3530302922'),
	(35, -8034398856079867572, 62, NULL, '3ccd6455-3e65-8f91-8f11-e283cfe745f3', 1, 0, true, 'service http://127.0.0.1:19091', '\x226f6c642d73657276696365286f6c642d6d6f64656c28736572766963652d353030292922'),
	(35, NULL, NULL, NULL, '6102f354-bd48-843d-982e-7091c86ef5b8', 1, 0, true, 'direct:step', '\x226f6c642d73746570286f6c642d73657276696365286f6c642d6d6f64656c28736572766963652d35303029292922'),
	(36, -8034398856079867572, 65, NULL, 'b75c2406-0f36-82b3-b45e-39735e397dca', 1, 0, true, 'model default', '\x226f6c642d6d6f64656c28736572766963652d3432392922'),
	(36, -8034398856079867572, 66, NULL, '51d0742e-27e8-86ca-8bf8-d56dbdeea2b4', 1, 0, true, 'service http://127.0.0.1:19091', '\x226f6c642d73657276696365286f6c642d6d6f64656c28736572766963652d343239292922'),
	(36, NULL, NULL, NULL, '93ce73fb-5212-8b98-a562-cf8080c6425a', 1, 0, true, 'direct:step', '\x226f6c642d73746570286f6c642d73657276696365286f6c642d6d6f64656c28736572766963652d34323929292922'),
	(37, -8034398856079867572, 69, NULL, '12312b8d-09c0-8bb5-be91-2b553c2f0b2c', 1, 0, true, 'model default', '\x226f6c642d6d6f64656c286d6f64656c2d3432392922'),
	(37, -8034398856079867572, 70, NULL, '0b25164e-0b7a-801e-b956-f111113108ba', 1, 0, true, 'service http://127.0.0.1:19091', '\x226f6c642d73657276696365286f6c642d6d6f64656c286d6f64656c2d343239292922'),
	(37, NULL, NULL, NULL, 'b5f95ead-fe09-86ef-95bf-3c8339e1fdd0', 1, 0, true, 'direct:step', '\x226f6c642d73746570286f6c642d73657276696365286f6c642d6d6f64656c286d6f64656c2d34323929292922'),
	(20, -8034398856079867572, 28, -8034398856079867565, 'ef1a3068-ae08-829e-86f3-4830270c0354', 1, 3, true, 'model default', '\x226f6c642d6d6f64656c28686f6f6b2d72616e2922'),
	(38, -8034398856079867572, 78, NULL, '03baccc4-a20f-8270-baf6-eed19483118e', 1, 0, true, 'model default', '\x226f6c642d6d6f64656c286d6f64656c2d756e616e7377657265642922'),
	(39, -8034398856079867572, 80, NULL, '3d52b17f-f4e1-83fb-bbee-87fc55f7b450', 1, 0, true, 'model default', '\x226f6c642d6d6f64656c28736572766963652d756e616e7377657265642922'),
	(38, -8034398856079867572, 79, NULL, '1aad9c18-d2bb-89e7-b88c-974d64a90b7b', 1, 0, true, 'service http://127.0.0.1:19091', '\x226f6c642d73657276696365286f6c642d6d6f64656c286d6f64656c2d756e616e737765726564292922'),
	(39, -8034398856079867572, 81, NULL, '01d82222-7d36-8a45-bd81-9729375b6359', 1, 0, true, 'service http://127.0.0.1:19091', '\x226f6c642d73657276696365286f6c642d6d6f64656c28736572766963652d756e616e737765726564292922'),
	(39, NULL, NULL, NULL, '41ce6d9f-89b1-81b8-be34-b7340ae3ffb5', 1, 0, true, 'direct:step', '\x226f6c642d73746570286f6c642d73657276696365286f6c642d6d6f64656c28736572766963652d756e616e73776572656429292922'),
	(38, NULL, NULL, NULL, 'cba4d988-57fd-863e-a858-0a496c6cc5f8', 1, 0, true, 'direct:step', '\x226f6c642d73746570286f6c642d73657276696365286f6c642d6d6f64656c286d6f64656c2d756e616e73776572656429292922'),
	(40, -8034398856079867572, 83, NULL, '64d52191-ac06-8cc3-86f0-2fd0cb559979', 1, 0, true, 'model default', '\x226f6c642d6d6f64656c28737465702d756e616e7377657265642922'),
	(41, -8034398856079867572, 86, NULL, 'b3b821ff-f1fa-8804-abdf-893a1ae3e385', 1, 0, true, 'model default', '\x226f6c642d6d6f64656c28746578742d73617665642922'),
	(40, -8034398856079867572, 87, NULL, '080a2b80-74fb-81d8-996e-6f23dd5ae1c2', 1, 0, true, 'service http://127.0.0.1:19091', '\x226f6c642d73657276696365286f6c642d6d6f64656c28737465702d756e616e737765726564292922'),
	(43, -8034398856079867572, 93, NULL, '5d51a9ed-6268-8120-890b-858bdbecd282', 1, 0, true, 'model default', '\x226f6c642d6d6f64656c2873797374656d2d73617665642922'),
	(40, NULL, NULL, NULL, '2d8e2668-65c2-8869-a20e-d5ce7f5ae48c', 1, 0, true, 'direct:step', '\x226f6c642d73746570286f6c642d73657276696365286f6c642d6d6f64656c28737465702d756e616e73776572656429292922'),
	(47, -8034398856079867572, 100, NULL, '75ee6b68-be8a-8e4f-bebb-2e3a2002f99e', 1, 0, true, 'model default', '\x7b22616e73776572223a226f6c642d6d6f64656c287374726963742d736176656429227d'),
	(49, -8034398856079867572, 103, NULL, '051cb078-65cb-81d1-8cfd-dbd1495a87a4', 1, 0, true, 'model default', '\x226f6c642d6d6f64656c286f7074696f6e732d73617665642922'),
	(51, -8034398856079867572, 106, NULL, '7821bf07-5c97-8b75-ba97-4deaeed7cd79', 1, 0, true, 'model default', '\x226f6c642d6d6f64656c285361792070726f6d70742d73617665645c6e2922'),
	(53, -8034398856079867572, 109, NULL, 'ab11ce1b-1a47-8772-b17a-92010412ff23', 1, 0, true, 'model default', '\x7b2263686f69636573223a5b7b226d657373616765223a7b22726f6c65223a22617373697374616e74222c22636f6e74656e74223a226f6c642d6d6f64656c286f626a6563742d736176656429227d2c2266696e6973685f726561736f6e223a2273746f70227d5d2c227573616765223a7b2270726f6d70745f746f6b656e73223a3130302c22636f6d706c6574696f6e5f746f6b656e73223a32307d7d'),
	(55, -8034398856079867572, 112, NULL, '16535b36-0680-85ca-a922-75bed68f1444', 1, 0, true, 'model default', '\x7b22637573746f6d5f6964223a227231222c22726573706f6e7365223a7b227374617475735f636f6465223a3230302c22726571756573745f6964223a22222c22626f6479223a7b2263686f69636573223a5b7b226d657373616765223a7b22726f6c65223a22617373697374616e74222c22636f6e74656e74223a226f6c642d6d6f64656c286c696e652d736176656429227d2c2266696e6973685f726561736f6e223a2273746f70227d5d2c227573616765223a7b2270726f6d70745f746f6b656e73223a3130302c22636f6d706c6574696f6e5f746f6b656e73223a32307d7d7d7d'),
	(45, -8034398856079867572, 97, NULL, '85853d40-b241-8f45-9393-fa870c138602', 1, 0, true, 'model default', '\x7b22616e73776572223a226f6c642d6d6f64656c28736368656d612d736176656429227d');

INSERT INTO waybill.event VALUES
	(13, '2027-01-02 16:19:52.99564+00', 'parked', 1, '2027-01-02 16:19:52.73515+00', 'host:31254#2/ch24', 7, NULL, 'for the signal approval'),
	(11, '2027-01-02 16:19:53.037273+00', 'parked', 1, '2027-01-02 16:19:52.607349+00', 'host:31254#2/ch24', 5, NULL, 'for 1d'),
	(9, '2027-01-02 16:19:53.037273+00', 'parked', 1, '2027-01-02 16:19:52.607349+00', 'host:31254#2/ch24', 3, NULL, 'for the signal in-time, at most 30d'),
	(8, '2027-01-02 16:19:53.037273+00', 'parked', 1, '2027-01-02 16:19:52.607349+00', 'host:31254#2/ch24', 2, NULL, 'for the signal approval'),
	(10, '2027-01-02 16:19:53.037273+00', 'parked', 1, '2027-01-02 16:19:52.607349+00', 'host:31254#2/ch24', 4, NULL, 'for the signal too-late, at most 1d'),
	(7, '2027-01-02 16:19:53.037273+00', 'parked', 1, '2027-01-02 16:19:52.502578+00', 'host:31254#2/ch24', 1, NULL, 'for the signal approval'),
	(12, '2027-01-02 16:19:53.037273+00', 'parked', 1, '2027-01-02 16:19:52.63108+00', 'host:31254#2/ch24', 6, NULL, 'for 3 children in released-children'),
	(15, '2027-01-02 16:19:53.155145+00', 'parked', 1, '2027-01-02 16:19:53.149048+00', 'host:31254#5/ch17', 2, NULL, 'for the signal approval'),
	(17, '2027-01-02 16:19:53.738076+00', 'postponed', 1, '2027-01-02 16:19:53.347216+00', 'host:31254#8/ch18', 1, NULL, 'model refusing is paused (key); `waybill status` says why'),
	(18, '2027-01-02 16:19:54.046914+00', 'postponed', 1, '2027-01-02 16:19:53.884806+00', 'host:31254#11/ch26', 1, NULL, 'model refusing is paused (key); `waybill status` says why'),
	(13, '2027-01-02 16:19:55.326905+00', 'signalled', NULL, NULL, NULL, NULL, 'cli:user', 'approval'),
	(13, '2027-01-02 16:19:55.697986+00', 'postponed', 1, '2027-01-02 16:19:55.38211+00', 'host:31254#2/ch24', 8, NULL, 'model refusing (alone) is paused (key); `waybill status` says why'),
	(19, '2027-01-02 16:19:55.926818+00', 'postponed', 1, '2027-01-02 16:19:55.777364+00', 'host:31254#14/ch16', 1, NULL, 'service http://127.0.0.1:19092 is paused (down); `waybill status` says why'),
	(20, '2027-01-02 16:19:56.081462+00', 'postponed', 1, '2027-01-02 16:19:56.041041+00', 'host:31254#17/ch22', 1, NULL, 'service http://127.0.0.1:19092 is paused (down); `waybill status` says why'),
	(22, '2027-01-02 16:19:56.374343+00', 'postponed', 1, '2027-01-02 16:19:56.343786+00', 'host:31254#19/ch15', 2, NULL, 'model capped is paused (budget); `waybill status` says why'),
	(23, '2027-01-02 16:19:56.680906+00', 'postponed', 1, '2027-01-02 16:19:56.628958+00', 'host:31254#23/ch19', 1, NULL, 'model unset is not set up: set waybill.model.unset.url to the server, or waybill.model.unset.key for OpenAI''s own'),
	(24, '2027-01-02 16:19:56.782192+00', 'postponed', 1, '2027-01-02 16:19:56.673284+00', 'host:31254#25/ch21', 1, NULL, 'model unset is not set up: set waybill.model.unset.url to the server, or waybill.model.unset.key for OpenAI''s own'),
	(25, '2027-01-02 16:19:56.841433+00', 'postponed', 1, '2027-01-02 16:19:56.72731+00', 'host:31254#25/ch21', 2, NULL, 'model capped (alone) is paused (budget); `waybill status` says why'),
	(26, '2027-01-02 16:19:56.944502+00', 'postponed', 1, '2027-01-02 16:19:56.838289+00', 'host:31254#25/ch21', 3, NULL, 'model halfpriced is not set up: its dailyBudget needs a price for ''alone''; write alone=PRICE in waybill.model.halfpriced.inputPrice and .outputPrice'),
	(27, '2027-01-02 16:19:57.182755+00', 'postponed', 1, '2027-01-02 16:19:56.896338+00', 'host:31254#25/ch21', 4, NULL, 'model limited (alone) is paused (quota); `waybill status` says why'),
	(20, '2027-01-02 16:19:57.572117+00', 'reused', 1, NULL, NULL, NULL, NULL, 'model default'),
	(20, '2027-01-02 16:19:57.632581+00', 'postponed', 1, '2027-01-02 16:19:57.565154+00', 'host:31254#28/ch38', 1, NULL, 'service http://127.0.0.1:19092 is paused (down); `waybill status` says why'),
	(28, '2027-01-02 16:19:59.338034+00', 'postponed', 1, '2027-01-02 16:19:59.195599+00', 'host:31254#30/ch20', 1, NULL, 'the daily budget of the tenant acme is spent'),
	(20, '2027-01-02 16:19:59.578984+00', 'reused', 1, NULL, NULL, NULL, NULL, 'model default'),
	(20, '2027-01-02 16:19:59.612993+00', 'postponed', 1, '2027-01-02 16:19:59.569325+00', 'host:31254#32/ch38', 1, NULL, 'service http://127.0.0.1:19092 is paused (down); `waybill status` says why'),
	(30, '2027-01-02 16:20:01.799625+00', 'postponed', 1, '2027-01-02 16:20:01.667834+00', 'host:31254#30/ch20', 2, NULL, 'the budget of the group march is spent'),
	(32, '2027-01-02 16:20:02.135067+00', 'postponed', 1, '2027-01-02 16:20:02.073278+00', 'host:31254#25/ch21', 5, NULL, 'the daily budget of the tenant bolt needs a price for the model; write alone=PRICE in waybill.model.unpriced.inputPrice and .outputPrice'),
	(35, '2027-01-02 16:20:02.639801+00', 'failed', 1, '2027-01-02 16:20:02.452603+00', 'host:31254#34/ch14', 1, NULL, 'CallFailed: service http://127.0.0.1:19091: HTTP 500: Something broke'),
	(36, '2027-01-02 16:20:02.905033+00', 'postponed', 1, '2027-01-02 16:20:02.74051+00', 'host:31254#34/ch14', 2, NULL, 'service http://127.0.0.1:19091: HTTP 429: Slow down'),
	(20, '2027-01-02 16:20:03.516098+00', 'reused', 1, NULL, NULL, NULL, NULL, 'model default'),
	(37, '2027-01-02 16:20:03.53217+00', 'postponed', 1, '2027-01-02 16:20:03.023979+00', 'host:31254#34/ch14', 3, NULL, 'model default: HTTP 429: Slow down'),
	(20, '2027-01-02 16:20:03.538145+00', 'postponed', 1, '2027-01-02 16:20:03.512325+00', 'host:31254#36/ch38', 1, NULL, 'service http://127.0.0.1:19092 is paused (down); `waybill status` says why'),
	(8, '2027-01-02 16:20:07.624123+00', 'signalled', NULL, NULL, NULL, NULL, 'sql:jobs', 'approval');

INSERT INTO waybill.finished VALUES
	(2, '2027-01-02 16:19:46.111882+00', '2027-01-02 16:19:46.340958+00', NULL, '2027-01-02 16:19:46.15223+00', '2027-01-02 16:19:46.226984+00', NULL, 4544580544650995423, 2, 2, 1, 1, 0, 0, 'ask.say-word-92202c6a15352021.025b94046fa9', 'done', 'host:30927#2/ch2', '{"answer":"old-model(Say green)"}', NULL, 0, 1, NULL, NULL),
	(1, '2027-01-02 16:19:46.111882+00', '2027-01-02 16:19:46.340958+00', NULL, '2027-01-02 16:19:46.15223+00', '2027-01-02 16:19:46.219799+00', NULL, 4544580544650995423, 1, 1, 1, 1, 0, 0, 'ask.say-word-92202c6a15352021.025b94046fa9', 'done', 'host:30927#2/ch2', '{"answer":"old-model(Say red)"}', NULL, 0, 1, NULL, NULL),
	(3, '2027-01-02 16:19:46.111882+00', '2027-01-02 16:19:46.340958+00', NULL, '2027-01-02 16:19:46.15223+00', '2027-01-02 16:19:46.226984+00', NULL, 4544580544650995423, 3, 3, 1, 1, 0, 0, 'ask.say-word-92202c6a15352021.025b94046fa9', 'done', 'host:30927#2/ch2', '{"answer":"old-model(Say blue)"}', NULL, 0, 1, NULL, NULL),
	(6, '2027-01-02 16:19:48.670597+00', '2027-01-02 16:19:48.985026+00', NULL, '2027-01-02 16:19:48.706674+00', '2027-01-02 16:19:48.804224+00', NULL, -1984135672915365857, 3, 3, 1, 1, 0, 0, 'ask.say-word-aa28b27778381ea1.025b94046fa9', 'done', 'host:31064#2/ch2', '{"answer":{"answer":"old-model(Say blue)"}}', NULL, 0, 2, NULL, NULL),
	(5, '2027-01-02 16:19:48.670597+00', '2027-01-02 16:19:49.00311+00', NULL, '2027-01-02 16:19:48.706674+00', '2027-01-02 16:19:48.804224+00', NULL, -1984135672915365857, 2, 2, 1, 1, 0, 0, 'ask.say-word-aa28b27778381ea1.025b94046fa9', 'done', 'host:31064#2/ch2', '{"answer":{"answer":"old-model(Say green)"}}', NULL, 0, 2, NULL, NULL),
	(4, '2027-01-02 16:19:48.670597+00', '2027-01-02 16:19:49.00311+00', NULL, '2027-01-02 16:19:48.706674+00', '2027-01-02 16:19:48.804224+00', NULL, -1984135672915365857, 1, 1, 1, 1, 0, 0, 'ask.say-word-aa28b27778381ea1.025b94046fa9', 'done', 'host:31064#2/ch2', '{"answer":{"answer":"old-model(Say red)"}}', NULL, 0, 2, NULL, NULL),
	(14, '2027-01-02 16:19:53.037273+00', '2027-01-02 16:19:53.203914+00', NULL, '2027-01-02 16:19:53.055803+00', '2027-01-02 16:19:53.134023+00', NULL, -8034398856079867572, 8, 1, 1, 1, 0, 0, 'released-children', 'done', 'host:31254#5/ch17', '"old-model(first)"', NULL, 0, NULL, 12, NULL),
	(16, '2027-01-02 16:19:53.037273+00', '2027-01-02 16:19:53.213507+00', NULL, '2027-01-02 16:19:53.055803+00', '2027-01-02 16:19:53.149048+00', NULL, -8034398856079867572, 10, 3, 1, 1, 0, 0, 'released-children', 'done', 'host:31254#5/ch17', '"old-model(third)"', NULL, 0, NULL, 12, NULL),
	(21, '2027-01-02 16:19:56.041104+00', '2027-01-02 16:19:56.194507+00', NULL, '2027-01-02 16:19:56.059922+00', '2027-01-02 16:19:56.07804+00', NULL, -8034398856079867572, 16, 1, 1, 1, 0, 0, 'released-capped', 'done', 'host:31254#19/ch15', '"old-model(old-model(capped-done))"', NULL, 0, NULL, NULL, NULL);

INSERT INTO waybill.finished_count VALUES
	(1, 'released-capped', 'done', NULL, NULL),
	(3, 'ask.say-word-92202c6a15352021.025b94046fa9', 'done', NULL, NULL),
	(2, 'released-children', 'done', NULL, NULL),
	(3, 'ask.say-word-aa28b27778381ea1.025b94046fa9', 'done', NULL, NULL);

INSERT INTO waybill.group_count VALUES
	(1, 3, 'done'),
	(2, 3, 'done');

INSERT INTO waybill.job VALUES
	(1, '2027-01-02 16:19:46.111882+00', 20, false, 'ask.say-word-92202c6a15352021.025b94046fa9', 'say-word-92202c6a15352021/891a7386-0ad3-2705-4b82-b9bd2851fdab', '\x891a73860ad327054b82b9bd2851fdab140544300886d14f0cd53e95dc11f481', NULL, 'cli:user', NULL, '\x7b2270726f6d7074223a2253617920726564227d', 1, NULL, NULL, NULL, NULL, false, false, NULL),
	(2, '2027-01-02 16:19:46.111882+00', 22, false, 'ask.say-word-92202c6a15352021.025b94046fa9', 'say-word-92202c6a15352021/1fe94f8c-9629-1d31-2765-40dc919fd687', '\x1fe94f8c96291d31276540dc919fd6874d3fd50836344f556a123613be0fac44', NULL, 'cli:user', NULL, '\x7b2270726f6d7074223a2253617920677265656e227d', 1, NULL, NULL, NULL, NULL, false, false, NULL),
	(3, '2027-01-02 16:19:46.111882+00', 21, false, 'ask.say-word-92202c6a15352021.025b94046fa9', 'say-word-92202c6a15352021/ef5fbcd2-c8f0-e102-2c24-4c98017b951c', '\xef5fbcd2c8f0e1022c244c98017b951cfeddfc5b35ad97c7e6e6656e887415e7', NULL, 'cli:user', NULL, '\x7b2270726f6d7074223a2253617920626c7565227d', 1, NULL, NULL, NULL, NULL, false, false, NULL),
	(4, '2027-01-02 16:19:48.670597+00', 20, false, 'ask.say-word-aa28b27778381ea1.025b94046fa9', 'say-word-aa28b27778381ea1/891a7386-0ad3-2705-4b82-b9bd2851fdab', '\x891a73860ad327054b82b9bd2851fdab140544300886d14f0cd53e95dc11f481', NULL, 'cli:user', NULL, '\x7b2270726f6d7074223a2253617920726564227d', 2, NULL, NULL, NULL, NULL, false, false, NULL),
	(5, '2027-01-02 16:19:48.670597+00', 22, false, 'ask.say-word-aa28b27778381ea1.025b94046fa9', 'say-word-aa28b27778381ea1/1fe94f8c-9629-1d31-2765-40dc919fd687', '\x1fe94f8c96291d31276540dc919fd6874d3fd50836344f556a123613be0fac44', NULL, 'cli:user', NULL, '\x7b2270726f6d7074223a2253617920677265656e227d', 2, NULL, NULL, NULL, NULL, false, false, NULL),
	(6, '2027-01-02 16:19:48.670597+00', 21, false, 'ask.say-word-aa28b27778381ea1.025b94046fa9', 'say-word-aa28b27778381ea1/ef5fbcd2-c8f0-e102-2c24-4c98017b951c', '\xef5fbcd2c8f0e1022c244c98017b951cfeddfc5b35ad97c7e6e6656e887415e7', NULL, 'cli:user', NULL, '\x7b2270726f6d7074223a2253617920626c7565227d', 2, NULL, NULL, NULL, NULL, false, false, NULL),
	(7, '2027-01-02 16:19:52.298676+00', 8, false, 'released-parked', 'signal', '\x66e1120ceeb7dc7ab97c25c8680bd3f3482ee8628959acbb6cf65e6917d6756a', NULL, 'sql:jobs', NULL, '\x227369676e616c22', NULL, NULL, NULL, NULL, NULL, false, false, NULL),
	(8, '2027-01-02 16:19:52.35973+00', 13, false, 'released-parked', 'signal-sent', '\xed672be63079131b77f750782cf7b7bb82a3c9fe1323e5f5b3309af875efab0d', NULL, 'sql:jobs', NULL, '\x227369676e616c2d73656e7422', NULL, NULL, NULL, NULL, NULL, false, false, NULL),
	(9, '2027-01-02 16:19:52.394435+00', 16, false, 'released-parked', 'signal-in-time', '\xc5738b2cf360dd3dd840437d5644e7ca2389f55967c63edb6b10e1a4ef049d5e', NULL, 'sql:jobs', NULL, '\x227369676e616c2d696e2d74696d6522', NULL, NULL, NULL, NULL, NULL, false, false, NULL),
	(10, '2027-01-02 16:19:52.421582+00', 17, false, 'released-parked', 'signal-too-late', '\x3d7927422d39373114f3308e0540491fd7487b92d7a6c5d2edb0345852d08203', NULL, 'sql:jobs', NULL, '\x227369676e616c2d746f6f2d6c61746522', NULL, NULL, NULL, NULL, NULL, false, false, NULL),
	(11, '2027-01-02 16:19:52.474364+00', 7, false, 'released-parked', 'sleep', '\x0bb2388cc80f97389224c151242a99a577611ad28f4d960b6873487cfd5b9663', NULL, 'sql:jobs', NULL, '\x22736c65657022', NULL, NULL, NULL, NULL, NULL, false, false, NULL),
	(12, '2027-01-02 16:19:52.565802+00', 5, false, 'released-parked', 'map', '\x33dffa18ca3f56970d9625f0fdb3ab997a1aa5f36539fbb93c76059c850717bb', NULL, 'sql:jobs', NULL, '\x226d617022', NULL, NULL, NULL, NULL, NULL, false, false, NULL),
	(13, '2027-01-02 16:19:52.642548+00', 22, false, 'released-parked', 'refused-after-signal', '\x2f866372c71eef56ca49ceb6db56c90bb9e2109ca3189b47f2618317fea4ef85', NULL, 'sql:jobs', NULL, '\x22726566757365642d61667465722d7369676e616c22', NULL, NULL, NULL, NULL, NULL, false, false, NULL),
	(14, '2027-01-02 16:19:53.037273+00', 7, false, 'released-children', '0c11a5ff-7d02-438c-8eb5-b7a52b842228-0', '\xde5f2cbf4c10a0d146f2a671aac363e8640fefc469ad42ac25364f19e4bc194f', NULL, 'parent:released-parked', NULL, '\x22666972737422', NULL, 12, 1, 0, NULL, false, false, NULL),
	(15, '2027-01-02 16:19:53.037273+00', 6, false, 'released-children', '0c11a5ff-7d02-438c-8eb5-b7a52b842228-1', '\xfb18aad9822de9025af5d71f7191c4aca17aa36aa6e24d86489969c0e085a02b', NULL, 'parent:released-parked', NULL, '\x22736c6f7722', NULL, 12, 1, 1, NULL, false, false, NULL),
	(16, '2027-01-02 16:19:53.037273+00', 7, false, 'released-children', '0c11a5ff-7d02-438c-8eb5-b7a52b842228-2', '\xea78c003ee5891498f3c40d2dc20aab6016711b05bd70c1e636566cd96daf10a', NULL, 'parent:released-parked', NULL, '\x22746869726422', NULL, 12, 1, 2, NULL, false, false, NULL),
	(17, '2027-01-02 16:19:53.299333+00', 10, false, 'released-text', 'text-ran', '\x201a598ba9418d6f5f0bb5d31e61f5948c95300a1c0269db94df95115fb54d5e', NULL, 'sql:jobs', NULL, '\x22746578742d72616e22', NULL, NULL, NULL, NULL, NULL, false, false, NULL),
	(18, '2027-01-02 16:19:53.842603+00', 12, false, 'released-object', 'object-ran', '\xd8370211714d67672124ae0c37741f4d4ba1f35bcf69d4b08705f74f4fe77769', NULL, 'sql:jobs', NULL, '\x226f626a6563742d72616e22', NULL, NULL, NULL, NULL, NULL, false, false, NULL),
	(19, '2027-01-02 16:19:55.739016+00', 13, false, 'released-service', 'service-ran', '\x7a935fe7491ed302a34665460e098d18e404d31ce5aa3735210803d141b96605', NULL, 'sql:jobs', NULL, '\x22736572766963652d72616e22', NULL, NULL, NULL, NULL, NULL, false, false, NULL),
	(20, '2027-01-02 16:19:56.015598+00', 10, false, 'released-hook', 'hook-ran', '\x7b110dae9a57372ac3100b4607d900f0415355e91c7982bde65d3befce3d54b6', NULL, 'sql:jobs', NULL, '\x22686f6f6b2d72616e22', NULL, NULL, NULL, NULL, NULL, false, false, NULL),
	(21, '2027-01-02 16:19:56.041104+00', 13, false, 'released-capped', 'capped-done', '\x11ee74540b91856882d7fb10637541f7d423ed1528a58167cf22cec23e822376', NULL, 'sql:jobs', NULL, '\x226361707065642d646f6e6522', NULL, NULL, NULL, NULL, NULL, false, false, NULL),
	(22, '2027-01-02 16:19:56.314217+00', 12, false, 'released-capped', 'capped-ran', '\x49de75fef04158bacbac19540f3e6acfc7dc54ef026700992ea89790c8914b06', NULL, 'sql:jobs', NULL, '\x226361707065642d72616e22', NULL, NULL, NULL, NULL, NULL, false, false, NULL),
	(23, '2027-01-02 16:19:56.580576+00', 11, false, 'released-unset', 'unset-ran', '\x1d239d8d766805ec66e5369bfe21e9bff536bf95738813641561364c3d0ab495', NULL, 'sql:jobs', NULL, '\x22756e7365742d72616e22', NULL, NULL, NULL, NULL, NULL, false, false, NULL),
	(24, '2027-01-02 16:19:56.629987+00', 13, false, 'released-named', 'unset-alone', '\xc8b248dc013bb5f6b135d8a3b8f27cda9d09c76136e5b36e07e5d2c3fc2c0287', NULL, 'sql:jobs', NULL, '\x22756e7365742d616c6f6e6522', NULL, NULL, NULL, NULL, NULL, false, false, NULL),
	(25, '2027-01-02 16:19:56.685839+00', 14, false, 'released-named', 'capped-alone', '\x78ba00bd857c244b5c0015a75dd039c2810afa4f21358af8b0df5b71889eb512', NULL, 'sql:jobs', NULL, '\x226361707065642d616c6f6e6522', NULL, NULL, NULL, NULL, NULL, false, false, NULL),
	(26, '2027-01-02 16:19:56.78138+00', 18, false, 'released-named', 'halfpriced-alone', '\xdaaf3f9b5db306bc17c2cf7de2607ebe5aec4d5ea2459a7dad4572089248897b', NULL, 'sql:jobs', NULL, '\x2268616c667072696365642d616c6f6e6522', NULL, NULL, NULL, NULL, NULL, false, false, NULL),
	(27, '2027-01-02 16:19:56.848185+00', 15, false, 'released-named', 'limited-alone', '\x76edbd5019f1e69dafed7967ee375eb5d7e45e49ea236d20ba7c5dfc223d8195', NULL, 'sql:jobs', NULL, '\x226c696d697465642d616c6f6e6522', NULL, NULL, NULL, NULL, NULL, false, false, NULL),
	(28, '2027-01-02 16:19:59.141457+00', 12, false, 'released-budgets', 'tenant-ran', '\xee8fc8147a0af7ce82c958d9e4f37320ac6a6131d426af0865f2f09b48b3283b', NULL, 'sql:jobs', NULL, '\x2274656e616e742d72616e22', NULL, NULL, NULL, NULL, 'acme', false, false, NULL),
	(29, '2027-01-02 16:19:59.43949+00', 14, false, 'released-budgets', 'tenant-aside', '\xd6aacb9da417d0413a96d1e7bea659333975f6c61f21d32528fd7e3a6761256e', NULL, 'sql:jobs', NULL, '\x2274656e616e742d617369646522', NULL, NULL, NULL, NULL, 'acme', false, false, NULL),
	(30, '2027-01-02 16:20:01.626893+00', 11, false, 'released-budgets', 'march/group-ran', '\xf45b13a736c975fb0c585f61f302733cba3dc6e3427abfc017e6365b3b55cbe6', NULL, 'sql:jobs', NULL, '\x2267726f75702d72616e22', 3, NULL, NULL, NULL, NULL, false, false, NULL),
	(31, '2027-01-02 16:20:01.935641+00', 13, false, 'released-budgets', 'march/group-aside', '\x9298dc38a4cc3d76431960169cf027b24c608e066020fd18592d3691e3c54318', NULL, 'sql:jobs', NULL, '\x2267726f75702d617369646522', 3, NULL, NULL, NULL, NULL, false, false, NULL),
	(32, '2027-01-02 16:20:02.030278+00', 16, false, 'released-named', 'unpriced-alone', '\xe62817cdc00a10c27e98aedbbcbd632bf58b69f2725ef74cfe2939f32ad27b0e', NULL, 'sql:jobs', NULL, '\x22756e7072696365642d616c6f6e6522', NULL, NULL, NULL, NULL, 'bolt', false, false, NULL),
	(33, '2027-01-02 16:20:02.333221+00', 13, false, 'released-text', 'text-queued', '\x90d74cdc7b84b01c70b20655265d42b696f39feaecc85fe63d4cde805ae2de70', NULL, 'sql:jobs', NULL, '\x22746578742d71756575656422', NULL, NULL, NULL, NULL, NULL, false, false, NULL),
	(34, '2027-01-02 16:20:02.373535+00', 13, false, 'released-text', 'text-tenant', '\xded2fd46e08cb43b6b37fdbecd71bc4dd616e0031e895d65741c7a4d30373549', NULL, 'sql:jobs', NULL, '\x22746578742d74656e616e7422', NULL, NULL, NULL, NULL, 'cleo', false, false, NULL),
	(35, '2027-01-02 16:20:02.408622+00', 13, false, 'released-last', 'service-500', '\xc828db81e4da543e1410eeaa9ded6ac9037c014535677dd783d129cfab4e66c4', NULL, 'sql:jobs', NULL, '\x22736572766963652d35303022', NULL, NULL, NULL, NULL, NULL, false, false, NULL),
	(36, '2027-01-02 16:20:02.712249+00', 13, false, 'released-last', 'service-429', '\x6c8c7ded9ba312a0b720719fb25cf4b53d51c80c41d9b1d525518af36dbac813', NULL, 'sql:jobs', NULL, '\x22736572766963652d34323922', NULL, NULL, NULL, NULL, NULL, false, false, NULL),
	(37, '2027-01-02 16:20:02.990157+00', 11, false, 'released-last', 'model-429', '\xd885a0211876461ab39e06c5dc8d74edeed4eb4b8e33ed930e605770e98323a4', NULL, 'sql:jobs', NULL, '\x226d6f64656c2d34323922', NULL, NULL, NULL, NULL, NULL, false, false, NULL),
	(38, '2027-01-02 16:20:03.698087+00', 18, false, 'released-last', 'model-unanswered', '\xaab329a54f2b0791d79ea1e81c276a5128072ab6c2aa521feddcd0bc0fe3c3d3', NULL, 'sql:jobs', NULL, '\x226d6f64656c2d756e616e73776572656422', NULL, NULL, NULL, NULL, NULL, false, false, NULL),
	(39, '2027-01-02 16:20:03.727089+00', 20, false, 'released-last', 'service-unanswered', '\x760f25959044c46d5677b67caa389a98a0f0fe60fa8a7b6550422b3c0cfe7213', NULL, 'sql:jobs', NULL, '\x22736572766963652d756e616e73776572656422', NULL, NULL, NULL, NULL, NULL, false, false, NULL),
	(40, '2027-01-02 16:20:03.755367+00', 17, false, 'released-last', 'step-unanswered', '\x3e3bf2284ee01f9a68d28e88ea09b9dafac9da73237f5721fbe828d66c45bc5a', NULL, 'sql:jobs', NULL, '\x22737465702d756e616e73776572656422', NULL, NULL, NULL, NULL, NULL, false, false, NULL),
	(41, '2027-01-02 16:20:03.783596+00', 12, false, 'released-forms', 'text-saved', '\xb2782634906674ceaf071e85afaf497c261c724cfe6a7a962d4a2fa4031a370f', NULL, 'sql:jobs', NULL, '\x22746578742d736176656422', NULL, NULL, NULL, NULL, NULL, false, false, NULL),
	(42, '2027-01-02 16:20:03.831046+00', 11, false, 'released-forms', 'text-lost', '\x599cb52d0a5632b646ce5fdc4710afac047737d717999e4678f29942c2b56f80', NULL, 'sql:jobs', NULL, '\x22746578742d6c6f737422', NULL, NULL, NULL, NULL, NULL, false, false, NULL),
	(43, '2027-01-02 16:20:03.884539+00', 14, false, 'released-forms', 'system-saved', '\x47298ccf7076dadb7e1d41865eba400dcfed7594ad843da18d742d865126c84d', NULL, 'sql:jobs', NULL, '\x2273797374656d2d736176656422', NULL, NULL, NULL, NULL, NULL, false, false, NULL),
	(44, '2027-01-02 16:20:03.933981+00', 13, false, 'released-forms', 'system-lost', '\x45948c1652b92851e11c87befee143d77523d0868c8dcf03d7f47ac2e49778b6', NULL, 'sql:jobs', NULL, '\x2273797374656d2d6c6f737422', NULL, NULL, NULL, NULL, NULL, false, false, NULL),
	(45, '2027-01-02 16:20:03.968691+00', 14, false, 'released-forms', 'schema-saved', '\x9087487af1b2b9b75628af0251ef16bc5539a125d1578572bbfdac2410d676a8', NULL, 'sql:jobs', NULL, '\x22736368656d612d736176656422', NULL, NULL, NULL, NULL, NULL, false, false, NULL),
	(46, '2027-01-02 16:20:04.002967+00', 13, false, 'released-forms', 'schema-lost', '\x5f2613dc95165f638908ac3c28127f3200beb6c1493fa1966efa81dbd834d57b', NULL, 'sql:jobs', NULL, '\x22736368656d612d6c6f737422', NULL, NULL, NULL, NULL, NULL, false, false, NULL),
	(47, '2027-01-02 16:20:04.05361+00', 14, false, 'released-forms', 'strict-saved', '\x0175008054059f7b4fb261ee01fd19e2980efc61031ab11825bb438ea3246a99', NULL, 'sql:jobs', NULL, '\x227374726963742d736176656422', NULL, NULL, NULL, NULL, NULL, false, false, NULL),
	(48, '2027-01-02 16:20:04.083551+00', 13, false, 'released-forms', 'strict-lost', '\x6767799b31bb3da6acc6b166b38ae38da34bea9de1e13bfa74b7cecc4cf5e374', NULL, 'sql:jobs', NULL, '\x227374726963742d6c6f737422', NULL, NULL, NULL, NULL, NULL, false, false, NULL),
	(49, '2027-01-02 16:20:04.117165+00', 15, false, 'released-forms', 'options-saved', '\x0d10a13210c865f214f3959ab951a0a6f0919b2318c494343f204a5e53240c37', NULL, 'sql:jobs', NULL, '\x226f7074696f6e732d736176656422', NULL, NULL, NULL, NULL, NULL, false, false, NULL),
	(50, '2027-01-02 16:20:04.141697+00', 14, false, 'released-forms', 'options-lost', '\xc0e7b5adb270ced58604dc956174aabe04ab08d04aad1d0011e4f80bd654a4ae', NULL, 'sql:jobs', NULL, '\x226f7074696f6e732d6c6f737422', NULL, NULL, NULL, NULL, NULL, false, false, NULL),
	(51, '2027-01-02 16:20:04.171712+00', 14, false, 'released-forms', 'prompt-saved', '\x48766793a535b691e1e08e5d24b42fee82274ce6f9d44856a10cd71591ef6f40', NULL, 'sql:jobs', NULL, '\x2270726f6d70742d736176656422', NULL, NULL, NULL, NULL, NULL, false, false, NULL),
	(52, '2027-01-02 16:20:04.204903+00', 13, false, 'released-forms', 'prompt-lost', '\x6a67cdba7ed1a5454bffbe3b3c813d747cb6c676fdac5518cbb0a5deea4a4e14', NULL, 'sql:jobs', NULL, '\x2270726f6d70742d6c6f737422', NULL, NULL, NULL, NULL, NULL, false, false, NULL),
	(53, '2027-01-02 16:20:04.236028+00', 14, false, 'released-forms', 'object-saved', '\x9dffb8db4d929236ed1e6c1b732afd966613c807b773a7640abdf29b1d1188dc', NULL, 'sql:jobs', NULL, '\x226f626a6563742d736176656422', NULL, NULL, NULL, NULL, NULL, false, false, NULL),
	(54, '2027-01-02 16:20:04.272186+00', 13, false, 'released-forms', 'object-lost', '\x396d9de2da4f4e1835db1a3b33b2cea72f34f90af35a8fe389147a84923be631', NULL, 'sql:jobs', NULL, '\x226f626a6563742d6c6f737422', NULL, NULL, NULL, NULL, NULL, false, false, NULL),
	(55, '2027-01-02 16:20:04.324629+00', 12, false, 'released-forms', 'line-saved', '\xe72ae86b91038bbaf0d780159db575ff3bc43b6692094e99884957fbdbff7f5c', NULL, 'sql:jobs', NULL, '\x226c696e652d736176656422', NULL, NULL, NULL, NULL, NULL, false, false, NULL),
	(56, '2027-01-02 16:20:04.348357+00', 11, false, 'released-forms', 'line-lost', '\xba678b52f2a67285f1b767ce9a5ea45592d88b1f2bc8eb9624e992aa8d5fbfe0', NULL, 'sql:jobs', NULL, '\x226c696e652d6c6f737422', NULL, NULL, NULL, NULL, NULL, false, false, NULL),
	(57, '2027-01-02 16:20:07.602082+00', 14, false, 'released-text', 'text-pending', '\x36c4e387c44e11bac8982aa9158d73c550b7c614478e283808fc837313c21b71', NULL, 'sql:jobs', NULL, '\x22746578742d70656e64696e6722', NULL, NULL, NULL, NULL, NULL, false, false, NULL);

INSERT INTO waybill.job_group OVERRIDING SYSTEM VALUE VALUES
	(1, '2027-01-02 16:19:46.062959+00', '2027-01-02 16:19:46.111882+00', 0, NULL, false, 'ask.say-word-92202c6a15352021.025b94046fa9', 'say-word-92202c6a15352021', NULL, NULL),
	(2, '2027-01-02 16:19:48.624364+00', '2027-01-02 16:19:48.670597+00', 0, NULL, false, 'ask.say-word-aa28b27778381ea1.025b94046fa9', 'say-word-aa28b27778381ea1', NULL, NULL),
	(3, '2027-01-02 16:20:00.537693+00', '2027-01-02 16:20:01.626893+00', 0, NULL, false, 'released-budgets', 'march', NULL, NULL);

INSERT INTO waybill.lease VALUES
	('2027-01-02 16:19:46.15223+00', '2027-01-02 16:20:06.15223+00', 'ask.say-word-92202c6a15352021.025b94046fa9'),
	('2027-01-02 16:19:48.706674+00', '2027-01-02 16:20:08.706674+00', 'ask.say-word-aa28b27778381ea1.025b94046fa9'),
	('2027-01-02 16:19:52.398411+00', '2027-01-02 16:20:12.398411+00', 'released-parked'),
	('2027-01-02 16:19:52.530418+00', '2027-01-02 16:20:12.530418+00', 'released-parked'),
	('2027-01-02 16:19:52.614406+00', '2027-01-02 16:20:12.614406+00', 'released-parked'),
	('2027-01-02 16:19:52.676378+00', '2027-01-02 16:20:12.676378+00', 'released-parked'),
	('2027-01-02 16:19:53.055803+00', '2027-01-02 16:20:13.090441+00', 'released-children'),
	('2027-01-02 16:19:53.316986+00', '2027-01-02 16:20:13.316986+00', 'released-text'),
	('2027-01-02 16:19:53.744779+00', '2027-01-02 16:20:13.744779+00', 'released-text'),
	('2027-01-02 16:19:53.861845+00', '2027-01-02 16:20:13.861845+00', 'released-object'),
	('2027-01-02 16:19:55.344855+00', '2027-01-02 16:20:15.344855+00', 'released-parked'),
	('2027-01-02 16:19:55.754662+00', '2027-01-02 16:20:15.754662+00', 'released-service'),
	('2027-01-02 16:19:56.028821+00', '2027-01-02 16:20:16.028821+00', 'released-hook'),
	('2027-01-02 16:19:56.059922+00', '2027-01-02 16:20:16.059922+00', 'released-capped'),
	('2027-01-02 16:19:56.086378+00', '2027-01-02 16:20:16.086378+00', 'released-hook'),
	('2027-01-02 16:19:56.328707+00', '2027-01-02 16:20:16.328707+00', 'released-capped'),
	('2027-01-02 16:19:56.378303+00', '2027-01-02 16:20:16.378303+00', 'released-capped'),
	('2027-01-02 16:19:56.611851+00', '2027-01-02 16:20:16.611851+00', 'released-unset'),
	('2027-01-02 16:19:56.647666+00', '2027-01-02 16:20:16.647666+00', 'released-named'),
	('2027-01-02 16:19:56.692341+00', '2027-01-02 16:20:16.692341+00', 'released-unset'),
	('2027-01-02 16:19:56.709991+00', '2027-01-02 16:20:16.709991+00', 'released-named'),
	('2027-01-02 16:19:56.810802+00', '2027-01-02 16:20:16.810802+00', 'released-named'),
	('2027-01-02 16:19:56.885571+00', '2027-01-02 16:20:16.885571+00', 'released-named'),
	('2027-01-02 16:19:57.645809+00', '2027-01-02 16:20:17.645809+00', 'released-hook'),
	('2027-01-02 16:19:59.163954+00', '2027-01-02 16:20:19.163954+00', 'released-budgets'),
	('2027-01-02 16:19:59.616385+00', '2027-01-02 16:20:19.616385+00', 'released-hook'),
	('2027-01-02 16:20:01.650252+00', '2027-01-02 16:20:21.650252+00', 'released-budgets'),
	('2027-01-02 16:20:02.049176+00', '2027-01-02 16:20:22.049176+00', 'released-named'),
	('2027-01-02 16:20:02.349+00', '2027-01-02 16:20:22.349+00', 'released-text'),
	('2027-01-02 16:20:02.391617+00', '2027-01-02 16:20:22.391617+00', 'released-text'),
	('2027-01-02 16:20:02.432094+00', '2027-01-02 16:20:22.432094+00', 'released-last'),
	('2027-01-02 16:20:02.728516+00', '2027-01-02 16:20:22.728516+00', 'released-last'),
	('2027-01-02 16:20:03.006268+00', '2027-01-02 16:20:23.006268+00', 'released-last'),
	('2027-01-02 16:20:03.541036+00', '2027-01-02 16:20:23.541036+00', 'released-hook'),
	('2027-01-02 16:20:03.711197+00', '2027-01-02 16:20:23.711197+00', 'released-last'),
	('2027-01-02 16:20:03.738206+00', '2027-01-02 16:20:23.738206+00', 'released-last'),
	('2027-01-02 16:20:03.776816+00', '2027-01-02 16:20:23.776816+00', 'released-last'),
	('2027-01-02 16:20:03.803168+00', '2027-01-02 16:20:23.803168+00', 'released-forms'),
	('2027-01-02 16:20:03.84546+00', '2027-01-02 16:20:23.84546+00', 'released-forms'),
	('2027-01-02 16:20:03.908918+00', '2027-01-02 16:20:23.908918+00', 'released-forms'),
	('2027-01-02 16:20:03.95252+00', '2027-01-02 16:20:23.95252+00', 'released-forms'),
	('2027-01-02 16:20:03.986283+00', '2027-01-02 16:20:23.986283+00', 'released-forms'),
	('2027-01-02 16:20:04.017409+00', '2027-01-02 16:20:24.017409+00', 'released-forms'),
	('2027-01-02 16:20:04.067248+00', '2027-01-02 16:20:24.067248+00', 'released-forms'),
	('2027-01-02 16:20:04.097294+00', '2027-01-02 16:20:24.097294+00', 'released-forms'),
	('2027-01-02 16:20:04.128349+00', '2027-01-02 16:20:24.128349+00', 'released-forms'),
	('2027-01-02 16:20:04.153076+00', '2027-01-02 16:20:24.153076+00', 'released-forms'),
	('2027-01-02 16:20:04.180991+00', '2027-01-02 16:20:24.180991+00', 'released-forms'),
	('2027-01-02 16:20:04.221656+00', '2027-01-02 16:20:24.221656+00', 'released-forms'),
	('2027-01-02 16:20:04.251332+00', '2027-01-02 16:20:24.251332+00', 'released-forms'),
	('2027-01-02 16:20:04.298758+00', '2027-01-02 16:20:24.298758+00', 'released-forms'),
	('2027-01-02 16:20:04.338882+00', '2027-01-02 16:20:24.338882+00', 'released-forms'),
	('2027-01-02 16:20:04.36252+00', '2027-01-02 16:20:24.36252+00', 'released-forms');

INSERT INTO waybill.live VALUES
	(15, 'infinity', NULL, 'infinity', '2027-01-02 16:19:53.055803+00', '2027-01-02 16:19:53.055803+00', '2027-01-02 16:19:53.131944+00', '2027-01-02 16:19:53.149048+00', NULL, NULL, 2, 1, NULL, 0, 0, 0, 0, 0, 'released-children', 'parked', 'host:31254#5/ch17', NULL, 1, false, NULL, NULL, 12, true, NULL, false, NULL, NULL, NULL, false),
	(13, '2027-01-02 17:19:55.697986+00', NULL, '2027-01-02 17:19:55.697986+00', '2027-01-02 16:19:55.344855+00', '2027-01-02 16:19:52.676378+00', '2027-01-02 16:19:55.369568+00', '2027-01-02 16:19:55.38211+00', NULL, NULL, 8, 2, NULL, 0, 0, 0, 0, 0, 'released-parked', 'pending', 'host:31254#2/ch24', 'model refusing (alone) is paused (key); `waybill status` says why', 1, true, 'refusing alone', NULL, NULL, true, NULL, false, NULL, NULL, NULL, false),
	(11, '2027-01-03 16:19:53.037273+00', NULL, '2027-01-03 16:19:53.037273+00', '2027-01-02 16:19:52.530418+00', '2027-01-02 16:19:52.530418+00', '2027-01-02 16:19:52.596977+00', '2027-01-02 16:19:52.607349+00', NULL, NULL, 5, 1, NULL, 0, 0, 0, 0, 0, 'released-parked', 'parked', 'host:31254#2/ch24', NULL, 1, false, NULL, NULL, NULL, true, NULL, false, NULL, NULL, NULL, false),
	(9, '2027-02-01 16:19:53.037273+00', NULL, '2027-02-01 16:19:53.037273+00', '2027-01-02 16:19:52.530418+00', '2027-01-02 16:19:52.530418+00', '2027-01-02 16:19:52.596977+00', '2027-01-02 16:19:52.607349+00', NULL, NULL, 3, 1, NULL, 0, 0, 0, 0, 0, 'released-parked', 'parked', 'host:31254#2/ch24', NULL, 1, false, NULL, NULL, NULL, true, NULL, false, NULL, NULL, NULL, false),
	(8, 'infinity', NULL, 'infinity', '2027-01-02 16:19:52.398411+00', '2027-01-02 16:19:52.398411+00', '2027-01-02 16:19:52.511108+00', '2027-01-02 16:19:52.607349+00', NULL, NULL, 2, 1, NULL, 0, 0, 0, 0, 0, 'released-parked', 'parked', 'host:31254#2/ch24', NULL, 1, false, NULL, NULL, NULL, true, NULL, false, NULL, NULL, NULL, false),
	(10, '2027-01-03 16:19:53.037273+00', NULL, '2027-01-03 16:19:53.037273+00', '2027-01-02 16:19:52.530418+00', '2027-01-02 16:19:52.530418+00', '2027-01-02 16:19:52.596977+00', '2027-01-02 16:19:52.607349+00', NULL, NULL, 4, 1, NULL, 0, 0, 0, 0, 0, 'released-parked', 'parked', 'host:31254#2/ch24', NULL, 1, false, NULL, NULL, NULL, true, NULL, false, NULL, NULL, NULL, false),
	(7, 'infinity', NULL, 'infinity', '2027-01-02 16:19:52.398411+00', '2027-01-02 16:19:52.398411+00', NULL, '2027-01-02 16:19:52.502578+00', NULL, NULL, 1, 1, NULL, 0, 0, 0, 0, 0, 'released-parked', 'parked', 'host:31254#2/ch24', NULL, 1, false, NULL, NULL, NULL, true, NULL, false, NULL, NULL, NULL, false),
	(12, 'infinity', NULL, 'infinity', '2027-01-02 16:19:52.614406+00', '2027-01-02 16:19:52.614406+00', NULL, '2027-01-02 16:19:52.63108+00', NULL, NULL, 6, 1, NULL, 0, 0, 0, 0, 0, 'released-parked', 'parked', 'host:31254#2/ch24', NULL, 1, false, NULL, NULL, NULL, true, NULL, false, NULL, NULL, NULL, false),
	(17, '2027-01-02 16:19:53.738076+00', NULL, NULL, '2027-01-02 16:19:53.744779+00', '2027-01-02 16:19:53.316986+00', '2027-01-02 16:19:53.756528+00', '2027-01-02 16:19:53.347216+00', NULL, NULL, 1, 2, 2, 0, 0, 0, 0, 0, 'released-text', 'queued', 'host:31254#8/ch18', 'model refusing is paused (key); `waybill status` says why', 0, false, NULL, NULL, NULL, false, NULL, false, NULL, NULL, NULL, false),
	(22, '2027-01-02 16:19:56.374343+00', NULL, NULL, '2027-01-02 16:19:56.378303+00', '2027-01-02 16:19:56.328707+00', '2027-01-02 16:19:56.384918+00', '2027-01-02 16:19:56.343786+00', NULL, NULL, 2, 2, 2, 0, 0, 0, 0, 0, 'released-capped', 'queued', 'host:31254#19/ch15', 'model capped is paused (budget); `waybill status` says why', 0, false, NULL, NULL, NULL, false, NULL, false, NULL, NULL, NULL, false),
	(18, '2027-01-02 17:19:54.046914+00', NULL, '2027-01-02 17:19:54.046914+00', '2027-01-02 16:19:53.861845+00', '2027-01-02 16:19:53.861845+00', '2027-01-02 16:19:53.884111+00', '2027-01-02 16:19:53.884806+00', NULL, NULL, 1, 1, NULL, 0, 0, 0, 0, 0, 'released-object', 'pending', 'host:31254#11/ch26', 'model refusing is paused (key); `waybill status` says why', 0, false, 'refusing ', NULL, NULL, false, NULL, false, NULL, NULL, NULL, false),
	(19, '2027-01-02 17:19:55.926818+00', NULL, '2027-01-02 17:19:55.926818+00', '2027-01-02 16:19:55.754662+00', '2027-01-02 16:19:55.754662+00', '2027-01-02 16:19:55.775749+00', '2027-01-02 16:19:55.777364+00', NULL, NULL, 1, 1, NULL, 0, 0, 0, 0, 0, 'released-service', 'pending', 'host:31254#14/ch16', 'service http://127.0.0.1:19092 is paused (down); `waybill status` says why', 0, false, 'http://127.0.0.1:19092 ', NULL, NULL, false, NULL, false, NULL, NULL, NULL, false),
	(23, '2027-01-02 16:19:56.680906+00', NULL, NULL, '2027-01-02 16:19:56.692341+00', '2027-01-02 16:19:56.611851+00', '2027-01-02 16:19:56.713347+00', '2027-01-02 16:19:56.628958+00', NULL, NULL, 1, 2, 2, 0, 0, 0, 0, 0, 'released-unset', 'queued', 'host:31254#23/ch19', 'model unset is not set up: set waybill.model.unset.url to the server, or waybill.model.unset.key for OpenAI''s own', 0, false, NULL, NULL, NULL, false, NULL, false, NULL, NULL, NULL, false),
	(25, '2027-01-02 17:19:56.841433+00', NULL, '2027-01-02 17:19:56.841433+00', '2027-01-02 16:19:56.709991+00', '2027-01-02 16:19:56.709991+00', NULL, '2027-01-02 16:19:56.72731+00', NULL, NULL, 2, 1, NULL, 0, 0, 0, 0, 0, 'released-named', 'pending', 'host:31254#25/ch21', 'model capped (alone) is paused (budget); `waybill status` says why', 0, false, 'capped alone', NULL, NULL, false, NULL, false, NULL, NULL, NULL, false),
	(27, '2027-01-02 17:19:57.182755+00', NULL, '2027-01-02 17:19:57.182755+00', '2027-01-02 16:19:56.885571+00', '2027-01-02 16:19:56.885571+00', NULL, '2027-01-02 16:19:56.896338+00', NULL, NULL, 4, 1, NULL, 0, 0, 0, 0, 0, 'released-named', 'pending', 'host:31254#25/ch21', 'model limited (alone) is paused (quota); `waybill status` says why', 0, false, 'limited alone', NULL, NULL, false, NULL, false, NULL, NULL, NULL, false),
	(24, '2027-01-02 17:19:56.782192+00', NULL, '2027-01-02 17:19:56.782192+00', '2027-01-02 16:19:56.647666+00', '2027-01-02 16:19:56.647666+00', NULL, '2027-01-02 16:19:56.673284+00', NULL, NULL, 1, 1, NULL, 0, 0, 0, 0, 0, 'released-named', 'pending', 'host:31254#25/ch21', 'model unset is not set up: set waybill.model.unset.url to the server, or waybill.model.unset.key for OpenAI''s own', 0, false, 'unset alone', NULL, NULL, false, NULL, false, NULL, NULL, NULL, false),
	(26, '2027-01-02 17:19:56.944502+00', NULL, '2027-01-02 17:19:56.944502+00', '2027-01-02 16:19:56.810802+00', '2027-01-02 16:19:56.810802+00', '2027-01-02 16:19:56.836923+00', '2027-01-02 16:19:56.838289+00', NULL, NULL, 3, 1, NULL, 0, 0, 0, 0, 0, 'released-named', 'pending', 'host:31254#25/ch21', 'model halfpriced is not set up: its dailyBudget needs a price for ''alone''; write alone=PRICE in waybill.model.halfpriced.inputPrice and .outputPrice', 0, false, 'halfpriced alone', NULL, NULL, false, NULL, false, NULL, NULL, NULL, false),
	(28, '2027-01-02 17:19:59.338034+00', NULL, '2027-01-02 17:19:59.338034+00', '2027-01-02 16:19:59.163954+00', '2027-01-02 16:19:59.163954+00', NULL, '2027-01-02 16:19:59.195599+00', NULL, NULL, 1, 1, NULL, 0, 0, 0, 0, 0, 'released-budgets', 'pending', 'host:31254#30/ch20', 'the daily budget of the tenant acme is spent', 0, false, '$tenant acme', NULL, NULL, false, 'acme', false, 'tacme', 28, NULL, false),
	(20, '2027-01-02 16:20:03.538145+00', NULL, NULL, '2027-01-02 16:20:03.541036+00', '2027-01-02 16:19:56.028821+00', '2027-01-02 16:20:03.548135+00', '2027-01-02 16:20:03.512325+00', NULL, NULL, 1, 5, 5, 0, 0, 0, 0, 0, 'released-hook', 'queued', 'host:31254#36/ch38', 'service http://127.0.0.1:19092 is paused (down); `waybill status` says why', 0, true, NULL, NULL, NULL, false, NULL, false, NULL, NULL, NULL, false),
	(29, '2027-01-02 16:19:59.43949+00', NULL, '2027-01-03 16:19:59.453649+00', NULL, NULL, NULL, NULL, NULL, NULL, NULL, 0, NULL, 0, 0, 0, 0, 0, 'released-budgets', 'pending', NULL, NULL, 0, false, '$tenant acme', NULL, NULL, false, 'acme', false, 'tacme', 29, NULL, false),
	(30, '2027-01-02 17:20:01.799625+00', NULL, '2027-01-02 17:20:01.799625+00', '2027-01-02 16:20:01.650252+00', '2027-01-02 16:20:01.650252+00', NULL, '2027-01-02 16:20:01.667834+00', NULL, NULL, 2, 1, NULL, 0, 0, 0, 0, 0, 'released-budgets', 'pending', 'host:31254#30/ch20', 'the budget of the group march is spent', 0, false, '$group released-budgets march', 3, NULL, false, NULL, false, 'g3', 30, NULL, false),
	(31, '2027-01-02 16:20:01.935641+00', NULL, '2027-01-03 16:20:01.967274+00', NULL, NULL, NULL, NULL, NULL, NULL, NULL, 0, NULL, 0, 0, 0, 0, 0, 'released-budgets', 'pending', NULL, NULL, 0, false, '$group released-budgets march', 3, NULL, false, NULL, false, 'g3', 31, NULL, false),
	(32, '2027-01-02 17:20:02.135067+00', NULL, '2027-01-02 17:20:02.135067+00', '2027-01-02 16:20:02.049176+00', '2027-01-02 16:20:02.049176+00', NULL, '2027-01-02 16:20:02.073278+00', NULL, NULL, 5, 1, NULL, 0, 0, 0, 0, 0, 'released-named', 'pending', 'host:31254#25/ch21', 'the daily budget of the tenant bolt needs a price for the model; write alone=PRICE in waybill.model.unpriced.inputPrice and .outputPrice', 0, false, '$price -8034398856079867572 $tenant bolt', NULL, NULL, false, 'bolt', false, 'tbolt', 32, NULL, false),
	(33, '2027-01-02 16:20:02.333221+00', NULL, NULL, '2027-01-02 16:20:02.349+00', '2027-01-02 16:20:02.349+00', '2027-01-02 16:20:02.361669+00', NULL, NULL, NULL, NULL, 1, 1, 0, 0, 0, 0, 0, 'released-text', 'queued', NULL, NULL, 0, false, NULL, NULL, NULL, false, NULL, false, NULL, NULL, NULL, false),
	(34, '2027-01-02 16:20:02.373535+00', NULL, NULL, '2027-01-02 16:20:02.391617+00', '2027-01-02 16:20:02.391617+00', '2027-01-02 16:20:02.401283+00', NULL, NULL, NULL, NULL, 1, 1, 0, 0, 0, 0, 0, 'released-text', 'queued', NULL, NULL, 0, false, NULL, NULL, NULL, false, 'cleo', false, 'tcleo', 34, NULL, false),
	(35, '2027-01-02 18:20:02.639801+00', NULL, '2027-01-02 18:20:02.639801+00', '2027-01-02 16:20:02.432094+00', '2027-01-02 16:20:02.432094+00', '2027-01-02 16:20:02.449791+00', '2027-01-02 16:20:02.452603+00', NULL, NULL, 1, 1, NULL, 0, 1, 1, 0, 0, 'released-last', 'pending', 'host:31254#34/ch14', 'CallFailed: service http://127.0.0.1:19091: HTTP 500: Something broke', 0, false, NULL, NULL, NULL, false, NULL, false, NULL, NULL, NULL, false),
	(37, '2027-01-02 18:20:03.53217+00', NULL, '2027-01-02 18:20:03.53217+00', '2027-01-02 16:20:03.006268+00', '2027-01-02 16:20:03.006268+00', '2027-01-02 16:20:03.022928+00', '2027-01-02 16:20:03.023979+00', NULL, NULL, 3, 1, NULL, 0, 0, 0, 0, 0, 'released-last', 'pending', 'host:31254#34/ch14', 'model default: HTTP 429: Slow down', 0, false, NULL, NULL, NULL, false, NULL, false, NULL, NULL, NULL, false),
	(36, '2027-01-02 18:20:02.905033+00', NULL, '2027-01-02 18:20:02.905033+00', '2027-01-02 16:20:02.728516+00', '2027-01-02 16:20:02.728516+00', '2027-01-02 16:20:02.738012+00', '2027-01-02 16:20:02.74051+00', NULL, NULL, 2, 1, NULL, 0, 0, 0, 0, 0, 'released-last', 'pending', 'host:31254#34/ch14', 'service http://127.0.0.1:19091: HTTP 429: Slow down', 0, false, NULL, NULL, NULL, false, NULL, false, NULL, NULL, NULL, false),
	(38, '2027-01-02 16:20:03.698087+00', NULL, NULL, '2027-01-02 16:20:03.711197+00', '2027-01-02 16:20:03.711197+00', '2027-01-02 16:20:03.716841+00', '2027-01-02 16:20:03.717958+00', -8034398856079867572, 32, 4, 1, NULL, 0, 1, 0, 0, 0, 'released-last', 'running', 'host:31254#34/ch14', NULL, 0, false, NULL, NULL, NULL, false, NULL, false, NULL, NULL, NULL, false),
	(48, '2027-01-02 16:20:04.083551+00', NULL, NULL, '2027-01-02 16:20:04.097294+00', '2027-01-02 16:20:04.097294+00', NULL, '2027-01-02 16:20:04.102787+00', -8034398856079867572, 42, 8, 1, NULL, 0, 1, 0, 0, 0, 'released-forms', 'running', 'host:31254#38/ch23', NULL, 0, false, NULL, NULL, NULL, false, NULL, false, NULL, NULL, NULL, false),
	(39, '2027-01-02 16:20:03.727089+00', NULL, NULL, '2027-01-02 16:20:03.738206+00', '2027-01-02 16:20:03.738206+00', '2027-01-02 16:20:03.746047+00', '2027-01-02 16:20:03.746897+00', -8034398856079867572, 33, 5, 1, NULL, 0, 1, 0, 0, 0, 'released-last', 'running', 'host:31254#34/ch14', NULL, 0, false, NULL, NULL, NULL, false, NULL, false, NULL, NULL, NULL, false),
	(44, '2027-01-02 16:20:03.933981+00', NULL, NULL, '2027-01-02 16:20:03.95252+00', '2027-01-02 16:20:03.95252+00', '2027-01-02 16:20:03.961891+00', '2027-01-02 16:20:03.962042+00', -8034398856079867572, 38, 4, 1, NULL, 0, 1, 0, 0, 0, 'released-forms', 'running', 'host:31254#38/ch23', NULL, 0, false, NULL, NULL, NULL, false, NULL, false, NULL, NULL, NULL, false),
	(40, '2027-01-02 16:20:03.755367+00', NULL, NULL, '2027-01-02 16:20:03.776816+00', '2027-01-02 16:20:03.776816+00', '2027-01-02 16:20:03.798998+00', '2027-01-02 16:20:03.805947+00', -8034398856079867572, 34, 6, 1, NULL, 0, 1, 0, 0, 0, 'released-last', 'running', 'host:31254#34/ch14', NULL, 0, false, NULL, NULL, NULL, false, NULL, false, NULL, NULL, NULL, false),
	(41, '2027-01-02 16:20:03.783596+00', NULL, NULL, '2027-01-02 16:20:03.803168+00', '2027-01-02 16:20:03.803168+00', '2027-01-02 16:20:03.831735+00', '2027-01-02 16:20:03.83265+00', -8034398856079867572, 35, 1, 1, NULL, 0, 1, 0, 0, 0, 'released-forms', 'running', 'host:31254#38/ch23', NULL, 0, false, NULL, NULL, NULL, false, NULL, false, NULL, NULL, NULL, false),
	(42, '2027-01-02 16:20:03.831046+00', NULL, NULL, '2027-01-02 16:20:03.84546+00', '2027-01-02 16:20:03.84546+00', '2027-01-02 16:20:03.862751+00', '2027-01-02 16:20:03.869501+00', -8034398856079867572, 36, 2, 1, NULL, 0, 1, 0, 0, 0, 'released-forms', 'running', 'host:31254#38/ch23', NULL, 0, false, NULL, NULL, NULL, false, NULL, false, NULL, NULL, NULL, false),
	(43, '2027-01-02 16:20:03.884539+00', NULL, NULL, '2027-01-02 16:20:03.908918+00', '2027-01-02 16:20:03.908918+00', '2027-01-02 16:20:03.925179+00', '2027-01-02 16:20:03.930008+00', -8034398856079867572, 37, 3, 1, NULL, 0, 1, 0, 0, 0, 'released-forms', 'running', 'host:31254#38/ch23', NULL, 0, false, NULL, NULL, NULL, false, NULL, false, NULL, NULL, NULL, false),
	(45, '2027-01-02 16:20:03.968691+00', NULL, NULL, '2027-01-02 16:20:03.986283+00', '2027-01-02 16:20:03.986283+00', '2027-01-02 16:20:03.990513+00', '2027-01-02 16:20:03.991068+00', -8034398856079867572, 39, 5, 1, NULL, 0, 1, 0, 0, 0, 'released-forms', 'running', 'host:31254#38/ch23', NULL, 0, false, NULL, NULL, NULL, false, NULL, false, NULL, NULL, NULL, false),
	(46, '2027-01-02 16:20:04.002967+00', NULL, NULL, '2027-01-02 16:20:04.017409+00', '2027-01-02 16:20:04.017409+00', NULL, '2027-01-02 16:20:04.032676+00', -8034398856079867572, 40, 6, 1, NULL, 0, 1, 0, 0, 0, 'released-forms', 'running', 'host:31254#38/ch23', NULL, 0, false, NULL, NULL, NULL, false, NULL, false, NULL, NULL, NULL, false),
	(47, '2027-01-02 16:20:04.05361+00', NULL, NULL, '2027-01-02 16:20:04.067248+00', '2027-01-02 16:20:04.067248+00', '2027-01-02 16:20:04.075814+00', '2027-01-02 16:20:04.076883+00', -8034398856079867572, 41, 7, 1, NULL, 0, 1, 0, 0, 0, 'released-forms', 'running', 'host:31254#38/ch23', NULL, 0, false, NULL, NULL, NULL, false, NULL, false, NULL, NULL, NULL, false),
	(49, '2027-01-02 16:20:04.117165+00', NULL, NULL, '2027-01-02 16:20:04.128349+00', '2027-01-02 16:20:04.128349+00', '2027-01-02 16:20:04.133615+00', '2027-01-02 16:20:04.134642+00', -8034398856079867572, 43, 9, 1, NULL, 0, 1, 0, 0, 0, 'released-forms', 'running', 'host:31254#38/ch23', NULL, 0, false, NULL, NULL, NULL, false, NULL, false, NULL, NULL, NULL, false),
	(50, '2027-01-02 16:20:04.141697+00', NULL, NULL, '2027-01-02 16:20:04.153076+00', '2027-01-02 16:20:04.153076+00', '2027-01-02 16:20:04.160052+00', '2027-01-02 16:20:04.164617+00', -8034398856079867572, 44, 10, 1, NULL, 0, 1, 0, 0, 0, 'released-forms', 'running', 'host:31254#38/ch23', NULL, 0, false, NULL, NULL, NULL, false, NULL, false, NULL, NULL, NULL, false),
	(51, '2027-01-02 16:20:04.171712+00', NULL, NULL, '2027-01-02 16:20:04.180991+00', '2027-01-02 16:20:04.180991+00', '2027-01-02 16:20:04.191258+00', '2027-01-02 16:20:04.192995+00', -8034398856079867572, 45, 11, 1, NULL, 0, 1, 0, 0, 0, 'released-forms', 'running', 'host:31254#38/ch23', NULL, 0, false, NULL, NULL, NULL, false, NULL, false, NULL, NULL, NULL, false),
	(52, '2027-01-02 16:20:04.204903+00', NULL, NULL, '2027-01-02 16:20:04.221656+00', '2027-01-02 16:20:04.221656+00', NULL, '2027-01-02 16:20:04.228124+00', -8034398856079867572, 46, 12, 1, NULL, 0, 1, 0, 0, 0, 'released-forms', 'running', 'host:31254#38/ch23', NULL, 0, false, NULL, NULL, NULL, false, NULL, false, NULL, NULL, NULL, false),
	(53, '2027-01-02 16:20:04.236028+00', NULL, NULL, '2027-01-02 16:20:04.251332+00', '2027-01-02 16:20:04.251332+00', '2027-01-02 16:20:04.261124+00', '2027-01-02 16:20:04.263832+00', -8034398856079867572, 47, 13, 1, NULL, 0, 1, 0, 0, 0, 'released-forms', 'running', 'host:31254#38/ch23', NULL, 0, false, NULL, NULL, NULL, false, NULL, false, NULL, NULL, NULL, false),
	(54, '2027-01-02 16:20:04.272186+00', NULL, NULL, '2027-01-02 16:20:04.298758+00', '2027-01-02 16:20:04.298758+00', NULL, '2027-01-02 16:20:04.308583+00', -8034398856079867572, 48, 14, 1, NULL, 0, 1, 0, 0, 0, 'released-forms', 'running', 'host:31254#38/ch23', NULL, 0, false, NULL, NULL, NULL, false, NULL, false, NULL, NULL, NULL, false),
	(55, '2027-01-02 16:20:04.324629+00', NULL, NULL, '2027-01-02 16:20:04.338882+00', '2027-01-02 16:20:04.338882+00', '2027-01-02 16:20:04.344773+00', '2027-01-02 16:20:04.3474+00', -8034398856079867572, 49, 15, 1, NULL, 0, 1, 0, 0, 0, 'released-forms', 'running', 'host:31254#38/ch23', NULL, 0, false, NULL, NULL, NULL, false, NULL, false, NULL, NULL, NULL, false),
	(56, '2027-01-02 16:20:04.348357+00', NULL, NULL, '2027-01-02 16:20:04.36252+00', '2027-01-02 16:20:04.36252+00', '2027-01-02 16:20:04.370114+00', '2027-01-02 16:20:04.373083+00', -8034398856079867572, 50, 16, 1, NULL, 0, 1, 0, 0, 0, 'released-forms', 'running', 'host:31254#38/ch23', NULL, 0, false, NULL, NULL, NULL, false, NULL, false, NULL, NULL, NULL, false),
	(57, '2027-01-02 16:20:07.602082+00', NULL, '2027-01-02 16:20:07.602082+00', NULL, NULL, NULL, NULL, NULL, NULL, NULL, 0, NULL, 0, 0, 0, 0, 0, 'released-text', 'pending', NULL, NULL, 0, false, NULL, NULL, NULL, false, NULL, false, NULL, NULL, NULL, false);

INSERT INTO waybill.migration VALUES
	(0, NULL, '<< Flyway Schema Creation >>', 'SCHEMA', '"waybill"', NULL, 'jobs', '2027-01-02 16:19:44.552818', 0, true),
	(1, '1', 'ledger', 'SQL', 'V1__ledger.sql', 1337661248, 'jobs', '2027-01-02 16:19:44.552818', 30, true),
	(2, '2', 'models', 'SQL', 'V2__models.sql', -1914584498, 'jobs', '2027-01-02 16:19:44.552818', 11, true),
	(3, '3', 'http', 'SQL', 'V3__http.sql', 330182809, 'jobs', '2027-01-02 16:19:44.552818', 5, true),
	(4, '4', 'incompatible narrow rows', 'SQL', 'V4__incompatible_narrow_rows.sql', -384779347, 'jobs', '2027-01-02 16:19:44.552818', 40, true),
	(5, '5', 'incompatible checkpoints', 'SQL', 'V5__incompatible_checkpoints.sql', 475444830, 'jobs', '2027-01-02 16:19:44.552818', 9, true),
	(6, '6', 'incompatible parking and groups', 'SQL', 'V6__incompatible_parking_and_groups.sql', 66641221, 'jobs', '2027-01-02 16:19:44.552818', 26, true),
	(7, '7', 'incompatible turns', 'SQL', 'V7__incompatible_turns.sql', -159670389, 'jobs', '2027-01-02 16:19:44.552818', 25, true),
	(8, '8', 'incompatible budgets', 'SQL', 'V8__incompatible_budgets.sql', -544703117, 'jobs', '2027-01-02 16:19:44.552818', 8, true),
	(9, '9', 'incompatible schedules and erasure', 'SQL', 'V9__incompatible_schedules_and_erasure.sql', 785806113, 'jobs', '2027-01-02 16:19:44.552818', 3, true),
	(10, NULL, '1 content', 'SQL', 'R__1_content.sql', -1093152337, 'jobs', '2027-01-02 16:19:44.552818', 4, true),
	(11, NULL, '2 jobs', 'SQL', 'R__2_jobs.sql', 934678908, 'jobs', '2027-01-02 16:19:44.552818', 2, true),
	(12, NULL, '2 store', 'SQL', 'R__2_store.sql', 1969994024, 'jobs', '2027-01-02 16:19:44.552818', 1, true),
	(13, NULL, '3 checkpoints', 'SQL', 'R__3_checkpoints.sql', 1719358742, 'jobs', '2027-01-02 16:19:44.552818', 4, true),
	(14, NULL, '4 calls', 'SQL', 'R__4_calls.sql', 1659425239, 'jobs', '2027-01-02 16:19:44.552818', 4, true),
	(15, NULL, '5 groups', 'SQL', 'R__5_groups.sql', 942325464, 'jobs', '2027-01-02 16:19:44.552818', 2, true),
	(16, NULL, '6 parking', 'SQL', 'R__6_parking.sql', -1903888036, 'jobs', '2027-01-02 16:19:44.552818', 2, true),
	(17, NULL, '7 turns', 'SQL', 'R__7_turns.sql', 1844650601, 'jobs', '2027-01-02 16:19:44.552818', 7, true),
	(18, NULL, '8 budgets', 'SQL', 'R__8_budgets.sql', -1767839542, 'jobs', '2027-01-02 16:19:44.552818', 5, true),
	(19, NULL, '8 erasure', 'SQL', 'R__8_erasure.sql', -324753715, 'jobs', '2027-01-02 16:19:44.552818', 3, true),
	(20, NULL, '8 schedules', 'SQL', 'R__8_schedules.sql', -12489214, 'jobs', '2027-01-02 16:19:44.552818', 0, true),
	(21, NULL, '9 users', 'SQL', 'R__9_users.sql', -787176501, 'jobs', '2027-01-02 16:19:44.552818', 8, true);

INSERT INTO waybill.model VALUES
	('http://127.0.0.1:19092', '{released-hook,released-service}', '2027-01-02 16:20:03.494368+00', '2027-01-02 16:20:03.494368+00', '2027-01-02', 0, NULL, 0, 0, 0),
	('capped', '{released-capped,released-named}', '2027-01-02 16:19:56.136543+00', '2027-01-02 16:19:56.136543+00', '2027-01-02', 0.000400, 0.0004, 100, 20, 0.000400),
	('http://127.0.0.1:19091', '{released-budgets,released-forms,released-last,released-object,released-service,released-text}', '2027-01-02 16:20:04.342441+00', '2027-01-02 16:20:04.342441+00', '2027-01-02', 0, NULL, 0, 0, 0),
	('ask-025b94046fa9', '{ask.say-word-92202c6a15352021.025b94046fa9,ask.say-word-aa28b27778381ea1.025b94046fa9}', '2027-01-02 16:19:48.860691+00', '2027-01-02 16:19:48.857532+00', '2027-01-02', 0.002400, NULL, 600, 120, 0.002400),
	('default', '{released-budgets,released-capped,released-children,released-forms,released-hook,released-last,released-named,released-object,released-parked,released-service,released-text,released-unset}', '2027-01-02 16:20:04.352724+00', '2027-01-02 16:20:04.351671+00', '2027-01-02', 0.019760, NULL, 4000, 800, 0.016000),
	('halfpriced', '{released-named}', '2027-01-02 16:19:56.933394+00', '2027-01-02 16:19:56.933394+00', NULL, 0, NULL, 0, 0, 0),
	('refusing', '{released-object,released-parked,released-text}', '2027-01-02 16:20:04.490664+00', '2027-01-02 16:20:04.490664+00', '2027-01-02', 0, NULL, 0, 0, 0),
	('unpriced', '{released-named}', '2027-01-02 16:20:02.121795+00', '2027-01-02 16:20:02.121795+00', '2027-01-02', 0, NULL, 0, 0, 0),
	('limited', '{released-named}', '2027-01-02 16:19:57.131804+00', '2027-01-02 16:19:57.131804+00', '2027-01-02', 0, NULL, 0, 0, 0),
	('unset', '{released-unset,released-named}', '2027-01-02 16:19:56.668538+00', '2027-01-02 16:19:56.668538+00', NULL, 0, NULL, 0, 0, 0);

INSERT INTO waybill.parked VALUES
	(11, '2027-01-03 16:19:53.037273+00', 86400000, false, false, 'time', '', 'waybill-sleep:1d', '\x5b22626f6479222c22222c225c226f6c642d6d6f64656c28736c656570295c22222c22686561646572222c2243616d656c57617962696c6c48656164657273222c227b7d222c22686561646572222c226b657074222c225c226865616465725c22222c227661726961626c65222c226b657074222c225c227661726961626c655c22225d'),
	(9, '2027-02-01 16:19:53.037273+00', 2592000000, false, false, 'signal', 'in-time', 'waybill-await:in-time', '\x5b22626f6479222c22222c225c226f6c642d6d6f64656c287369676e616c2d696e2d74696d65295c22222c22686561646572222c2243616d656c57617962696c6c48656164657273222c227b7d222c22686561646572222c226b657074222c225c226865616465725c22222c227661726961626c65222c226b657074222c225c227661726961626c655c22225d'),
	(8, 'infinity', NULL, false, false, 'signal', 'approval', 'waybill-await:approval', '\x5b22626f6479222c22222c225c226f6c642d6d6f64656c287369676e616c2d73656e74295c22222c22686561646572222c2243616d656c57617962696c6c48656164657273222c227b7d222c22686561646572222c226b657074222c225c226865616465725c22222c227661726961626c65222c226b657074222c225c227661726961626c655c22225d'),
	(10, '2027-01-03 16:19:53.037273+00', 86400000, false, false, 'signal', 'too-late', 'waybill-await:too-late', '\x5b22626f6479222c22222c225c226f6c642d6d6f64656c287369676e616c2d746f6f2d6c617465295c22222c22686561646572222c2243616d656c57617962696c6c48656164657273222c227b7d222c22686561646572222c226b657074222c225c226865616465725c22222c227661726961626c65222c226b657074222c225c227661726961626c655c22225d'),
	(7, 'infinity', NULL, false, false, 'signal', 'approval', 'waybill-await:approval', '\x5b22626f6479222c22222c225c226f6c642d6d6f64656c287369676e616c295c22222c22686561646572222c2243616d656c57617962696c6c48656164657273222c227b7d222c22686561646572222c226b657074222c225c226865616465725c22222c227661726961626c65222c226b657074222c225c227661726961626c655c22225d'),
	(12, 'infinity', NULL, false, false, 'children', 'released-children', 'waybill-map:released-children', '\x5b22686561646572222c2243616d656c57617962696c6c48656164657273222c227b7d222c22686561646572222c226b657074222c225c226865616465725c22222c227661726961626c65222c226b657074222c225c227661726961626c655c22225d'),
	(15, 'infinity', NULL, false, false, 'signal', 'approval', 'waybill-await:approval', '\x5b22626f6479222c22222c225c22736c6f775c22222c22686561646572222c2243616d656c57617962696c6c48656164657273222c227b7d225d'),
	(13, 'infinity', NULL, true, false, 'signal', 'approval', 'waybill-await:approval', '\x5b22626f6479222c22222c225c226f6c642d6d6f64656c28726566757365642d61667465722d7369676e616c295c22222c22686561646572222c2243616d656c57617962696c6c48656164657273222c227b7d222c22686561646572222c226b657074222c225c226865616465725c22222c227661726961626c65222c226b657074222c225c227661726961626c655c22225d');

INSERT INTO waybill.queue VALUES
	('ask.say-word-92202c6a15352021.025b94046fa9', 'json', true, NULL, NULL, NULL, '2027-01-02 16:19:45.801697+00', 1000, 0, '-infinity', NULL, false),
	('ask.say-word-aa28b27778381ea1.025b94046fa9', 'json', true, NULL, NULL, NULL, '2027-01-02 16:19:48.353657+00', 1000, 0, '-infinity', NULL, false),
	('released-service', 'json', true, NULL, NULL, NULL, '2027-01-02 16:19:51.874633+00', 1000, 0, '-infinity', NULL, false),
	('released-last', 'json', true, NULL, NULL, NULL, '2027-01-02 16:19:52.065836+00', 1000, 0, '-infinity', NULL, false),
	('released-budgets', 'json', true, NULL, NULL, NULL, '2027-01-02 16:19:52.011228+00', 1000, 0, '-infinity', NULL, false),
	('released-parked', 'json', true, NULL, NULL, NULL, '2027-01-02 16:19:51.352916+00', 1000, 0, '-infinity', NULL, false),
	('released-object', 'json', true, NULL, NULL, NULL, '2027-01-02 16:19:51.850935+00', 1000, 0, '-infinity', NULL, false),
	('released-forms', 'json', true, NULL, NULL, NULL, '2027-01-02 16:19:52.12259+00', 1000, 0, '-infinity', NULL, false),
	('released-capped', 'json', true, NULL, NULL, NULL, '2027-01-02 16:19:51.685572+00', 1000, 0, '-infinity', NULL, false),
	('released-hook', 'json', true, NULL, NULL, NULL, '2027-01-02 16:19:51.807298+00', 1000, 0, '-infinity', NULL, false),
	('released-named', 'json', true, NULL, NULL, NULL, '2027-01-02 16:19:51.933427+00', 1000, 0, '-infinity', NULL, false),
	('released-text', 'json', true, NULL, NULL, NULL, '2027-01-02 16:19:51.626405+00', 1000, 0, '-infinity', NULL, false),
	('released-unset', 'json', true, NULL, NULL, NULL, '2027-01-02 16:19:51.73021+00', 1000, 0, '-infinity', NULL, false),
	('released-children', 'json', true, NULL, NULL, NULL, '2027-01-02 16:19:51.605468+00', 1000, 0, '-infinity', NULL, false);

INSERT INTO waybill.queue_spend VALUES
	('ask-025b94046fa9', 'ask.say-word-92202c6a15352021.025b94046fa9', '2027-01-02', 0.001200, 300, 60, 0.001200),
	('ask-025b94046fa9', 'ask.say-word-aa28b27778381ea1.025b94046fa9', '2027-01-02', 0.001200, 300, 60, 0.001200),
	('default', 'released-children', '2027-01-02', 0.000800, 200, 40, 0.000800),
	('default', 'released-text', '2027-01-02', 0.000400, 100, 20, 0.000400),
	('http://127.0.0.1:19091', 'released-text', '2027-01-02', 0, 0, 0, 0),
	('default', 'released-object', '2027-01-02', 0.000400, 100, 20, 0.000400),
	('http://127.0.0.1:19091', 'released-object', '2027-01-02', 0, 0, 0, 0),
	('default', 'released-budgets', '2027-01-02', 0.000800, 200, 40, 0.000800),
	('default', 'released-parked', '2027-01-02', 0.003200, 800, 160, 0.003200),
	('default', 'released-forms', '2027-01-02', 0.003200, 800, 160, 0.003200),
	('default', 'released-service', '2027-01-02', 0.000400, 100, 20, 0.000400),
	('http://127.0.0.1:19091', 'released-service', '2027-01-02', 0, 0, 0, 0),
	('http://127.0.0.1:19092', 'released-service', '2027-01-02', 0, 0, 0, 0),
	('default', 'released-hook', '2027-01-02', 0.000400, 100, 20, 0.000400),
	('http://127.0.0.1:19091', 'released-budgets', '2027-01-02', 0, 0, 0, 0),
	('capped', 'released-capped', '2027-01-02', 0.000400, 100, 20, 0.000400),
	('default', 'released-capped', '2027-01-02', 0.000800, 200, 40, 0.000800),
	('default', 'released-unset', '2027-01-02', 0.000400, 100, 20, 0.000400),
	('default', 'released-named', '2027-01-02', 0.002000, 500, 100, 0.002000),
	('http://127.0.0.1:19092', 'released-hook', '2027-01-02', 0, 0, 0, 0),
	('limited', 'released-named', '2027-01-02', 0, 0, 0, 0),
	('refusing', 'released-parked', '2027-01-02', 0, 0, 0, 0),
	('default', 'released-last', '2027-01-02', 0.003200, 800, 160, 0.003200),
	('refusing', 'released-text', '2027-01-02', 0, 0, 0, 0),
	('http://127.0.0.1:19091', 'released-last', '2027-01-02', 0, 0, 0, 0);

INSERT INTO waybill.queue_turn VALUES
	('ask.say-word-92202c6a15352021.025b94046fa9', 'g1', '', 0, 3, 0, '2027-01-02 16:19:46.161366+00'),
	('ask.say-word-aa28b27778381ea1.025b94046fa9', 'g2', '', 0, 3, 0, '2027-01-02 16:19:48.716307+00'),
	('released-budgets', 'g3', '', 0, 0, 1.0000439870185733, '2027-01-02 16:20:01.993725+00'),
	('released-named', 'tbolt', '', 0, 1, 0, '2027-01-02 16:20:02.055745+00'),
	('released-text', 'tcleo', '', 0, 1, 0, '2027-01-02 16:20:02.394009+00');

INSERT INTO waybill.receipt VALUES
	(13, '2027-01-02 16:19:53.028258+00', 7, 1, false, 'delivery', 'host:31254#2/ch24', 'nack', 'nack sent', 'parked'),
	(11, '2027-01-02 16:19:53.073401+00', 5, 1, false, 'delivery', 'host:31254#2/ch24', 'nack', 'nack sent', 'parked'),
	(9, '2027-01-02 16:19:53.111993+00', 3, 1, false, 'delivery', 'host:31254#2/ch24', 'nack', 'nack sent', 'parked'),
	(8, '2027-01-02 16:19:53.111993+00', 2, 1, false, 'delivery', 'host:31254#2/ch24', 'nack', 'nack sent', 'parked'),
	(10, '2027-01-02 16:19:53.111993+00', 4, 1, false, 'delivery', 'host:31254#2/ch24', 'nack', 'nack sent', 'parked'),
	(7, '2027-01-02 16:19:53.111993+00', 1, 1, false, 'delivery', 'host:31254#2/ch24', 'nack', 'nack sent', 'parked'),
	(12, '2027-01-02 16:19:53.111993+00', 6, 1, false, 'delivery', 'host:31254#2/ch24', 'nack', 'nack sent', 'parked'),
	(13, '2027-01-02 16:19:53.139506+00', 1, 1, true, 'letter', 'host:31254#3/ch31', 'ack', 'ack sent', 'rejected'),
	(11, '2027-01-02 16:19:53.139506+00', 2, 1, true, 'letter', 'host:31254#3/ch31', 'ack', 'ack sent', 'rejected'),
	(9, '2027-01-02 16:19:53.139506+00', 3, 1, true, 'letter', 'host:31254#3/ch31', 'ack', 'ack sent', 'rejected'),
	(8, '2027-01-02 16:19:53.139506+00', 4, 1, true, 'letter', 'host:31254#3/ch31', 'ack', 'ack sent', 'rejected'),
	(10, '2027-01-02 16:19:53.139506+00', 5, 1, true, 'letter', 'host:31254#3/ch31', 'ack', 'ack sent', 'rejected'),
	(7, '2027-01-02 16:19:53.139506+00', 6, 1, true, 'letter', 'host:31254#3/ch31', 'ack', 'ack sent', 'rejected'),
	(12, '2027-01-02 16:19:53.139506+00', 7, 1, true, 'letter', 'host:31254#3/ch31', 'ack', 'ack sent', 'rejected'),
	(15, '2027-01-02 16:19:53.167061+00', 2, 1, false, 'delivery', 'host:31254#5/ch17', 'nack', 'nack sent', 'parked'),
	(15, '2027-01-02 16:19:53.201974+00', 1, 1, true, 'letter', 'host:31254#6/ch29', 'ack', 'ack sent', 'rejected'),
	(17, '2027-01-02 16:19:53.742642+00', 1, 1, false, 'delivery', 'host:31254#8/ch18', 'nack', 'nack sent', NULL),
	(17, '2027-01-02 16:19:53.744779+00', 2, 2, NULL, 'publish', 'host:31254#7/ch3', 'confirm', 'confirmed', NULL),
	(17, '2027-01-02 16:19:53.772306+00', 1, 1, true, 'letter', 'host:31254#9/ch34', 'ack', 'ack sent', 'rejected'),
	(18, '2027-01-02 16:19:54.054667+00', 1, 1, false, 'delivery', 'host:31254#11/ch26', 'nack', 'nack sent', NULL),
	(18, '2027-01-02 16:19:54.081399+00', 1, 1, true, 'letter', 'host:31254#12/ch36', 'ack', 'ack sent', 'rejected'),
	(13, '2027-01-02 16:19:55.344855+00', 8, 2, NULL, 'publish', 'host:31254#1/ch1', 'confirm', 'confirmed', NULL),
	(13, '2027-01-02 16:19:55.707803+00', 8, 2, false, 'delivery', 'host:31254#2/ch24', 'nack', 'nack sent', NULL),
	(13, '2027-01-02 16:19:55.734557+00', 8, 2, true, 'letter', 'host:31254#3/ch31', 'ack', 'ack sent', 'rejected'),
	(19, '2027-01-02 16:19:55.934617+00', 1, 1, false, 'delivery', 'host:31254#14/ch16', 'nack', 'nack sent', NULL),
	(19, '2027-01-02 16:19:55.960892+00', 1, 1, true, 'letter', 'host:31254#15/ch28', 'ack', 'ack sent', 'rejected'),
	(20, '2027-01-02 16:19:56.085417+00', 1, 1, false, 'delivery', 'host:31254#17/ch22', 'nack', 'nack sent', NULL),
	(20, '2027-01-02 16:19:56.086378+00', 2, 2, NULL, 'publish', 'host:31254#16/ch6', 'confirm', 'confirmed', NULL),
	(20, '2027-01-02 16:19:56.111314+00', 1, 1, true, 'letter', 'host:31254#20/ch37', 'ack', 'ack sent', 'rejected'),
	(22, '2027-01-02 16:19:56.378808+00', 2, 1, false, 'delivery', 'host:31254#19/ch15', 'nack', 'nack sent', NULL),
	(22, '2027-01-02 16:19:56.378303+00', 3, 2, NULL, 'publish', 'host:31254#18/ch7', 'confirm', 'confirmed', NULL),
	(22, '2027-01-02 16:19:56.405402+00', 1, 1, true, 'letter', 'host:31254#21/ch27', 'ack', 'ack sent', 'rejected'),
	(23, '2027-01-02 16:19:56.690204+00', 1, 1, false, 'delivery', 'host:31254#23/ch19', 'nack', 'nack sent', NULL),
	(23, '2027-01-02 16:19:56.692341+00', 2, 2, NULL, 'publish', 'host:31254#22/ch8', 'confirm', 'confirmed', NULL),
	(23, '2027-01-02 16:19:56.719969+00', 1, 1, true, 'letter', 'host:31254#26/ch32', 'ack', 'ack sent', 'rejected'),
	(24, '2027-01-02 16:19:56.787795+00', 1, 1, false, 'delivery', 'host:31254#25/ch21', 'nack', 'nack sent', NULL),
	(24, '2027-01-02 16:19:56.822321+00', 1, 1, true, 'letter', 'host:31254#27/ch35', 'ack', 'ack sent', 'rejected'),
	(25, '2027-01-02 16:19:56.85222+00', 2, 1, false, 'delivery', 'host:31254#25/ch21', 'nack', 'nack sent', NULL),
	(25, '2027-01-02 16:19:56.890937+00', 2, 1, true, 'letter', 'host:31254#27/ch35', 'ack', 'ack sent', 'rejected'),
	(26, '2027-01-02 16:19:56.951854+00', 3, 1, false, 'delivery', 'host:31254#25/ch21', 'nack', 'nack sent', NULL),
	(26, '2027-01-02 16:19:56.981018+00', 3, 1, true, 'letter', 'host:31254#27/ch35', 'ack', 'ack sent', 'rejected'),
	(27, '2027-01-02 16:19:57.185863+00', 4, 1, false, 'delivery', 'host:31254#25/ch21', 'nack', 'nack sent', NULL),
	(27, '2027-01-02 16:19:57.211577+00', 4, 1, true, 'letter', 'host:31254#27/ch35', 'ack', 'ack sent', 'rejected'),
	(20, '2027-01-02 16:19:57.639882+00', 1, 2, true, 'delivery', 'host:31254#28/ch38', 'nack', 'nack sent', NULL),
	(20, '2027-01-02 16:19:57.645809+00', 3, 3, NULL, 'publish', 'host:31254#16/ch6', 'confirm', 'confirmed', NULL),
	(20, '2027-01-02 16:19:57.669154+00', 2, 2, true, 'letter', 'host:31254#20/ch37', 'ack', 'ack sent', 'rejected'),
	(28, '2027-01-02 16:19:59.341407+00', 1, 1, false, 'delivery', 'host:31254#30/ch20', 'nack', 'nack sent', NULL),
	(28, '2027-01-02 16:19:59.367036+00', 1, 1, true, 'letter', 'host:31254#31/ch33', 'ack', 'ack sent', 'rejected'),
	(20, '2027-01-02 16:19:59.615043+00', 1, 3, true, 'delivery', 'host:31254#32/ch38', 'nack', 'nack sent', NULL),
	(20, '2027-01-02 16:19:59.616385+00', 4, 4, NULL, 'publish', 'host:31254#16/ch6', 'confirm', 'confirmed', NULL),
	(20, '2027-01-02 16:19:59.64071+00', 3, 3, true, 'letter', 'host:31254#20/ch37', 'ack', 'ack sent', 'rejected'),
	(30, '2027-01-02 16:20:01.803407+00', 2, 1, false, 'delivery', 'host:31254#30/ch20', 'nack', 'nack sent', NULL),
	(30, '2027-01-02 16:20:01.829924+00', 2, 1, true, 'letter', 'host:31254#31/ch33', 'ack', 'ack sent', 'rejected'),
	(32, '2027-01-02 16:20:02.142721+00', 5, 1, false, 'delivery', 'host:31254#25/ch21', 'nack', 'nack sent', NULL),
	(32, '2027-01-02 16:20:02.168923+00', 5, 1, true, 'letter', 'host:31254#27/ch35', 'ack', 'ack sent', 'rejected'),
	(35, '2027-01-02 16:20:02.641595+00', 1, 1, false, 'delivery', 'host:31254#34/ch14', 'nack', 'nack sent', NULL),
	(35, '2027-01-02 16:20:02.668007+00', 1, 1, true, 'letter', 'host:31254#35/ch25', 'ack', 'ack sent', 'rejected'),
	(36, '2027-01-02 16:20:02.906763+00', 2, 1, false, 'delivery', 'host:31254#34/ch14', 'nack', 'nack sent', NULL),
	(36, '2027-01-02 16:20:02.932299+00', 2, 1, true, 'letter', 'host:31254#35/ch25', 'ack', 'ack sent', 'rejected'),
	(37, '2027-01-02 16:20:03.534563+00', 3, 1, false, 'delivery', 'host:31254#34/ch14', 'nack', 'nack sent', NULL),
	(20, '2027-01-02 16:20:03.541036+00', 5, 5, NULL, 'publish', 'host:31254#16/ch6', 'confirm', 'confirmed', NULL),
	(20, '2027-01-02 16:20:03.562357+00', 1, 4, true, 'delivery', 'host:31254#36/ch38', 'nack', 'nack sent', NULL),
	(37, '2027-01-02 16:20:03.562357+00', 3, 1, true, 'letter', 'host:31254#35/ch25', 'ack', 'ack sent', 'rejected'),
	(20, '2027-01-02 16:20:03.562357+00', 4, 4, true, 'letter', 'host:31254#20/ch37', 'ack', 'ack sent', 'rejected');

INSERT INTO waybill.receipt_batch VALUES
	('2027-01-02 16:19:46.15223+00', '2027-01-02 16:19:46.15223+00', 'publish', 'host:30927#1/ch1', '{1,2,3}', '{1,2,3}'),
	('2027-01-02 16:19:46.340958+00', '2027-01-02 16:19:46.349004+00', 'delivery', 'host:30927#2/ch2', '{2}', '{2}'),
	('2027-01-02 16:19:46.340958+00', '2027-01-02 16:19:46.375848+00', 'delivery', 'host:30927#2/ch2', '{1,3}', '{1,3}'),
	('2027-01-02 16:19:48.706674+00', '2027-01-02 16:19:48.706674+00', 'publish', 'host:31064#1/ch1', '{4,5,6}', '{1,2,3}'),
	('2027-01-02 16:19:48.985026+00', '2027-01-02 16:19:48.999398+00', 'delivery', 'host:31064#2/ch2', '{6}', '{3}'),
	('2027-01-02 16:19:49.00311+00', '2027-01-02 16:19:49.027694+00', 'delivery', 'host:31064#2/ch2', '{5,4}', '{2,1}'),
	('2027-01-02 16:19:52.398411+00', '2027-01-02 16:19:52.398411+00', 'publish', 'host:31254#1/ch1', '{7,8}', '{1,2}'),
	('2027-01-02 16:19:52.530418+00', '2027-01-02 16:19:52.530418+00', 'publish', 'host:31254#1/ch1', '{9,10,11}', '{3,4,5}'),
	('2027-01-02 16:19:52.614406+00', '2027-01-02 16:19:52.614406+00', 'publish', 'host:31254#1/ch1', '{12}', '{6}'),
	('2027-01-02 16:19:52.676378+00', '2027-01-02 16:19:52.676378+00', 'publish', 'host:31254#1/ch1', '{13}', '{7}'),
	('2027-01-02 16:19:53.055803+00', '2027-01-02 16:19:53.090441+00', 'publish', 'host:31254#4/ch2', '{14,15,16}', '{1,2,3}'),
	('2027-01-02 16:19:53.213507+00', '2027-01-02 16:19:53.237257+00', 'delivery', 'host:31254#5/ch17', '{16}', '{3}'),
	('2027-01-02 16:19:53.203914+00', '2027-01-02 16:19:53.237257+00', 'delivery', 'host:31254#5/ch17', '{14}', '{1}'),
	('2027-01-02 16:19:53.316986+00', '2027-01-02 16:19:53.316986+00', 'publish', 'host:31254#7/ch3', '{17}', '{1}'),
	('2027-01-02 16:19:53.861845+00', '2027-01-02 16:19:53.861845+00', 'publish', 'host:31254#10/ch4', '{18}', '{1}'),
	('2027-01-02 16:19:55.754662+00', '2027-01-02 16:19:55.754662+00', 'publish', 'host:31254#13/ch5', '{19}', '{1}'),
	('2027-01-02 16:19:56.028821+00', '2027-01-02 16:19:56.028821+00', 'publish', 'host:31254#16/ch6', '{20}', '{1}'),
	('2027-01-02 16:19:56.059922+00', '2027-01-02 16:19:56.059922+00', 'publish', 'host:31254#18/ch7', '{21}', '{1}'),
	('2027-01-02 16:19:56.194507+00', '2027-01-02 16:19:56.196911+00', 'delivery', 'host:31254#19/ch15', '{21}', '{1}'),
	('2027-01-02 16:19:56.328707+00', '2027-01-02 16:19:56.328707+00', 'publish', 'host:31254#18/ch7', '{22}', '{2}'),
	('2027-01-02 16:19:56.611851+00', '2027-01-02 16:19:56.611851+00', 'publish', 'host:31254#22/ch8', '{23}', '{1}'),
	('2027-01-02 16:19:56.647666+00', '2027-01-02 16:19:56.647666+00', 'publish', 'host:31254#24/ch9', '{24}', '{1}'),
	('2027-01-02 16:19:56.709991+00', '2027-01-02 16:19:56.709991+00', 'publish', 'host:31254#24/ch9', '{25}', '{2}'),
	('2027-01-02 16:19:56.810802+00', '2027-01-02 16:19:56.810802+00', 'publish', 'host:31254#24/ch9', '{26}', '{3}'),
	('2027-01-02 16:19:56.885571+00', '2027-01-02 16:19:56.885571+00', 'publish', 'host:31254#24/ch9', '{27}', '{4}'),
	('2027-01-02 16:19:59.163954+00', '2027-01-02 16:19:59.163954+00', 'publish', 'host:31254#29/ch10', '{28}', '{1}'),
	('2027-01-02 16:20:01.650252+00', '2027-01-02 16:20:01.650252+00', 'publish', 'host:31254#29/ch10', '{30}', '{2}'),
	('2027-01-02 16:20:02.049176+00', '2027-01-02 16:20:02.049176+00', 'publish', 'host:31254#24/ch9', '{32}', '{5}'),
	('2027-01-02 16:20:02.349+00', '2027-01-02 16:20:02.349+00', 'publish', 'host:31254#7/ch3', '{33}', '{3}'),
	('2027-01-02 16:20:02.391617+00', '2027-01-02 16:20:02.391617+00', 'publish', 'host:31254#7/ch3', '{34}', '{4}'),
	('2027-01-02 16:20:02.432094+00', '2027-01-02 16:20:02.432094+00', 'publish', 'host:31254#33/ch11', '{35}', '{1}'),
	('2027-01-02 16:20:02.728516+00', '2027-01-02 16:20:02.728516+00', 'publish', 'host:31254#33/ch11', '{36}', '{2}'),
	('2027-01-02 16:20:03.006268+00', '2027-01-02 16:20:03.006268+00', 'publish', 'host:31254#33/ch11', '{37}', '{3}'),
	('2027-01-02 16:20:03.711197+00', '2027-01-02 16:20:03.711197+00', 'publish', 'host:31254#33/ch11', '{38}', '{4}'),
	('2027-01-02 16:20:03.738206+00', '2027-01-02 16:20:03.738206+00', 'publish', 'host:31254#33/ch11', '{39}', '{5}'),
	('2027-01-02 16:20:03.776816+00', '2027-01-02 16:20:03.776816+00', 'publish', 'host:31254#33/ch11', '{40}', '{6}'),
	('2027-01-02 16:20:03.803168+00', '2027-01-02 16:20:03.803168+00', 'publish', 'host:31254#37/ch12', '{41}', '{1}'),
	('2027-01-02 16:20:03.84546+00', '2027-01-02 16:20:03.84546+00', 'publish', 'host:31254#37/ch12', '{42}', '{2}'),
	('2027-01-02 16:20:03.908918+00', '2027-01-02 16:20:03.908918+00', 'publish', 'host:31254#37/ch12', '{43}', '{3}'),
	('2027-01-02 16:20:03.95252+00', '2027-01-02 16:20:03.95252+00', 'publish', 'host:31254#37/ch12', '{44}', '{4}'),
	('2027-01-02 16:20:03.986283+00', '2027-01-02 16:20:03.986283+00', 'publish', 'host:31254#37/ch12', '{45}', '{5}'),
	('2027-01-02 16:20:04.017409+00', '2027-01-02 16:20:04.017409+00', 'publish', 'host:31254#37/ch12', '{46}', '{6}'),
	('2027-01-02 16:20:04.067248+00', '2027-01-02 16:20:04.067248+00', 'publish', 'host:31254#37/ch12', '{47}', '{7}'),
	('2027-01-02 16:20:04.097294+00', '2027-01-02 16:20:04.097294+00', 'publish', 'host:31254#37/ch12', '{48}', '{8}'),
	('2027-01-02 16:20:04.128349+00', '2027-01-02 16:20:04.128349+00', 'publish', 'host:31254#37/ch12', '{49}', '{9}'),
	('2027-01-02 16:20:04.153076+00', '2027-01-02 16:20:04.153076+00', 'publish', 'host:31254#37/ch12', '{50}', '{10}'),
	('2027-01-02 16:20:04.180991+00', '2027-01-02 16:20:04.180991+00', 'publish', 'host:31254#37/ch12', '{51}', '{11}'),
	('2027-01-02 16:20:04.221656+00', '2027-01-02 16:20:04.221656+00', 'publish', 'host:31254#37/ch12', '{52}', '{12}'),
	('2027-01-02 16:20:04.251332+00', '2027-01-02 16:20:04.251332+00', 'publish', 'host:31254#37/ch12', '{53}', '{13}'),
	('2027-01-02 16:20:04.298758+00', '2027-01-02 16:20:04.298758+00', 'publish', 'host:31254#37/ch12', '{54}', '{14}'),
	('2027-01-02 16:20:04.338882+00', '2027-01-02 16:20:04.338882+00', 'publish', 'host:31254#37/ch12', '{55}', '{15}'),
	('2027-01-02 16:20:04.36252+00', '2027-01-02 16:20:04.36252+00', 'publish', 'host:31254#37/ch12', '{56}', '{16}');

INSERT INTO waybill.signal VALUES
	(13, 'approval', '"early"'),
	(8, 'approval', '"early"');

INSERT INTO waybill.spend VALUES
	('$group ask.say-word-92202c6a15352021.025b94046fa9 say-word-92202c6a15352021', '-infinity', 0.001200, 0.001200),
	('$group ask.say-word-aa28b27778381ea1.025b94046fa9 say-word-aa28b27778381ea1', '-infinity', 0.001200, 0.001200),
	('$tenant acme', '2027-01-02', 0.000400, 0.000400),
	('$group released-budgets march', '-infinity', 0.000400, 0.000400),
	('$tenant bolt', '2027-01-02', 0.000400, 0.000400);

INSERT INTO waybill.target VALUES
	('unpriced alone', 'unpriced', 'alone', '1970-01-01 00:00:00+00', 0, '1970-01-01 00:00:00+00', NULL, NULL, NULL, NULL, '', '', '1970-01-01 00:00:00+00', NULL, '1970-01-01 00:00:00+00', '2027-01-02 16:20:02.121795+00', '2027-01-02 16:20:02.121795+00', 0, 0, '1970-01-01 00:00:00+00', 0, 0, '2027-01-02 16:20:02.121795+00', 0, NULL, 0, '2027-01-02 16:20:02.121795+00'),
	('http://127.0.0.1:19091 ', 'http://127.0.0.1:19091', '', '2027-01-02 16:20:03.923913+00', 42, '2027-01-02 16:20:03.973935+00', NULL, NULL, NULL, NULL, '', '', '1970-01-01 00:00:00+00', NULL, '1970-01-01 00:00:00+00', '2027-01-02 16:20:04.342441+00', '2027-01-02 16:20:04.342441+00', 0, 0, '1970-01-01 00:00:00+00', 0, 0, '2027-01-02 16:19:53.378903+00', 34, NULL, 27.168858002801983, '2027-01-02 16:20:04.372441+00'),
	('default small', 'default', 'small', '2027-01-02 16:20:04.360052+00', 3, '2027-01-02 16:20:04.365633+00', NULL, NULL, NULL, NULL, '', '', '2027-01-02 16:20:03.518965+00', NULL, '1970-01-01 00:00:00+00', '2027-01-02 16:20:04.351671+00', '2027-01-02 16:20:04.351671+00', 0, 0, '1970-01-01 00:00:00+00', 0, 0, '2027-01-02 16:19:52.775172+00', 49, NULL, 33.73010898413172, '2027-01-02 16:20:04.381671+00'),
	('capped ', 'capped', '', '2027-01-02 16:19:56.145016+00', 43, '2027-01-02 16:19:56.190145+00', 'budget', 'its daily budget of 0.0004 is spent', '2027-01-02 16:19:56.369468+00', NULL, '', '', '2027-01-03 00:00:00+00', NULL, '1970-01-01 00:00:00+00', '2027-01-02 16:19:56.136543+00', '2027-01-02 16:19:56.136543+00', 0, 0, '1970-01-01 00:00:00+00', 0, 0, '2027-01-02 16:19:56.136543+00', 1, NULL, 1, '2027-01-02 16:19:56.145016+00'),
	('ask-025b94046fa9 small', 'ask-025b94046fa9', 'small', '2027-01-02 16:19:48.887532+00', 56, '2027-01-02 16:19:48.974145+00', NULL, NULL, NULL, NULL, '', '', '1970-01-01 00:00:00+00', NULL, '1970-01-01 00:00:00+00', '2027-01-02 16:19:48.857532+00', '2027-01-02 16:19:48.857532+00', 0, 0, '1970-01-01 00:00:00+00', 0, 0, '2027-01-02 16:19:46.272827+00', 6, NULL, 5.31024848651436, '2027-01-02 16:19:48.887532+00'),
	('limited alone', 'limited', 'alone', '1970-01-01 00:00:00+00', 0, '1970-01-01 00:00:00+00', 'quota', 'HTTP 429: Slow down', '2027-01-02 16:19:57.175909+00', '2027-01-02 16:19:57.161804+00', '/chat/completions', 'released-named', '2027-01-02 18:19:57.175909+00', NULL, '1970-01-01 00:00:00+00', '2027-01-02 16:19:57.131804+00', '2027-01-02 16:19:57.131804+00', 0, 0, '1970-01-01 00:00:00+00', 0, 0, '2027-01-02 16:19:56.988536+00', 2, NULL, 1.9832703216967422, '2027-01-02 16:19:57.161804+00'),
	('refusing ', 'refusing', '', '1970-01-01 00:00:00+00', 0, '1970-01-01 00:00:00+00', 'key', 'HTTP 401: Incorrect API key', '2027-01-02 16:19:53.723136+00', '2027-01-02 16:19:53.709246+00', '/chat/completions', 'released-text', '2027-01-02 16:20:14.108014+00', NULL, '1970-01-01 00:00:00+00', '2027-01-02 16:20:04.183955+00', '2027-01-02 16:20:03.860213+00', 0, 0, '1970-01-01 00:00:00+00', 0, 0, '2027-01-02 16:19:53.512798+00', 6, NULL, 3.177428672642715, '2027-01-02 16:20:03.890213+00'),
	('unset ', 'unset', '', '1970-01-01 00:00:00+00', 0, '1970-01-01 00:00:00+00', 'unset', 'set waybill.model.unset.url to the server, or waybill.model.unset.key for OpenAI''s own', '2027-01-02 16:19:56.668538+00', NULL, '', '', '1970-01-01 00:00:00+00', NULL, '1970-01-01 00:00:00+00', '2027-01-02 16:19:56.668538+00', '2027-01-02 16:19:56.668538+00', 0, 0, '1970-01-01 00:00:00+00', 0, 0, '2027-01-02 16:19:56.668538+00', 0, NULL, 0, '2027-01-02 16:19:56.668538+00'),
	('refusing alone', 'refusing', 'alone', '1970-01-01 00:00:00+00', 0, '1970-01-01 00:00:00+00', 'key', 'HTTP 401: Incorrect API key', '2027-01-02 16:19:55.689245+00', '2027-01-02 16:19:55.671805+00', '/chat/completions', 'released-parked', '2027-01-02 16:20:13.360271+00', NULL, '1970-01-01 00:00:00+00', '2027-01-02 16:20:04.801524+00', '2027-01-02 16:20:04.490664+00', 0, 0, '1970-01-01 00:00:00+00', 0, 0, '2027-01-02 16:19:55.506247+00', 6, NULL, 3.4333586052554756, '2027-01-02 16:20:04.520664+00'),
	('default big', 'default', 'big', '2027-01-02 16:20:04.144889+00', 10, '2027-01-02 16:20:04.160186+00', NULL, NULL, NULL, NULL, '', '', '1970-01-01 00:00:00+00', NULL, '1970-01-01 00:00:00+00', '2027-01-02 16:20:04.148209+00', '2027-01-02 16:20:04.148209+00', 0, 0, '1970-01-01 00:00:00+00', 0, 0, '2027-01-02 16:20:04.144575+00', 2, NULL, 1.9966735449516975, '2027-01-02 16:20:04.178209+00'),
	('unset alone', 'unset', 'alone', '1970-01-01 00:00:00+00', 0, '1970-01-01 00:00:00+00', 'unset', 'set waybill.model.unset.url to the server, or waybill.model.unset.key for OpenAI''s own', '2027-01-02 16:19:56.779097+00', NULL, '', '', '1970-01-01 00:00:00+00', NULL, '1970-01-01 00:00:00+00', '2027-01-02 16:19:56.779097+00', '2027-01-02 16:19:56.779097+00', 0, 0, '1970-01-01 00:00:00+00', 0, 0, '2027-01-02 16:19:56.779097+00', 0, NULL, 0, '2027-01-02 16:19:56.779097+00'),
	('capped alone', 'capped', 'alone', '1970-01-01 00:00:00+00', 0, '1970-01-01 00:00:00+00', 'budget', 'its daily budget of 0.0004 is spent', '2027-01-02 16:19:56.833349+00', NULL, '', '', '2027-01-03 00:00:00+00', NULL, '1970-01-01 00:00:00+00', '2027-01-02 16:19:56.831292+00', '2027-01-02 16:19:56.831292+00', 0, 0, '1970-01-01 00:00:00+00', 0, 0, '2027-01-02 16:19:56.831292+00', 0, NULL, 0, '2027-01-02 16:19:56.831292+00'),
	('http://127.0.0.1:19092 ', 'http://127.0.0.1:19092', '', '1970-01-01 00:00:00+00', 0, '1970-01-01 00:00:00+00', 'down', 'HTTP 502: Bad gateway', '2027-01-02 16:19:55.914723+00', '2027-01-02 16:19:55.907294+00', '', 'released-hook', '2027-01-02 16:20:11.148277+00', '2027-01-02 16:20:11.148277+00', '1970-01-01 00:00:00+00', '2027-01-02 16:20:03.494368+00', '2027-01-02 16:20:03.494368+00', 0, 0, '1970-01-01 00:00:00+00', 0, 0, '2027-01-02 16:19:55.904117+00', 4, NULL, 2.6940473868565706, '2027-01-02 16:20:03.524368+00'),
	('halfpriced alone', 'halfpriced', 'alone', '1970-01-01 00:00:00+00', 0, '1970-01-01 00:00:00+00', 'unset', 'its dailyBudget needs a price for ''alone''; write alone=PRICE in waybill.model.halfpriced.inputPrice and .outputPrice', '2027-01-02 16:19:56.933394+00', NULL, '', '', '1970-01-01 00:00:00+00', NULL, '1970-01-01 00:00:00+00', '2027-01-02 16:19:56.933394+00', '2027-01-02 16:19:56.933394+00', 0, 0, '1970-01-01 00:00:00+00', 0, 0, '2027-01-02 16:19:56.933394+00', 0, NULL, 0, '2027-01-02 16:19:56.933394+00');

INSERT INTO waybill.throughput VALUES
	('ask.say-word-92202c6a15352021.025b94046fa9', '2027-01-02 16:19:00+00', 3, 0),
	('ask.say-word-aa28b27778381ea1.025b94046fa9', '2027-01-02 16:19:00+00', 3, 0),
	('released-children', '2027-01-02 16:19:00+00', 2, 0),
	('released-capped', '2027-01-02 16:19:00+00', 1, 0),
	('released-last', '2027-01-02 16:20:00+00', 0, 1);

INSERT INTO waybill.unsettled VALUES
	(8, NULL);

INSERT INTO waybill.worker VALUES
	(-8034398856079867572, 'host:31254', '2027-01-02 16:19:51.565012+00', '2027-01-02 16:20:06.165051+00', '2027-01-02 16:20:21.165051+00', '2027-01-02 16:19:51.565012+00', '{32,33,34,35,36,37,38,39,40,41,42,43,44,45,46,47,48,49,50}', '{released-service,released-last,released-budgets,released-parked,released-object,released-forms,released-capped,released-hook,released-named,released-children,released-text,released-unset}', '{0,0,0,0,0,0,0,0,0,0,0,0}', '{"","","","","","","","","","","",""}', 9, '{"released-parked waybill-sleep:1d","released-parked waybill-await:approval","released-parked waybill-map:released-children","released-parked waybill-await:in-time","released-parked waybill-await:too-late","released-children waybill-await:approval"}', '{32,32,32,32,32,32,32,32,32,32,32,32}');

SELECT pg_catalog.setval('waybill.job_group_id_seq', 3, true);

SELECT pg_catalog.setval('waybill.job_seq', 57, true);

ALTER TABLE ONLY waybill.budget
    ADD CONSTRAINT budget_pkey PRIMARY KEY (key);

ALTER TABLE ONLY waybill.call
    ADD CONSTRAINT call_pkey PRIMARY KEY (worker, number);

ALTER TABLE ONLY waybill.checkpoint
    ADD CONSTRAINT checkpoint_pkey PRIMARY KEY (job, call_id);

ALTER TABLE ONLY waybill.finished
    ADD CONSTRAINT finished_pkey PRIMARY KEY (seq);

ALTER TABLE ONLY waybill.group_count
    ADD CONSTRAINT group_count_pkey PRIMARY KEY (grp, state);

ALTER TABLE ONLY waybill.job_group
    ADD CONSTRAINT job_group_pkey PRIMARY KEY (id);

ALTER TABLE ONLY waybill.job_group
    ADD CONSTRAINT job_group_queue_name_key UNIQUE (queue, name);

ALTER TABLE ONLY waybill.job
    ADD CONSTRAINT job_id_queue_key UNIQUE (id, queue);

ALTER TABLE ONLY waybill.job
    ADD CONSTRAINT job_pkey PRIMARY KEY (seq);

ALTER TABLE ONLY waybill.lingering
    ADD CONSTRAINT lingering_pkey PRIMARY KEY (worker, claim);

ALTER TABLE ONLY waybill.live
    ADD CONSTRAINT live_pkey PRIMARY KEY (seq);

ALTER TABLE ONLY waybill.migration
    ADD CONSTRAINT migration_pk PRIMARY KEY (installed_rank);

ALTER TABLE ONLY waybill.model
    ADD CONSTRAINT model_pkey PRIMARY KEY (name);

ALTER TABLE ONLY waybill.parked
    ADD CONSTRAINT parked_pkey PRIMARY KEY (job);

ALTER TABLE ONLY waybill.queue
    ADD CONSTRAINT queue_pkey PRIMARY KEY (name);

ALTER TABLE ONLY waybill.queue_rate
    ADD CONSTRAINT queue_rate_pkey PRIMARY KEY (queue);

ALTER TABLE ONLY waybill.queue_spend
    ADD CONSTRAINT queue_spend_pkey PRIMARY KEY (name, queue);

ALTER TABLE ONLY waybill.queue_turn
    ADD CONSTRAINT queue_turn_pkey PRIMARY KEY (queue);

ALTER TABLE ONLY waybill.schedule
    ADD CONSTRAINT schedule_pkey PRIMARY KEY (queue);

ALTER TABLE ONLY waybill.signal
    ADD CONSTRAINT signal_pkey PRIMARY KEY (job, name);

ALTER TABLE ONLY waybill.spend
    ADD CONSTRAINT spend_pkey PRIMARY KEY (key);

ALTER TABLE ONLY waybill.target
    ADD CONSTRAINT target_pkey PRIMARY KEY (key);

ALTER TABLE ONLY waybill.tenant_count
    ADD CONSTRAINT tenant_count_pkey PRIMARY KEY (tenant, queue, state);

ALTER TABLE ONLY waybill.throughput
    ADD CONSTRAINT throughput_pkey PRIMARY KEY (queue, minute);

ALTER TABLE ONLY waybill.token
    ADD CONSTRAINT token_pkey PRIMARY KEY (hash);

ALTER TABLE ONLY waybill.upgrade
    ADD CONSTRAINT upgrade_pkey PRIMARY KEY (version);

ALTER TABLE ONLY waybill.worker
    ADD CONSTRAINT worker_pkey PRIMARY KEY (id);

CREATE INDEX call_group ON waybill.call USING btree (grp) WHERE (grp IS NOT NULL);

CREATE INDEX call_job ON waybill.call USING btree (queue, id);

CREATE INDEX call_open ON waybill.call USING btree (name, worker) WHERE (outcome IS NULL);

CREATE INDEX call_started ON waybill.call USING btree (started_at);

CREATE INDEX call_tenant ON waybill.call USING btree (tenant, started_at) WHERE (tenant IS NOT NULL);

CREATE INDEX event_job ON waybill.event USING btree (job, at);

CREATE INDEX finished_state ON waybill.finished USING btree (queue, state, ((pruned_at IS NOT NULL)), ((seq + 0)));

CREATE INDEX job_child ON waybill.job USING btree (parent, parent_stage, place) WHERE (parent IS NOT NULL);

CREATE INDEX job_fresh_id ON waybill.job USING btree (queue, digest) WHERE fresh_id;

CREATE INDEX job_group_latest ON waybill.job_group USING btree (queue, id);

CREATE INDEX job_group_tenant ON waybill.job_group USING btree (tenant, queue, id) WHERE (tenant IS NOT NULL);

CREATE INDEX job_member ON waybill.job USING btree (grp, seq) WHERE ((grp IS NOT NULL) AND (parent IS NULL));

CREATE INDEX job_tenant ON waybill.job USING btree (tenant, queue, seq) WHERE (tenant IS NOT NULL);

CREATE INDEX job_tenant_id ON waybill.job USING btree (tenant, id) WHERE (tenant IS NOT NULL);

CREATE INDEX lease_end ON waybill.lease USING btree (until) WHERE (until IS NOT NULL);

CREATE INDEX lease_ready ON waybill.lease USING btree (queue, leased_at) WHERE (until IS NULL);

CREATE INDEX live_child ON waybill.live USING btree (parent, seq) WHERE (parent IS NOT NULL);

CREATE INDEX live_due ON waybill.live USING btree (queue, dispatch_at, seq) WHERE (dispatch_at < 'infinity'::timestamp with time zone);

CREATE UNIQUE INDEX live_first ON waybill.live USING btree (queue, lane) WHERE first;

CREATE INDEX live_member ON waybill.live USING btree (grp, seq) WHERE (grp IS NOT NULL);

CREATE INDEX live_out ON waybill.live USING btree (queue, leased_at) WHERE (dispatch_at IS NULL);

CREATE INDEX live_suspect ON waybill.live USING btree (seq) WHERE (suspicion >= 2);

CREATE INDEX live_tenant ON waybill.live USING btree (tenant, queue) WHERE (tenant IS NOT NULL);

CREATE INDEX live_turn ON waybill.live USING btree (queue, turn, lane, rank) WHERE (turn IS NOT NULL);

CREATE INDEX live_waiting ON waybill.live USING btree (waits_for, seq) WHERE (waits_for IS NOT NULL);

CREATE INDEX live_window ON waybill.live USING btree (queue) WHERE (
CASE
    WHEN (dispatch_at IS NULL) THEN lane
    ELSE NULL::text
END IS NOT NULL);

CREATE INDEX migration_s_idx ON waybill.migration USING btree (success);

CREATE INDEX next_up_queue ON waybill.next_up USING btree (queue);

CREATE INDEX receipt_batch_key ON waybill.receipt_batch USING btree (key);

CREATE INDEX receipt_job ON waybill.receipt USING btree (job, at);

CREATE INDEX spend_day ON waybill.spend USING btree (day) WHERE (day > '-infinity'::date);

CREATE INDEX target_paused ON waybill.target USING btree (name) WHERE (pause IS NOT NULL);

CREATE UNIQUE INDEX token_name ON waybill.token USING btree (name) WHERE ((kind = 'api'::text) AND (revoked_at IS NULL));

CREATE TRIGGER count_deletes AFTER DELETE ON waybill.finished REFERENCING OLD TABLE AS gone FOR EACH STATEMENT EXECUTE FUNCTION waybill.count_finished();

CREATE TRIGGER count_inserts AFTER INSERT ON waybill.finished REFERENCING NEW TABLE AS added FOR EACH STATEMENT EXECUTE FUNCTION waybill.count_finished();

CREATE TRIGGER count_updates AFTER UPDATE ON waybill.finished REFERENCING OLD TABLE AS gone NEW TABLE AS added FOR EACH STATEMENT EXECUTE FUNCTION waybill.count_finished();

CREATE TRIGGER read_only BEFORE INSERT OR DELETE OR UPDATE ON waybill.calls FOR EACH STATEMENT EXECUTE FUNCTION waybill.refuse_write();

CREATE TRIGGER read_only BEFORE INSERT OR DELETE OR UPDATE ON waybill.jobs FOR EACH STATEMENT EXECUTE FUNCTION waybill.refuse_write();

CREATE TRIGGER read_only_rows INSTEAD OF INSERT OR DELETE OR UPDATE ON waybill.calls FOR EACH ROW EXECUTE FUNCTION waybill.refuse_write();

CREATE TRIGGER read_only_rows INSTEAD OF INSERT OR DELETE OR UPDATE ON waybill.jobs FOR EACH ROW EXECUTE FUNCTION waybill.refuse_write();

REVOKE ALL ON FUNCTION waybill.signal(queue text, id text, name text, value jsonb) FROM PUBLIC;

REVOKE ALL ON FUNCTION waybill.submit(queue text, id text, payload jsonb, in_group text, then_queue text, tenant text, priority text, traceparent text) FROM PUBLIC;
