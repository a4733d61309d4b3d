-- pg_dump --inserts --no-owner of a ledger that the jar of commit cf03806 wrote: its commands, three
-- workers that were killed in turn, a submit killed before its confirm, a plain AMQP publisher and a
-- stand-in model. Each job is named for what befell it. Only the host's name was changed.
-- version-3.json is what that jar's commands, and the views, then said. Never edit either.

SET check_function_bodies = false;

CREATE SCHEMA waybill;

CREATE DOMAIN waybill.state AS text COLLATE pg_catalog."C"
	CONSTRAINT state_check CHECK ((VALUE = ANY (ARRAY['pending'::text, 'queued'::text, 'running'::text, 'done'::text, 'dead'::text, 'cancelled'::text])));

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

CREATE FUNCTION waybill.begin_calls(model_name text, worker_id bigint, request_gap double precision, token_gap double precision, slack double precision, most_in_flight bigint, budget numeric, probe_gap double precision, numbers bigint[], queues text[], ids text[], claims bigint[], attempts bigint[], models text[], tokens bigint[], costs numeric[]) RETURNS TABLE(n integer, answer text, reason text, wait_millis bigint)
    LANGUAGE plpgsql
    SET enable_seqscan TO 'off'
    SET jit TO 'off'
    AS $$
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
      select from waybill.job j
      where j.queue = queues[i] and j.id = ids[i]
        and j.worker = worker_id and j.claim = claims[i] and j.finished_at is null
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

CREATE FUNCTION waybill.dispatch_backoff(misses integer) RETURNS interval
    LANGUAGE sql
    RETURN ((LEAST(((0.5)::double precision * ((2)::double precision ^ (LEAST(misses, 10))::double precision)), (48)::double precision) * ((1)::double precision + (random() / (4)::double precision))) * '00:00:01'::interval);

CREATE FUNCTION waybill.end_calls(model_name text, worker_id bigint, token_gap double precision, probe_gap double precision, numbers bigint[], outcomes text[], statuses bigint[], latencies bigint[], request_ids text[], details text[], inputs bigint[], outputs bigint[], charged bigint[], costs numeric[], holds text[], hold_millis bigint[]) RETURNS void
    LANGUAGE plpgsql
    SET enable_seqscan TO 'off'
    SET jit TO 'off'
    AS $$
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

CREATE FUNCTION waybill.submit(queue text, id text, payload jsonb) RETURNS boolean
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'pg_temp'
    SET enable_seqscan TO 'off'
    AS $_$
#variable_conflict use_column
declare
  bytes bytea := convert_to(submit.payload::text, 'UTF8');
  stored bigint;
begin
  if submit.queue is null or submit.id is null or bytes is null then
    raise null_value_not_allowed using message = 'waybill.submit needs a queue, an id and a payload';
  elsif octet_length(convert_to(submit.id, 'UTF8')) not between 1 and 255 then
    raise invalid_parameter_value using message = 'a job id must be 1 to 255 bytes long';
  elsif length(bytes) > 16 * 1024 * 1024 then
    raise invalid_parameter_value using message = 'the payload is larger than the limit of 16 MiB';
  elsif submit.payload @? 'strict $.**{200} ? (@.type() == "object" || @.type() == "array")' then
    raise invalid_parameter_value using message = 'the payload is nested deeper than the limit of 200';
  elsif not exists (select from waybill.queue q where q.name = submit.queue) then
    raise invalid_parameter_value using
      message = format('unknown queue %L; known queues: %s', submit.queue,
        coalesce((select string_agg(q.name, ', ' order by q.name) from waybill.queue q), 'none')),
      hint = 'A queue becomes known when a worker first runs a route for it.';
  end if;

  insert into waybill.job (queue, id, state, dispatch_at, digest, size, submitted_by)
  values (submit.queue, submit.id, 'pending', now(), sha256(bytes), length(bytes),
          'sql:' || session_user)
  on conflict (queue, id) do nothing
  returning seq into stored;

  if stored is not null then
    insert into waybill.payload (job, body) values (stored, bytes);
    perform pg_notify('waybill', 'due');
    return true;
  end if;

  if exists (
    select from waybill.job j
    where j.queue = submit.queue and j.id = submit.id
      and (j.digest = sha256(bytes) or submit.payload =
        (select waybill.as_jsonb(p.body) from waybill.payload p where p.job = j.seq))
  ) then
    return false;
  end if;
  raise unique_violation using message =
    format('job %L in queue %L already exists with other content', submit.id, submit.queue);
end $_$;

CREATE SEQUENCE waybill.job_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;

CREATE TABLE waybill.job (
    seq bigint DEFAULT nextval('waybill.job_seq'::regclass) NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    due_at timestamp with time zone DEFAULT now() NOT NULL,
    expires_at timestamp with time zone,
    dispatch_at timestamp with time zone,
    queued_at timestamp with time zone,
    started_at timestamp with time zone,
    finished_at timestamp with time zone,
    pruned_at timestamp with time zone,
    worker bigint,
    claim bigint,
    tag bigint,
    size integer NOT NULL,
    dispatches integer DEFAULT 0 NOT NULL,
    dispatch integer,
    misses integer DEFAULT 0 NOT NULL,
    attempts integer DEFAULT 0 NOT NULL,
    failures integer DEFAULT 0 NOT NULL,
    interruptions integer DEFAULT 0 NOT NULL,
    fresh_id boolean DEFAULT false NOT NULL,
    queue text NOT NULL COLLATE pg_catalog."C",
    id text NOT NULL COLLATE pg_catalog."C",
    state waybill.state NOT NULL,
    digest bytea NOT NULL,
    value_digest bytea,
    channel text,
    submitted_by text,
    headers text,
    result text,
    error text,
    CONSTRAINT state_fits_its_columns CHECK (
CASE state
    WHEN 'pending'::text THEN ((dispatch_at IS NOT NULL) AND (claim IS NULL) AND (finished_at IS NULL))
    WHEN 'queued'::text THEN ((queued_at IS NOT NULL) AND (dispatch_at IS NULL) AND (claim IS NULL) AND (finished_at IS NULL))
    WHEN 'running'::text THEN ((claim IS NOT NULL) AND (worker IS NOT NULL) AND (dispatch_at IS NULL) AND (finished_at IS NULL))
    WHEN 'done'::text THEN ((finished_at IS NOT NULL) AND (dispatch_at IS NULL) AND ((result IS NOT NULL) OR (pruned_at IS NOT NULL)))
    ELSE ((finished_at IS NOT NULL) AND (dispatch_at IS NULL) AND (claim IS NULL))
END)
)
WITH (autovacuum_vacuum_scale_factor='0.05', autovacuum_vacuum_threshold='10000');

CREATE TABLE waybill.payload (
    job bigint NOT NULL,
    body bytea NOT NULL
);

