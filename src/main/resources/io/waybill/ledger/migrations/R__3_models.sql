-- The start and the end of a model call.

-- Starts as many of the given calls as the model's limits allow, in order. Answers with a row for
-- each that it decided, and with a row 0 that says how things stand. It is one function so that no
-- worker can hold the model's lock between statements. A limit of 0 is none.
create or replace function waybill.begin_calls(
  model_name text, worker_id bigint, request_gap float8, token_gap float8, slack float8,
  most_in_flight bigint, budget numeric, probe_gap float8,
  numbers bigint[], queues text[], ids text[], claims bigint[], attempts bigint[], models text[],
  tokens bigint[], costs numeric[])
returns table (n integer, answer text, reason text, wait_millis bigint)
language plpgsql
set enable_seqscan = off
set jit = off
as $$
declare
  second constant interval := interval '1 second';
  m waybill.model;
  before waybill.model;
  t timestamptz;
  ramp float8;
  in_flight bigint := 0;
  is_probe boolean;
  broke boolean;
  ready_at timestamptz;
begin
  insert into waybill.model (name) values (model_name) on conflict do nothing;
  select * into m from waybill.model where name = model_name for update;
  before := m;
  m.daily_budget := nullif(budget, 0);
  t := clock_timestamp();
  if not m.queues @> queues then
    m.queues := array(select distinct unnest(m.queues || queues) order by 1);
  end if;
  if m.day is distinct from (t at time zone 'UTC')::date then
    m.day := (t at time zone 'UTC')::date;
    m.spent := 0;
  end if;
  if m.hold = 'unset' or (m.hold = 'rate limit' and m.held_until <= t)
     or (m.hold = 'budget' and (budget = 0 or m.spent < budget)) then
    m.hold := null;
    m.resumed_at := t;
    m.since_resumed := 0;
  end if;
  if most_in_flight > 0 or budget > 0 then
    -- A worker that has only just started may not have had its first heartbeat.
    select count(*) into in_flight from waybill.call c
    where c.name = model_name and c.outcome is null
      and (c.worker = worker_id or c.started_at > t - 2 * second
           or c.worker in (select w.id from waybill.worker w where w.alive_until > t));
  end if;
  broke := budget > 0 and m.spent >= budget;
  -- Calls in flight count at their estimates, and may yet leave room.
  if broke and in_flight = 0 and m.hold is distinct from 'budget' then
    m.hold := 'budget';
    m.hold_reason := format('its daily budget of %s is spent', budget);
    m.held_since := t;
    m.held_until := (m.day + 1)::timestamp at time zone 'UTC';
  end if;
  -- After a hold: one call, and twice as many with each half second.
  ramp := 2 ^ least(2 * coalesce(extract(epoch from t - m.resumed_at), 30), 60);

  for i in 1 .. cardinality(numbers) loop
    n := i;
    -- The same call again, because the reply to the first was lost.
    select c.probe into is_probe from waybill.call c
    where c.worker = worker_id and c.number = numbers[i];
    if found then
      answer := case when is_probe then 'probe' else 'go' end;
    elsif not exists (
      select from waybill.live l
      where l.seq = (select j.seq from waybill.job j where j.id = ids[i] and j.queue = queues[i])
        and l.worker = worker_id and l.claim = claims[i]
    ) then
      answer := 'fenced';
    else
      is_probe := m.hold is not null;
      ready_at := greatest(m.next_request_at, m.next_token_at,
                           case when is_probe then m.held_until end);
      exit when ready_at > t or (budget > 0 and m.spent >= budget)
        or (most_in_flight > 0 and in_flight >= most_in_flight)
        or (not is_probe and m.since_resumed + 1 > ramp);
      insert into waybill.call (worker, number, claim, started_at, reserved_tokens, attempt, probe,
                                queue, id, name, model, reserved_cost)
      values (worker_id, numbers[i], claims[i], t, tokens[i], attempts[i], is_probe,
              queues[i], ids[i], model_name, models[i], costs[i]);
      m.next_request_at := greatest(m.next_request_at, t - slack * second) + request_gap * second;
      m.next_token_at := greatest(m.next_token_at, t - slack * second)
        + tokens[i] * token_gap * second;
      m.spent := m.spent + coalesce(costs[i], 0);
      m.since_resumed := m.since_resumed + 1;
      in_flight := in_flight + 1;
      if is_probe then
        m.held_until := t + probe_gap * second;
      end if;
      answer := case when is_probe then 'probe' else 'go' end;
    end if;
    return next;
  end loop;

  if m is distinct from before then
    update waybill.model
    set daily_budget = m.daily_budget,
        next_request_at = m.next_request_at, next_token_at = m.next_token_at, hold = m.hold,
        hold_reason = m.hold_reason, held_since = m.held_since, held_until = m.held_until,
        resumed_at = m.resumed_at, since_resumed = m.since_resumed, day = m.day, spent = m.spent,
        queues = m.queues
    where name = model_name;
  end if;
  n := 0;
  answer := m.hold;
  reason := m.hold_reason;
  wait_millis := greatest(0, ceil(1000 * extract(epoch from
    case when m.hold is null then greatest(m.next_request_at, m.next_token_at)
         else m.held_until end - t)));
  return next;
