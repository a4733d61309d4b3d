-- The tables are private. The view `jobs` and the function `submit` are for users.

create table waybill.queue (
  name         text collate "C" primary key,
  format       text not null check (format in ('json', 'text', 'bytes')),
  -- False when someone else manages the queue on the broker.
  declared     boolean not null,
  ttl_millis   bigint,
  paused_at    timestamptz,
  pause_reason text,
  created_at   timestamptz not null default now()
);

create sequence waybill.job_seq;

-- A domain's checks run only when a value is assigned, so most updates pay nothing for them.
create domain waybill.state as text collate "C"
  check (value in ('pending', 'queued', 'running', 'done', 'dead', 'cancelled'));

-- One narrow row per job, rewritten at each transition. The payload lives apart, written once.
create table waybill.job (
  -- The order submitted, and the key of the job's payload, receipts and events.
  seq           bigint not null default nextval('waybill.job_seq'),
  created_at    timestamptz not null default now(),
  -- 'infinity' while a suspect waits for its turn.
  due_at        timestamptz not null default now(),
  expires_at    timestamptz,
  -- When a relay may next take the job: its due time, the end of a lease, or the end of a back-off.
  dispatch_at   timestamptz,
  queued_at     timestamptz,
  started_at    timestamptz,
  finished_at   timestamptz,
  pruned_at     timestamptz,
  -- The claim, and the delivery it was made for. A done job keeps them as its last attempt.
  worker        bigint,
  claim         bigint,
  tag           bigint,
  size          integer not null,
  dispatches    integer not null default 0,
  -- The current dispatch number; null once a claim, cancel or replay has voided it.
  dispatch      integer,
  -- Dispatches in a row that led to no attempt; sets the relay's back-off.
  misses        integer not null default 0,
  -- Every attempt made. Failures and interruptions count from the submit or the last replay.
  attempts      integer not null default 0,
  failures      integer not null default 0,
  interruptions integer not null default 0,
  -- The message had no id of its own that could be used.
  fresh_id      boolean not null default false,
  queue         text collate "C" not null,
  id            text collate "C" not null,
  state         waybill.state not null,
  -- SHA-256 of the payload's bytes, and, once it is pruned, of its JSON value.
  digest        bytea not null,
  value_digest  bytea,
  channel       text,
  -- Null for a job adopted from a plain AMQP publisher.
  submitted_by  text,
  -- JSON as text: jsonb would refuse NUL and lone surrogates, and respell numbers.
  headers       text,
  result        text,
  error         text,
  -- The id comes first so that a probe is narrow even if the planner uses only one column.
  primary key (id, queue),
  constraint state_fits_its_columns check (
    case state
      when 'pending' then dispatch_at is not null and claim is null and finished_at is null
      when 'queued' then queued_at is not null and dispatch_at is null and claim is null
        and finished_at is null
      when 'running' then claim is not null and worker is not null and dispatch_at is null
        and finished_at is null
      when 'done' then finished_at is not null and dispatch_at is null
        and (result is not null or pruned_at is not null)
      else finished_at is not null and dispatch_at is null and claim is null
    end)
) with (autovacuum_vacuum_scale_factor = 0.05, autovacuum_vacuum_threshold = 10000);

-- Every index but the key is partial, so that a lookup by id can use no other.
create index job_unfinished on waybill.job (queue, state, seq)
  where state in ('pending', 'queued', 'running');
create index job_finished on waybill.job (queue, state, seq)
  where state in ('done', 'dead', 'cancelled');
create index job_due on waybill.job (dispatch_at, seq) where dispatch_at is not null;
create index job_suspect on waybill.job (queue, seq) where interruptions >= 2 and finished_at is null;
create index job_fresh_id on waybill.job (queue, digest) where fresh_id;

create table waybill.payload (
  job  bigint primary key,
  body bytea not null
);

-- One hand-off between Waybill and the broker. The mode follows from the direction: a publish is
-- mandatory and confirmed, and a delivery or a letter is settled manually and individually.
create table waybill.receipt (
  job         bigint not null,
  -- When the publish was leased, or the settlement was recorded.
  at          timestamptz not null default now(),
  -- The confirm number of a publish, or the delivery tag. Null if a publish reached no channel.
  tag         bigint,
  dispatch    integer,
  redelivered boolean,
  direction   text not null check (direction in ('publish', 'delivery', 'letter')),
  channel     text,
  required    text not null check (required in ('confirm', 'ack', 'nack')),
  observed    text not null check (observed in
    ('confirmed', 'returned', 'nacked', 'unknown', 'ack sent', 'nack sent', 'not sent')),
  detail      text
);
create index receipt_job on waybill.receipt (job);

-- What happened to a job off the success path; the attempt that is running or done is in its row.
create table waybill.event (
  job        bigint not null,
  at         timestamptz not null default now(),
  -- Attempts: failed, postponed, interrupted, released, dead.
  -- Others: refused, expired, deferred, lost, redispatched, replayed, cancelled.
  kind       text not null,
  attempt    integer,
  started_at timestamptz,
  channel    text,
  tag        bigint,
  actor      text,
  detail     text
);
create index event_job on waybill.event (job);

create table waybill.worker (
  id           bigint primary key,
  name         text not null,
  started_at   timestamptz not null default now(),
  seen_at      timestamptz not null,
  alive_until  timestamptz not null,
  -- Since when its heartbeats have had no gap.
  steady_since timestamptz not null,
  claims       bigint[] not null,
  -- In step: its queues, the deliveries it holds unclaimed, and what is wrong ('' if nothing).
  queues       text[] not null,
  waiting      integer[] not null,
  troubles     text[] not null
);

-- Half a second, doubling to a minute. The jitter parts a batch from the message that sank it.
create function waybill.dispatch_backoff(misses integer) returns interval
language sql volatile
return least(0.5 * 2 ^ least(misses, 10), 48) * (1 + random() / 4) * interval '1 second';

-- JSON text as jsonb. What jsonb cannot hold must not fail a whole query: an escaped NUL or
-- surrogate becomes U+FFFD, and anything else that it refuses gives null.
create function waybill.as_jsonb(source text) returns jsonb
language plpgsql immutable strict as $$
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

create function waybill.as_jsonb(source bytea) returns jsonb
language plpgsql immutable strict as $$
begin
  return waybill.as_jsonb(convert_from(source, 'UTF8'));
exception when data_exception then
  return null;
end $$;

create view waybill.jobs as
select j.queue, j.id, j.state::text as state, j.attempts, j.failures, j.interruptions,
       waybill.as_jsonb(j.result) as result, j.result as result_text, j.error,
       (select waybill.as_jsonb(p.body) from waybill.payload p where p.job = j.seq) as payload,
       (select p.body from waybill.payload p where p.job = j.seq) as payload_bytes,
       j.seq, j.created_at, nullif(j.due_at, 'infinity') as due_at, j.expires_at,
       j.started_at, j.finished_at, j.pruned_at
from waybill.job j;

-- Enqueues inside the caller's transaction. True if the job is new, false if it was already known.
create function waybill.submit(queue text, id text, payload jsonb) returns boolean
language plpgsql security definer
set search_path = pg_catalog, pg_temp
set enable_seqscan = off
as $$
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
end $$;

revoke all on function waybill.submit(text, text, jsonb) from public;