CREATE VIEW waybill.jobs AS
 SELECT j.queue,
    j.id,
    (j.state)::text AS state,
    j.attempts,
    j.failures,
    j.interruptions,
    waybill.as_jsonb(j.result) AS result,
    j.result AS result_text,
    j.error,
    ( SELECT waybill.as_jsonb(p.body) AS as_jsonb
           FROM waybill.payload p
          WHERE (p.job = j.seq)) AS payload,
    ( SELECT p.body
           FROM waybill.payload p
          WHERE (p.job = j.seq)) AS payload_bytes,
    j.seq,
    j.created_at,
    NULLIF(j.due_at, 'infinity'::timestamp with time zone) AS due_at,
    j.expires_at,
    j.started_at,
    j.finished_at,
    j.pruned_at
   FROM waybill.job j;

CREATE VIEW public.answers AS
 SELECT jobs.queue,
    jobs.id,
    jobs.result,
    jobs.payload
   FROM waybill.jobs
  WHERE (jobs.state = 'done'::text);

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
    id text NOT NULL COLLATE pg_catalog."C",
    name text NOT NULL COLLATE pg_catalog."C",
    model text NOT NULL,
    outcome text,
    request_id text,
    detail text,
    reserved_cost numeric,
    cost numeric,
    CONSTRAINT call_outcome_check CHECK ((outcome = ANY (ARRAY['ok'::text, 'unusable'::text, 'rejected'::text, 'failed'::text, 'rate limit'::text, 'quota'::text, 'key'::text, 'unreachable'::text, 'unknown'::text])))
);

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
    troubles text[] NOT NULL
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
            WHEN ((j.worker IS DISTINCT FROM c.worker) OR (j.claim IS DISTINCT FROM c.claim)) THEN false
            WHEN ((j.state)::text = 'done'::text) THEN true
            WHEN (w.id IS NULL) THEN false
            ELSE NULL::boolean
        END AS gave_result
   FROM ((waybill.call c
     LEFT JOIN waybill.job j ON (((j.queue = c.queue) AND (j.id = c.id))))
     LEFT JOIN waybill.worker w ON (((w.id = c.worker) AND (w.alive_until > now()))));

CREATE VIEW public.spend AS
 SELECT calls.id,
    sum(calls.cost) AS cost
   FROM waybill.calls
  GROUP BY calls.id;

CREATE MATERIALIZED VIEW public.states AS
 SELECT jobs.id,
    jobs.state
   FROM waybill.jobs
  WITH NO DATA;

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
    hold text,
    hold_reason text,
    held_since timestamp with time zone,
    held_until timestamp with time zone,
    resumed_at timestamp with time zone,
    since_resumed bigint DEFAULT 0 NOT NULL,
    day date,
    spent numeric DEFAULT 0 NOT NULL,
    daily_budget numeric,
    input_tokens bigint DEFAULT 0 NOT NULL,
    output_tokens bigint DEFAULT 0 NOT NULL,
    cost numeric DEFAULT 0 NOT NULL,
    CONSTRAINT hold_has_its_reason CHECK (((hold IS NULL) OR (ROW(hold_reason, held_since) IS NOT NULL))),
    CONSTRAINT model_hold_check CHECK ((hold = ANY (ARRAY['rate limit'::text, 'quota'::text, 'key'::text, 'down'::text, 'budget'::text, 'unset'::text])))
);

CREATE TABLE waybill.queue (
    name text NOT NULL COLLATE pg_catalog."C",
    format text NOT NULL,
    declared boolean NOT NULL,
    ttl_millis bigint,
    paused_at timestamp with time zone,
    pause_reason text,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    CONSTRAINT queue_format_check CHECK ((format = ANY (ARRAY['json'::text, 'text'::text, 'bytes'::text])))
);

CREATE TABLE waybill.queue_rate (
    queue text NOT NULL COLLATE pg_catalog."C",
    next_at timestamp with time zone NOT NULL
);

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
    CONSTRAINT only_api_tokens_last CHECK (((kind = 'api'::text) = (expires_at IS NULL))),
    CONSTRAINT token_kind_check CHECK ((kind = ANY (ARRAY['api'::text, 'link'::text, 'session'::text]))),
    CONSTRAINT token_queues_check CHECK ((cardinality(queues) > 0)),
    CONSTRAINT token_rights_check CHECK (((cardinality(rights) > 0) AND (rights <@ ARRAY['submit'::text, 'read'::text, 'operate'::text])))
);

INSERT INTO waybill.call VALUES
	(3025326135383125637, 2, 18, '2027-01-01 07:52:54.135042+00', 261, 0, 0, 171, 1, 500, false, 'oldq-work', 'model-retried', 'default', 'm', 'failed', 'req-1', 'HTTP 500: oops', 0.002058, 0.000000),
	(3025326135383125637, 1, 17, '2027-01-01 07:52:54.09372+00', 259, 12, 3, 192, 1, 200, false, 'oldq-work', 'model', 'default', 'm', 'ok', 'req-1', NULL, 0.002054, 0.000048),
	(3025326135383125637, 3, 19, '2027-01-01 07:52:54.603509+00', 8, 12, 3, 40, 2, 200, false, 'oldq-work', 'model-retried', 'default', 'm', 'ok', 'req-1', NULL, 0.000034, 0.000048),
	(3630757590183814845, 1, 4, '2027-01-01 07:53:25.841082+00', 261, NULL, NULL, NULL, 1, NULL, false, 'oldq-work', 'model-hangs', 'default', 'm', NULL, NULL, NULL, 0.002058, NULL);