end $$;

-- Records how calls ended, corrects what was reserved for them, and begins or ends the model's
-- hold. A call that has already ended is skipped, so this is safe to repeat. -1 stands for unknown.
create or replace function waybill.end_calls(
  model_name text, worker_id bigint, token_gap float8, probe_gap float8,
  numbers bigint[], outcomes text[], statuses bigint[], latencies bigint[], request_ids text[],
  details text[], inputs bigint[], outputs bigint[], charged bigint[], costs numeric[],
  holds text[], hold_millis bigint[])
returns void
language plpgsql
set enable_seqscan = off
set jit = off
as $$
declare
  second constant interval := interval '1 second';
  m waybill.model;
  c waybill.call;
  t timestamptz;
  paused boolean;
  fresh boolean;
begin
  select * into m from waybill.model where name = model_name for update;
  t := clock_timestamp();
  for i in 1 .. cardinality(numbers) loop
    if outcomes[i] = 'unsent' then
      delete from waybill.call where worker = worker_id and number = numbers[i] returning * into c;
    else
      update waybill.call
      set outcome = outcomes[i], status = nullif(statuses[i], -1), latency_millis = latencies[i],
          request_id = request_ids[i], detail = details[i], input_tokens = nullif(inputs[i], -1),
          output_tokens = nullif(outputs[i], -1), cost = costs[i]
      where worker = worker_id and number = numbers[i] and outcome is null
      returning * into c;
    end if;
    continue when not found;

    m.input_tokens := m.input_tokens + coalesce(c.input_tokens, 0);
    m.output_tokens := m.output_tokens + coalesce(c.output_tokens, 0);
    m.cost := m.cost + coalesce(c.cost, 0);
    if charged[i] >= 0 then
      m.next_token_at := m.next_token_at + (charged[i] - c.reserved_tokens) * token_gap * second;
    end if;
    if m.day = (c.started_at at time zone 'UTC')::date then
      m.spent := m.spent + coalesce(costs[i] - c.reserved_cost, 0);
    end if;

    paused := coalesce(m.hold in ('quota', 'key', 'down'), false);
    -- A call that left before the pause began, or before it ended, is old news.
    fresh := c.started_at >= case when paused then m.held_since
                                  else coalesce(m.resumed_at, '-infinity') end;
    if holds[i] = 'rate limit' and (fresh or not paused) then
      if m.hold is distinct from 'rate limit' then
        m.held_since := t;
        m.held_until := t;
      end if;
      m.held_until := greatest(m.held_until, t + hold_millis[i] * second / 1000);
      m.hold := holds[i];
      m.hold_reason := details[i];
    elsif holds[i] is not null and fresh then
      m.held_since := case when paused then m.held_since else t end;
      -- A server that was away for a moment is tried again sooner.
      m.held_until := greatest(
        case when m.hold = 'rate limit' then m.held_until end,
        t + hold_millis[i] * second / 1000,
        t + least(probe_gap * second,
                  case when holds[i] = 'down' then greatest(second, t - m.held_since) end));
      m.hold := holds[i];
      m.hold_reason := details[i];
    elsif paused and outcomes[i] in ('ok', 'unusable') and (fresh or m.hold = 'down') then
      m.hold := null;
      m.resumed_at := t;
      m.since_resumed := 0;
    elsif paused and c.probe and outcomes[i] in ('rejected', 'unsent') then
      -- It says nothing of the quota, so the next job may try at once.
      m.held_until := t;
    end if;
  end loop;
  update waybill.model
  set next_token_at = m.next_token_at, hold = m.hold, hold_reason = m.hold_reason,
      held_since = m.held_since, held_until = m.held_until, resumed_at = m.resumed_at,
      since_resumed = m.since_resumed, spent = m.spent, input_tokens = m.input_tokens,
      output_tokens = m.output_tokens, cost = m.cost
  where name = model_name;
end $$;