INSERT INTO waybill.event VALUES
	(5, '2027-01-01 07:52:50.043144+00', 'failed', 1, '2027-01-01 07:52:49.994132+00', 'host:30684#3/ch5', 3, NULL, 'IllegalStateException: not yet'),
	(5, '2027-01-01 07:52:50.323002+00', 'failed', 2, '2027-01-01 07:52:50.283775+00', 'host:30684#3/ch5', 4, NULL, 'IllegalStateException: not yet'),
	(6, '2027-01-01 07:52:50.719605+00', 'failed', 1, '2027-01-01 07:52:50.667019+00', 'host:30684#3/ch5', 6, NULL, 'IllegalStateException: no luck'),
	(6, '2027-01-01 07:52:51.00934+00', 'failed', 2, '2027-01-01 07:52:50.953628+00', 'host:30684#3/ch5', 7, NULL, 'IllegalStateException: no luck'),
	(6, '2027-01-01 07:52:51.378493+00', 'dead', 3, '2027-01-01 07:52:51.311649+00', 'host:30684#3/ch5', 8, NULL, 'IllegalStateException: no luck'),
	(7, '2027-01-01 07:52:51.484072+00', 'failed', 1, '2027-01-01 07:52:51.453424+00', 'host:30684#3/ch5', 9, NULL, 'IllegalStateException: no luck'),
	(7, '2027-01-01 07:52:51.74605+00', 'failed', 2, '2027-01-01 07:52:51.697422+00', 'host:30684#3/ch5', 10, NULL, 'IllegalStateException: no luck'),
	(7, '2027-01-01 07:52:52.146746+00', 'dead', 3, '2027-01-01 07:52:52.103046+00', 'host:30684#3/ch5', 11, NULL, 'IllegalStateException: no luck'),
	(8, '2027-01-01 07:52:52.471879+00', 'failed', 1, '2027-01-01 07:52:52.439293+00', 'host:30684#3/ch5', 12, NULL, 'IllegalStateException: no luck'),
	(8, '2027-01-01 07:52:52.714384+00', 'failed', 2, '2027-01-01 07:52:52.679586+00', 'host:30684#3/ch5', 13, NULL, 'IllegalStateException: no luck'),
	(8, '2027-01-01 07:52:53.043391+00', 'dead', 3, '2027-01-01 07:52:52.98973+00', 'host:30684#3/ch5', 14, NULL, 'IllegalStateException: no luck'),
	(10, '2027-01-01 07:52:54.415207+00', 'failed', 1, '2027-01-01 07:52:54.103826+00', 'host:30684#3/ch5', 16, NULL, 'CallFailed: model default: HTTP 500: oops (request id req-1)'),
	(11, '2027-01-01 07:52:54.985091+00', 'failed', 1, '2027-01-01 07:52:54.936258+00', 'host:30684#5/ch7', 1, NULL, 'IllegalStateException: later'),
	(14, '2027-01-01 07:52:56.594033+00', 'cancelled', NULL, NULL, NULL, NULL, 'cli:ann', NULL),
	(17, '2027-01-01 07:52:59.059869+00', 'expired', NULL, NULL, NULL, NULL, NULL, 'expired before a worker started it'),
	(20, '2027-01-01 07:52:59.532672+00', 'refused', NULL, NULL, NULL, NULL, NULL, 'message ''done'' was set aside: its id belongs to a job with other content'),
	(21, '2027-01-01 07:52:59.629152+00', 'refused', 1, '2027-01-01 07:52:59.558007+00', 'host:30684#3/ch5', 22, NULL, 'unreadable: the payload is not JSON: Unexpected end-of-input: expected close marker for Object'),
	(8, '2027-01-01 07:53:00.044446+00', 'replayed', NULL, NULL, NULL, NULL, 'cli:ann', NULL),
	(1, '2027-01-01 07:53:15.080051+00', 'interrupted', 1, '2027-01-01 07:52:43.228467+00', 'host:30684#2/ch6', 1, NULL, 'the claim lapsed'),
	(2, '2027-01-01 07:53:15.080051+00', 'interrupted', 1, '2027-01-01 07:52:45.863968+00', 'host:30684#2/ch6', 2, NULL, 'the claim lapsed'),
	(1, '2027-01-01 07:53:24.698987+00', 'interrupted', 2, '2027-01-01 07:53:15.32768+00', 'host:581#1/ch7', 3, NULL, 'the claim lapsed'),
	(2, '2027-01-01 07:53:24.698987+00', 'interrupted', 2, '2027-01-01 07:53:15.416169+00', 'host:581#1/ch7', 4, NULL, 'the claim lapsed'),
	(7, '2027-01-01 07:53:27.408629+00', 'replayed', NULL, NULL, NULL, NULL, 'cli:ann', NULL);

INSERT INTO waybill.job VALUES
	(3, '2027-01-01 07:52:46.486873+00', '2027-01-01 07:52:46.486873+00', NULL, NULL, '2027-01-01 07:52:46.731041+00', '2027-01-01 07:52:46.739747+00', '2027-01-01 07:52:46.913452+00', '2027-01-01 07:52:48.832309+00', 3025326135383125637, 3, 1, 31, 1, NULL, 0, 1, 0, 0, false, 'oldq-work', 'pruned', 'done', '\x7e4d4ce566ab64289cf76bf2df69d7df37e70e906447c2e41b9d22d83d1e2641', '\xbd8a25f132dfff235992b86e169070c0183664edf2ae985ace19e948ed64151d', NULL, 'cli:ann', NULL, NULL, NULL),
	(4, '2027-01-01 07:52:49.145072+00', '2027-01-01 07:52:49.145072+00', NULL, NULL, '2027-01-01 07:52:49.260147+00', '2027-01-01 07:52:49.267737+00', '2027-01-01 07:52:49.323712+00', NULL, 3025326135383125637, 4, 2, 32, 1, NULL, 0, 1, 0, 0, false, 'oldq-work', 'done', 'done', '\xc30e284cf93f81800adb18960997449ada10bd21a4ff581fccc6faedb309db4d', NULL, 'host:30684#3/ch5', 'cli:ann', NULL, '{"id":"done","text":"ñ \u0000"}', NULL),
	(5, '2027-01-01 07:52:49.757321+00', '2027-01-01 07:52:50.525002+00', NULL, NULL, '2027-01-01 07:52:50.263076+00', '2027-01-01 07:52:50.644492+00', '2027-01-01 07:52:50.678647+00', NULL, 3025326135383125637, 7, 5, 29, 3, NULL, 0, 3, 2, 0, false, 'oldq-work', 'flaky', 'done', '\x49f2ebfeb4f562a9bebbc64b238156d2f4fb3b09811376d8dd2bfd3984610e1c', NULL, 'host:30684#3/ch5', 'cli:ann', NULL, '{"id":"flaky","text":"flaky"}', NULL),
	(6, '2027-01-01 07:52:50.464239+00', '2027-01-01 07:52:51.378493+00', NULL, NULL, '2027-01-01 07:52:50.935212+00', '2027-01-01 07:52:51.311649+00', '2027-01-01 07:52:51.378493+00', NULL, NULL, NULL, 8, 27, 3, NULL, 0, 3, 3, 0, false, 'oldq-work', 'dead', 'dead', '\xcc4562c2b71036ff5b698c7ccfa31dacd14205e9c09480989f26b7566b2b0dc1', NULL, 'host:30684#3/ch5', 'cli:ann', NULL, NULL, 'IllegalStateException: no luck'),
	(9, '2027-01-01 07:52:52.962251+00', '2027-01-01 07:52:52.962251+00', NULL, NULL, '2027-01-01 07:52:53.059048+00', '2027-01-01 07:52:53.059786+00', '2027-01-01 07:52:54.403909+00', NULL, 3025326135383125637, 17, 15, 29, 1, NULL, 0, 1, 0, 0, false, 'oldq-work', 'model', 'done', '\xb2bfb3f5fa18be6022987add06bffad00f6084cfbccabf20aa47bd6a2ccd79f7', NULL, 'host:30684#3/ch5', 'cli:ann', NULL, '"héllo"', NULL),
	(7, '2027-01-01 07:52:51.233628+00', '2027-01-01 07:53:27.408629+00', NULL, NULL, '2027-01-01 07:53:27.539829+00', '2027-01-01 07:52:52.103046+00', NULL, NULL, NULL, NULL, 11, 45, 4, 4, 0, 3, 0, 0, false, 'oldq-work', 'dead-replayed', 'queued', '\xc675410c16d20088d6807e35a1601a01d315a207f6dbc021d56c776df5544ae9', NULL, 'host:30684#3/ch5', 'cli:ann', NULL, NULL, 'IllegalStateException: no luck'),
	(10, '2027-01-01 07:52:53.806324+00', '2027-01-01 07:52:54.515207+00', NULL, NULL, '2027-01-01 07:52:54.567325+00', '2027-01-01 07:52:54.572971+00', '2027-01-01 07:52:54.727463+00', NULL, 3025326135383125637, 19, 17, 45, 2, NULL, 0, 2, 1, 0, false, 'oldq-work', 'model-retried', 'done', '\xb51e173c55cad74b45a2f44f2bfc6d34981dff795074c630d027883160fcb71a', NULL, 'host:30684#3/ch5', 'cli:ann', NULL, '"héllo"', NULL),
	(11, '2027-01-01 07:52:54.612942+00', '2036-12-29 07:52:54.985091+00', NULL, '2036-12-29 07:52:54.985091+00', NULL, '2027-01-01 07:52:54.936258+00', NULL, NULL, NULL, NULL, 1, 33, 1, NULL, 0, 1, 1, 0, false, 'oldq-slow', 'waiting', 'pending', '\xb8a30d55e9992fa853e5a491714e8ffc112deed4c065b51532791d2e6b4f940f', NULL, 'host:30684#5/ch7', 'cli:ann', NULL, NULL, 'IllegalStateException: later'),
	(12, '2027-01-01 07:52:55.331112+00', '2100-01-01 00:00:00+00', '2100-01-01 01:00:00+00', '2100-01-01 00:00:00+00', NULL, NULL, NULL, NULL, NULL, NULL, NULL, 37, 0, NULL, 0, 0, 0, 0, false, 'oldq-work', 'scheduled', 'pending', '\x8b65557a2e84fda8946288921da0bb07cedd157e8f1f106d19a085a3fdacadd4', NULL, NULL, 'cli:ann', NULL, NULL, NULL),
	(13, '2027-01-01 07:52:55.699341+00', '2027-01-01 07:52:55.699341+00', '2027-01-01 08:52:55.702266+00', NULL, NULL, '2027-01-01 07:52:55.941585+00', '2027-01-01 07:52:55.96833+00', NULL, 3025326135383125637, 21, 18, 45, 1, NULL, 0, 1, 0, 0, false, 'oldq-work', 'done-with-ttl', 'done', '\x37fb176cd66ccadab311232b8a9e7691a8decd176d04e1a87d01fbf4c42a0723', NULL, 'host:30684#3/ch5', 'cli:ann', NULL, '{"id":"done-with-ttl","text":"done-with-ttl"}', NULL),
	(14, '2027-01-01 07:52:56.260879+00', '2100-01-01 00:00:00+00', NULL, NULL, NULL, NULL, '2027-01-01 07:52:56.592184+00', NULL, NULL, NULL, NULL, 37, 0, NULL, 0, 0, 0, 0, false, 'oldq-work', 'cancelled', 'cancelled', '\x2393af208ab9940422a4ac213f82a1a65611d91512195bda210bfea566652d55', NULL, NULL, 'cli:ann', NULL, NULL, NULL),
	(15, '2027-01-01 07:52:56.746785+00', '2027-01-01 07:52:56.746785+00', NULL, NULL, '2027-01-01 07:52:56.833647+00', '2027-01-01 07:52:56.84328+00', '2027-01-01 07:52:56.856203+00', NULL, 3025326135383125637, 22, 2, 7, 1, NULL, 0, 1, 0, 0, false, 'oldq-slow', 'text-by-sql', 'done', '\x48bff53d83688890af96ade8477b89ee699e45289dc41e6ff7610633b1e361fb', NULL, 'host:30684#5/ch7', 'sql:old_app', NULL, '"\"words\""', NULL),
	(16, '2027-01-01 07:52:58.231091+00', '2027-01-01 07:52:58.231091+00', NULL, NULL, '2027-01-01 07:52:58.42955+00', NULL, NULL, NULL, NULL, NULL, NULL, 31, 1, 1, 0, 0, 0, 0, false, 'oldq-paused', 'paused', 'queued', '\x4cd80f1f5f492e1d6fbcf0e7b5e16f96962c8c1d7f4790dca16b4d33997fdc7a', NULL, NULL, 'cli:ann', NULL, NULL, NULL),
	(17, '2027-01-01 07:52:58.949221+00', '2027-01-01 07:52:58.949221+00', '2027-01-01 07:52:58.955779+00', NULL, NULL, NULL, '2027-01-01 07:52:59.059869+00', NULL, NULL, NULL, NULL, 33, 0, NULL, 0, 0, 0, 0, false, 'oldq-paused', 'expired', 'dead', '\x851013f82e68f04ebc6194bd868a6266c9dcda7133012c4537a91abc32405210', NULL, NULL, 'cli:ann', NULL, NULL, 'expired before a worker started it'),
	(20, '2027-01-01 07:52:59.532672+00', '2027-01-01 07:52:59.532672+00', NULL, NULL, '2027-01-01 07:52:59.532672+00', NULL, '2027-01-01 07:52:59.532672+00', NULL, NULL, NULL, NULL, 11, 0, NULL, 0, 0, 0, 0, true, 'oldq-work', '9dedbe04-3a9f-4e75-9eb3-ebb2ca73e395', 'dead', '\x8b0bb7512fb6d1595c87b3604b48935021ab88233ea853246f5c244600a40929', NULL, NULL, NULL, '{"from":"pika"}', NULL, 'message ''done'' was set aside: its id belongs to a job with other content'),
	(18, '2027-01-01 07:52:59.505532+00', '2027-01-01 07:52:59.505532+00', NULL, NULL, '2027-01-01 07:52:59.505532+00', '2027-01-01 07:52:59.53502+00', '2027-01-01 07:52:59.576692+00', NULL, 3025326135383125637, 25, 21, 7, 0, NULL, 0, 1, 0, 0, true, 'oldq-work', 'c4cbe113-1c09-4a9e-982d-50cf12f04bda', 'done', '\x363379742f80b51bdb9206579af7754911543079b9399cb3fc315fb199f476e8', NULL, 'host:30684#3/ch5', NULL, '{"from":"pika"}', '{"n":2}', NULL),
	(19, '2027-01-01 07:52:59.532672+00', '2027-01-01 07:52:59.532672+00', NULL, NULL, '2027-01-01 07:52:59.532672+00', '2027-01-01 07:52:59.558007+00', '2027-01-01 07:52:59.605165+00', NULL, 3025326135383125637, 23, 19, 7, 0, NULL, 0, 1, 0, 0, false, 'oldq-work', 'adopted', 'done', '\x2bfd14f43d17fc7cea24e0917a8879b4b2f880b8baeec1b9d90fbaad655e71bd', NULL, 'host:30684#3/ch5', NULL, '{"from":"pika"}', '{"n":1}', NULL),
	(21, '2027-01-01 07:52:59.532672+00', '2027-01-01 07:52:59.629152+00', NULL, NULL, '2027-01-01 07:52:59.532672+00', '2027-01-01 07:52:59.558007+00', '2027-01-01 07:52:59.629152+00', NULL, NULL, NULL, 22, 1, 0, NULL, 0, 0, 0, 0, false, 'oldq-work', 'unreadable', 'dead', '\x021fb596db81e6d02bf3d2586ee3981fe519f275c0ac9ca76bbcf2ebb4097d96', NULL, 'host:30684#3/ch5', NULL, '{"from":"pika"}', NULL, 'unreadable: the payload is not JSON: Unexpected end-of-input: expected close marker for Object'),
	(8, '2027-01-01 07:52:52.183992+00', '2027-01-01 07:53:00.044446+00', NULL, NULL, '2027-01-01 07:52:52.983864+00', '2027-01-01 07:53:00.282518+00', '2027-01-01 07:53:00.324951+00', NULL, 3025326135383125637, 27, 23, 35, 4, NULL, 0, 4, 0, 0, false, 'oldq-work', 'replayed', 'done', '\x0e9e7ecfea8c8ff277cf1854c20c3ec14a1f35519c00c9a525e662d400188913', NULL, 'host:30684#3/ch5', 'cli:ann', NULL, '{"id":"replayed","text":"replayed"}', NULL),
	(2, '2027-01-01 07:52:45.450301+00', 'infinity', NULL, 'infinity', '2027-01-01 07:53:15.357081+00', '2027-01-01 07:53:15.416169+00', NULL, NULL, NULL, NULL, 4, 37, 2, NULL, 0, 2, 0, 2, false, 'oldq-crash', 'suspect-2', 'pending', '\xa1d531fcf2c821a46ca848c8d0ec1715860d55a9f1a0c428aeedb6950f684fe7', NULL, 'host:581#1/ch7', 'cli:ann', NULL, NULL, NULL),
	(1, '2027-01-01 07:52:42.382308+00', '2027-01-01 07:53:24.705995+00', NULL, NULL, '2027-01-01 07:52:43.212439+00', '2027-01-01 07:53:24.846596+00', NULL, NULL, 3630757590183814845, 3, 3, 37, 3, NULL, 0, 3, 0, 2, false, 'oldq-crash', 'suspect-1', 'running', '\xe0e9cb240558a4869f963be82e95f8e7bbba23e888b6d70bb0398b00203d01e6', NULL, 'host:1428#1/ch6', 'cli:ann', NULL, NULL, NULL),
	(22, '2027-01-01 07:53:25.166768+00', '2027-01-01 07:53:25.166768+00', NULL, NULL, NULL, '2027-01-01 07:53:25.301358+00', NULL, NULL, 3630757590183814845, 4, 1, 41, 1, NULL, 0, 1, 0, 0, false, 'oldq-work', 'model-hangs', 'running', '\xbd52ae67210f01f908f85aec901b5d004407eace49d80c59451b73ec85e35f63', NULL, 'host:1428#4/ch5', 'cli:ann', NULL, NULL, NULL),
	(23, '2027-01-01 07:53:27.231555+00', '2027-01-01 07:53:27.231555+00', NULL, NULL, '2027-01-01 07:53:27.288631+00', NULL, NULL, NULL, NULL, NULL, NULL, 31, 1, 1, 0, 0, 0, 0, false, 'oldq-work', 'queued', 'queued', '\xc501b84935ad0a2c41e7ccdbcac81c31048d1711ea0482bcd32b89d69df31828', NULL, NULL, 'cli:ann', NULL, NULL, NULL),
	(24, '2027-01-01 07:53:27.66008+00', '2027-01-01 07:53:27.66008+00', NULL, '2027-01-01 07:53:27.66008+00', NULL, NULL, NULL, NULL, NULL, NULL, NULL, 8, 0, NULL, 0, 0, 0, 0, false, 'oldq-work', 'pending', 'pending', '\x389d42d9a5766a33e43c9a95fe1e7555f2896ab790b0ec7e2c9dd552b9d4a44a', NULL, NULL, 'sql:old_app', NULL, NULL, NULL),
	(25, '2027-01-01 07:53:30.015441+00', '2027-01-01 07:53:30.015441+00', NULL, '2027-01-01 07:53:50.327481+00', NULL, NULL, NULL, NULL, NULL, NULL, NULL, 15, 1, 1, 0, 0, 0, 0, false, 'oldq-work', 'leased', 'pending', '\x0d40db7d44ff34e84c6c3823d188e92f89f4d9a41c1d5645877d02930a2a8580', NULL, NULL, 'cli:ann', NULL, NULL, NULL);

INSERT INTO waybill.migration VALUES
	(0, NULL, '<< Flyway Schema Creation >>', 'SCHEMA', '"waybill"', NULL, 'old_owner', '2027-01-01 07:52:26.033939', 0, true),
	(1, '1', 'ledger', 'SQL', 'V1__ledger.sql', 1337661248, 'old_owner', '2027-01-01 07:52:26.239521', 390, true),
	(2, '2', 'models', 'SQL', 'V2__models.sql', -1914584498, 'old_owner', '2027-01-01 07:52:26.81469', 108, true),
	(3, '3', 'http', 'SQL', 'V3__http.sql', 330182809, 'old_owner', '2027-01-01 07:52:26.985974', 70, true);

INSERT INTO waybill.model VALUES
	('default', '{oldq-work}', '2027-01-01 07:53:25.811082+00', '2027-01-01 07:53:25.811082+00', NULL, NULL, NULL, NULL, NULL, 4, '2027-01-01', 0.002154, NULL, 24, 6, 0.000096);

INSERT INTO waybill.payload VALUES
	(1, '\x7b226964223a22737573706563742d31222c2274657874223a22737573706563742d31227d'),
	(2, '\x7b226964223a22737573706563742d32222c2274657874223a22737573706563742d32227d'),
	(4, '\x7b226964223a22646f6e65222c2274657874223a22c3b1205c7530303030227d'),
	(5, '\x7b226964223a22666c616b79222c2274657874223a22666c616b79227d'),
	(6, '\x7b226964223a2264656164222c2274657874223a2264656164227d'),
	(7, '\x7b226964223a22646561642d7265706c61796564222c2274657874223a22646561642d7265706c61796564227d'),
	(8, '\x7b226964223a227265706c61796564222c2274657874223a227265706c61796564227d'),
	(9, '\x7b226964223a226d6f64656c222c2274657874223a226d6f64656c227d'),
	(10, '\x7b226964223a226d6f64656c2d72657472696564222c2274657874223a226d6f64656c2d72657472696564227d'),
	(11, '\x7b226964223a2277616974696e67222c2274657874223a2277616974696e67227d'),
	(12, '\x7b226964223a227363686564756c6564222c2274657874223a227363686564756c6564227d'),
	(13, '\x7b226964223a22646f6e652d776974682d74746c222c2274657874223a22646f6e652d776974682d74746c227d'),
	(14, '\x7b226964223a2263616e63656c6c6564222c2274657874223a2263616e63656c6c6564227d'),
	(15, '\x22776f72647322'),
	(16, '\x7b226964223a22706175736564222c2274657874223a22706175736564227d'),
	(17, '\x7b226964223a2265787069726564222c2274657874223a2265787069726564227d'),
	(18, '\x7b226e223a327d'),
	(19, '\x7b226e223a317d'),
	(20, '\x7b226f74686572223a317d'),
	(21, '\x7b'),
	(22, '\x7b226964223a226d6f64656c2d68616e6773222c2274657874223a226d6f64656c2d68616e6773227d'),
	(23, '\x7b226964223a22717565756564222c2274657874223a22717565756564227d'),
	(24, '\x7b226e223a20337d'),
	(25, '\x7b226964223a226c6561736564227d');

INSERT INTO waybill.queue VALUES
	('oldq-work', 'json', true, NULL, NULL, NULL, '2027-01-01 07:52:37.560744+00'),
	('oldq-slow', 'text', true, NULL, NULL, NULL, '2027-01-01 07:52:38.495032+00'),
	('oldq-crash', 'json', true, NULL, NULL, NULL, '2027-01-01 07:52:38.595968+00'),
	('oldq-paused', 'json', true, NULL, '2027-01-01 07:52:56.919012+00', 'maintenance (cli:ann)', '2027-01-01 07:52:38.839728+00');

INSERT INTO waybill.receipt VALUES
	(1, '2027-01-01 07:52:42.653226+00', 1, 1, NULL, 'publish', 'host:30684#1/ch1', 'confirm', 'confirmed', NULL),
	(2, '2027-01-01 07:52:45.696733+00', 1, 1, NULL, 'publish', 'host:30180#1/ch1', 'confirm', 'confirmed', NULL),
	(4, '2027-01-01 07:52:49.220447+00', 1, 1, NULL, 'publish', 'host:30180#1/ch1', 'confirm', 'confirmed', NULL),
	(4, '2027-01-01 07:52:49.346489+00', 2, 1, false, 'delivery', 'host:30684#3/ch5', 'ack', 'ack sent', NULL),
	(5, '2027-01-01 07:52:49.917767+00', 1, 1, NULL, 'publish', 'host:30180#1/ch1', 'confirm', 'confirmed', NULL),
	(5, '2027-01-01 07:52:50.064239+00', 3, 1, false, 'delivery', 'host:30684#3/ch5', 'nack', 'nack sent', NULL),
	(5, '2027-01-01 07:52:50.179643+00', 2, 2, NULL, 'publish', 'host:30684#1/ch1', 'confirm', 'confirmed', NULL),
	(5, '2027-01-01 07:52:50.341921+00', 1, 1, true, 'letter', 'host:30684#4/ch8', 'ack', 'ack sent', 'rejected'),
	(5, '2027-01-01 07:52:50.394113+00', 4, 2, false, 'delivery', 'host:30684#3/ch5', 'nack', 'nack sent', NULL),
	(5, '2027-01-01 07:52:50.423849+00', 2, 2, true, 'letter', 'host:30684#4/ch8', 'ack', 'ack sent', 'rejected'),
	(5, '2027-01-01 07:52:50.535346+00', 3, 3, NULL, 'publish', 'host:30684#1/ch1', 'confirm', 'confirmed', NULL),
	(6, '2027-01-01 07:52:50.535346+00', 4, 1, NULL, 'publish', 'host:30684#1/ch1', 'confirm', 'confirmed', NULL),
	(5, '2027-01-01 07:52:50.702728+00', 5, 3, false, 'delivery', 'host:30684#3/ch5', 'ack', 'ack sent', NULL),
	(6, '2027-01-01 07:52:50.779931+00', 6, 1, false, 'delivery', 'host:30684#3/ch5', 'nack', 'nack sent', NULL),
	(6, '2027-01-01 07:52:50.89033+00', 3, 1, true, 'letter', 'host:30684#4/ch8', 'ack', 'ack sent', 'rejected'),
	(6, '2027-01-01 07:52:50.901646+00', 5, 2, NULL, 'publish', 'host:30684#1/ch1', 'confirm', 'confirmed', NULL),
	(6, '2027-01-01 07:52:51.02698+00', 7, 2, false, 'delivery', 'host:30684#3/ch5', 'nack', 'nack sent', NULL),
	(6, '2027-01-01 07:52:51.109119+00', 4, 2, true, 'letter', 'host:30684#4/ch8', 'ack', 'ack sent', 'rejected'),
	(6, '2027-01-01 07:52:51.243905+00', 6, 3, NULL, 'publish', 'host:30684#1/ch1', 'confirm', 'confirmed', NULL),
	(6, '2027-01-01 07:52:51.403145+00', 8, 3, false, 'delivery', 'host:30684#3/ch5', 'nack', 'nack sent', NULL),
	(7, '2027-01-01 07:52:51.359754+00', 7, 1, NULL, 'publish', 'host:30684#1/ch1', 'confirm', 'confirmed', NULL),
	(6, '2027-01-01 07:52:51.480981+00', 5, 3, true, 'letter', 'host:30684#4/ch8', 'ack', 'ack sent', 'rejected'),
	(7, '2027-01-01 07:52:51.519514+00', 9, 1, false, 'delivery', 'host:30684#3/ch5', 'nack', 'nack sent', NULL),
	(7, '2027-01-01 07:52:51.567873+00', 6, 1, true, 'letter', 'host:30684#4/ch8', 'ack', 'ack sent', 'rejected'),
	(7, '2027-01-01 07:52:51.639157+00', 8, 2, NULL, 'publish', 'host:30684#1/ch1', 'confirm', 'confirmed', NULL),
	(7, '2027-01-01 07:52:51.819921+00', 10, 2, false, 'delivery', 'host:30684#3/ch5', 'nack', 'nack sent', NULL),
	(7, '2027-01-01 07:52:51.932325+00', 7, 2, true, 'letter', 'host:30684#4/ch8', 'ack', 'ack sent', 'rejected'),
	(7, '2027-01-01 07:52:52.012373+00', 9, 3, NULL, 'publish', 'host:30684#1/ch1', 'confirm', 'confirmed', NULL),
	(7, '2027-01-01 07:52:52.187027+00', 11, 3, false, 'delivery', 'host:30684#3/ch5', 'nack', 'nack sent', NULL),
	(7, '2027-01-01 07:52:52.245109+00', 8, 3, true, 'letter', 'host:30684#4/ch8', 'ack', 'ack sent', 'rejected'),
	(8, '2027-01-01 07:52:52.345375+00', 1, 1, NULL, 'publish', 'host:30180#1/ch1', 'confirm', 'confirmed', NULL),
	(8, '2027-01-01 07:52:52.488181+00', 12, 1, false, 'delivery', 'host:30684#3/ch5', 'nack', 'nack sent', NULL),
	(8, '2027-01-01 07:52:52.540735+00', 9, 1, true, 'letter', 'host:30684#4/ch8', 'ack', 'ack sent', 'rejected'),
	(8, '2027-01-01 07:52:52.61647+00', 10, 2, NULL, 'publish', 'host:30684#1/ch1', 'confirm', 'confirmed', NULL),
	(8, '2027-01-01 07:52:52.763554+00', 13, 2, false, 'delivery', 'host:30684#3/ch5', 'nack', 'nack sent', NULL),
	(8, '2027-01-01 07:52:52.818238+00', 10, 2, true, 'letter', 'host:30684#4/ch8', 'ack', 'ack sent', 'rejected'),
	(8, '2027-01-01 07:52:52.932575+00', 11, 3, NULL, 'publish', 'host:30684#1/ch1', 'confirm', 'confirmed', NULL),
	(9, '2027-01-01 07:52:52.996995+00', 12, 1, NULL, 'publish', 'host:30684#1/ch1', 'confirm', 'confirmed', NULL),
	(8, '2027-01-01 07:52:53.073699+00', 14, 3, false, 'delivery', 'host:30684#3/ch5', 'nack', 'nack sent', NULL),
	(8, '2027-01-01 07:52:53.159729+00', 11, 3, true, 'letter', 'host:30684#4/ch8', 'ack', 'ack sent', 'rejected'),
	(10, '2027-01-01 07:52:54.028904+00', 1, 1, NULL, 'publish', 'host:30180#1/ch1', 'confirm', 'confirmed', NULL),
	(9, '2027-01-01 07:52:54.42077+00', 15, 1, false, 'delivery', 'host:30684#3/ch5', 'ack', 'ack sent', NULL),
	(10, '2027-01-01 07:52:54.474489+00', 16, 1, false, 'delivery', 'host:30684#3/ch5', 'nack', 'nack sent', NULL),
	(10, '2027-01-01 07:52:54.509883+00', 12, 1, true, 'letter', 'host:30684#4/ch8', 'ack', 'ack sent', 'rejected'),
	(10, '2027-01-01 07:52:54.518829+00', 13, 2, NULL, 'publish', 'host:30684#1/ch1', 'confirm', 'confirmed', NULL),
	(10, '2027-01-01 07:52:54.768051+00', 17, 2, false, 'delivery', 'host:30684#3/ch5', 'ack', 'ack sent', NULL),
	(11, '2027-01-01 07:52:54.804278+00', 1, 1, NULL, 'publish', 'host:30180#1/ch1', 'confirm', 'confirmed', NULL),
	(11, '2027-01-01 07:52:55.007963+00', 1, 1, false, 'delivery', 'host:30684#5/ch7', 'nack', 'nack sent', NULL),
	(11, '2027-01-01 07:52:55.113935+00', 1, 1, true, 'letter', 'host:30684#6/ch13', 'ack', 'ack sent', 'rejected'),
	(13, '2027-01-01 07:52:55.835974+00', 1, 1, NULL, 'publish', 'host:30180#1/ch1', 'confirm', 'confirmed', NULL),
	(13, '2027-01-01 07:52:55.975921+00', 18, 1, false, 'delivery', 'host:30684#3/ch5', 'ack', 'ack sent', NULL),
	(15, '2027-01-01 07:52:56.776163+00', 14, 1, NULL, 'publish', 'host:30684#1/ch1', 'confirm', 'confirmed', NULL),
	(15, '2027-01-01 07:52:56.864165+00', 2, 1, false, 'delivery', 'host:30684#5/ch7', 'ack', 'ack sent', NULL),
	(16, '2027-01-01 07:52:58.354573+00', 1, 1, NULL, 'publish', 'host:30180#1/ch1', 'confirm', 'confirmed', NULL),
	(20, '2027-01-01 07:52:59.559789+00', 20, NULL, false, 'delivery', 'host:30684#3/ch5', 'nack', 'nack sent', 'set aside'),
	(18, '2027-01-01 07:52:59.607201+00', 21, NULL, false, 'delivery', 'host:30684#3/ch5', 'ack', 'ack sent', NULL),
	(19, '2027-01-01 07:52:59.635339+00', 19, NULL, false, 'delivery', 'host:30684#3/ch5', 'ack', 'ack sent', NULL),
	(21, '2027-01-01 07:52:59.667278+00', 22, NULL, false, 'delivery', 'host:30684#3/ch5', 'nack', 'nack sent', NULL),
	(20, '2027-01-01 07:52:59.700008+00', 13, NULL, true, 'letter', 'host:30684#4/ch8', 'ack', 'ack sent', 'rejected'),
	(21, '2027-01-01 07:52:59.735033+00', 14, NULL, true, 'letter', 'host:30684#4/ch8', 'ack', 'ack sent', 'rejected'),
	(8, '2027-01-01 07:53:00.210498+00', 1, 4, NULL, 'publish', 'host:30180#1/ch1', 'confirm', 'confirmed', NULL),
	(8, '2027-01-01 07:53:00.333956+00', 23, 4, false, 'delivery', 'host:30684#3/ch5', 'ack', 'ack sent', NULL),
	(1, '2027-01-01 07:53:12.914589+00', 1, 1, true, 'delivery', 'host:581#1/ch7', 'nack', 'nack sent', 'the job was running'),
	(2, '2027-01-01 07:53:12.9688+00', 2, 1, true, 'delivery', 'host:581#1/ch7', 'nack', 'nack sent', 'the job was running'),
	(1, '2027-01-01 07:53:13.753987+00', 1, 1, true, 'letter', 'host:581#2/ch15', 'ack', 'ack sent', 'rejected'),
	(2, '2027-01-01 07:53:13.822774+00', 2, 1, true, 'letter', 'host:581#2/ch15', 'ack', 'ack sent', 'rejected'),
	(1, '2027-01-01 07:53:15.143248+00', 1, 2, NULL, 'publish', 'host:581#3/ch1', 'confirm', 'confirmed', NULL),
	(2, '2027-01-01 07:53:15.143248+00', 2, 2, NULL, 'publish', 'host:581#3/ch1', 'confirm', 'confirmed', NULL),
	(1, '2027-01-01 07:53:21.89213+00', 1, 2, true, 'delivery', 'host:1428#1/ch6', 'nack', 'nack sent', 'the job was running'),
	(2, '2027-01-01 07:53:21.92298+00', 2, 2, true, 'delivery', 'host:1428#1/ch6', 'nack', 'nack sent', 'the job was running'),
	(1, '2027-01-01 07:53:21.991768+00', 1, 2, true, 'letter', 'host:1428#2/ch10', 'ack', 'ack sent', 'rejected'),
	(2, '2027-01-01 07:53:22.023601+00', 2, 2, true, 'letter', 'host:1428#2/ch10', 'ack', 'ack sent', 'rejected'),
	(1, '2027-01-01 07:53:24.73797+00', 1, 3, NULL, 'publish', 'host:1428#3/ch1', 'confirm', 'confirmed', NULL),
	(22, '2027-01-01 07:53:25.24816+00', 1, 1, NULL, 'publish', 'host:30180#1/ch1', 'confirm', 'confirmed', NULL),
	(23, '2027-01-01 07:53:27.267547+00', 1, 1, NULL, 'publish', 'host:30180#1/ch1', 'confirm', 'confirmed', NULL),
	(7, '2027-01-01 07:53:27.475234+00', 1, 4, NULL, 'publish', 'host:30180#1/ch1', 'confirm', 'confirmed', NULL);

INSERT INTO waybill.throughput VALUES
	('oldq-work', '2027-01-01 07:52:00+00', 6, 12),
	('oldq-slow', '2027-01-01 07:52:00+00', 1, 1),
	('oldq-work', '2027-01-01 07:53:00+00', 3, 1);

INSERT INTO waybill.token VALUES
	('\x2cb0ae26974dc6ce2af0552cdecaf9f2b986a93efef981779222a76c80a540d8', 'intake', 'api', '{oldq-work}', '{submit,read}', '2027-01-01 07:53:30.610284+00', 'cli:ann', NULL, NULL),
	('\xab19c79d811cbf8167ccd13943c4b6e802c736ad5a4ae26b72dd8b94f45d1e27', 'gone', 'api', '{*}', '{read}', '2027-01-01 07:53:30.739557+00', 'cli:ann', NULL, '2027-01-01 07:53:30.865047+00');

INSERT INTO waybill.worker VALUES
	(3025326135383125637, 'host:30684', '2027-01-01 07:52:38.348524+00', '2027-01-01 07:53:03.252283+00', '2027-01-01 07:53:06.252283+00', '2027-01-01 07:52:38.348524+00', '{1,2}', '{oldq-slow,oldq-work,oldq-crash,oldq-paused}', '{0,0,0,0}', '{"","","",""}'),
	(3548092479675012664, 'host:581', '2027-01-01 07:53:12.008862+00', '2027-01-01 07:53:15.389704+00', '2027-01-01 07:53:18.389704+00', '2027-01-01 07:53:12.008862+00', '{3,4}', '{oldq-slow,oldq-work,oldq-crash,oldq-paused}', '{0,0,0,0}', '{"","","",""}'),
	(3630757590183814845, 'host:1428', '2027-01-01 07:53:21.574564+00', '2027-01-01 07:53:26.922076+00', '2027-01-01 07:53:29.922076+00', '2027-01-01 07:53:21.574564+00', '{3,4}', '{oldq-slow,oldq-work,oldq-crash,oldq-paused}', '{0,0,0,0}', '{"","","",""}');

SELECT pg_catalog.setval('waybill.job_seq', 25, true);

ALTER TABLE ONLY waybill.call
    ADD CONSTRAINT call_pkey PRIMARY KEY (worker, number);

ALTER TABLE ONLY waybill.job
    ADD CONSTRAINT job_pkey PRIMARY KEY (id, queue);

ALTER TABLE ONLY waybill.migration
    ADD CONSTRAINT migration_pk PRIMARY KEY (installed_rank);

ALTER TABLE ONLY waybill.model
    ADD CONSTRAINT model_pkey PRIMARY KEY (name);

ALTER TABLE ONLY waybill.payload
    ADD CONSTRAINT payload_pkey PRIMARY KEY (job);

ALTER TABLE ONLY waybill.queue
    ADD CONSTRAINT queue_pkey PRIMARY KEY (name);

ALTER TABLE ONLY waybill.queue_rate
    ADD CONSTRAINT queue_rate_pkey PRIMARY KEY (queue);

ALTER TABLE ONLY waybill.throughput
    ADD CONSTRAINT throughput_pkey PRIMARY KEY (queue, minute);

ALTER TABLE ONLY waybill.token
    ADD CONSTRAINT token_pkey PRIMARY KEY (hash);

ALTER TABLE ONLY waybill.worker
    ADD CONSTRAINT worker_pkey PRIMARY KEY (id);

CREATE INDEX call_job ON waybill.call USING btree (queue, id);

CREATE INDEX call_open ON waybill.call USING btree (name, worker) WHERE (outcome IS NULL);

CREATE INDEX call_started ON waybill.call USING brin (started_at);

CREATE INDEX event_job ON waybill.event USING btree (job);

CREATE INDEX job_due ON waybill.job USING btree (dispatch_at, seq) WHERE (dispatch_at IS NOT NULL);

CREATE INDEX job_finished ON waybill.job USING btree (queue, state, seq) WHERE ((state)::text = ANY (ARRAY['done'::text, 'dead'::text, 'cancelled'::text]));

CREATE INDEX job_fresh_id ON waybill.job USING btree (queue, digest) WHERE fresh_id;

CREATE INDEX job_suspect ON waybill.job USING btree (queue, seq) WHERE ((interruptions >= 2) AND (finished_at IS NULL));

CREATE INDEX job_unfinished ON waybill.job USING btree (queue, state, seq) WHERE ((state)::text = ANY (ARRAY['pending'::text, 'queued'::text, 'running'::text]));

CREATE INDEX migration_s_idx ON waybill.migration USING btree (success);

CREATE INDEX receipt_job ON waybill.receipt USING btree (job);

CREATE UNIQUE INDEX token_name ON waybill.token USING btree (name) WHERE ((kind = 'api'::text) AND (revoked_at IS NULL));

GRANT USAGE ON SCHEMA waybill TO old_worker;
GRANT USAGE ON SCHEMA waybill TO old_app;

REVOKE ALL ON FUNCTION waybill.submit(queue text, id text, payload jsonb) FROM PUBLIC;
GRANT ALL ON FUNCTION waybill.submit(queue text, id text, payload jsonb) TO old_app;

GRANT USAGE ON SEQUENCE waybill.job_seq TO old_worker;

GRANT SELECT,INSERT,DELETE,UPDATE ON TABLE waybill.job TO old_worker;

GRANT SELECT,INSERT,DELETE,UPDATE ON TABLE waybill.payload TO old_worker;

GRANT SELECT,INSERT,DELETE,UPDATE ON TABLE waybill.jobs TO old_worker;
GRANT SELECT ON TABLE waybill.jobs TO old_app;

GRANT SELECT ON TABLE public.answers TO old_app;

GRANT SELECT,INSERT,DELETE,UPDATE ON TABLE waybill.call TO old_worker;

GRANT SELECT,INSERT,DELETE,UPDATE ON TABLE waybill.worker TO old_worker;

GRANT SELECT,INSERT,DELETE,UPDATE ON TABLE waybill.calls TO old_worker;
GRANT SELECT ON TABLE waybill.calls TO old_app;

GRANT SELECT ON TABLE public.spend TO old_app;

GRANT SELECT,INSERT,DELETE,UPDATE ON TABLE waybill.event TO old_worker;

GRANT SELECT,INSERT,DELETE,UPDATE ON TABLE waybill.migration TO old_worker;

GRANT SELECT,INSERT,DELETE,UPDATE ON TABLE waybill.model TO old_worker;

GRANT SELECT,INSERT,DELETE,UPDATE ON TABLE waybill.queue TO old_worker;

GRANT SELECT,INSERT,DELETE,UPDATE ON TABLE waybill.queue_rate TO old_worker;

GRANT SELECT,INSERT,DELETE,UPDATE ON TABLE waybill.receipt TO old_worker;

GRANT SELECT,INSERT,DELETE,UPDATE ON TABLE waybill.throughput TO old_worker;

GRANT SELECT,INSERT,DELETE,UPDATE ON TABLE waybill.token TO old_worker;
