-- Splits a job into what never changes, a narrow row while it is unfinished, and its end.
-- The views and functions are in the repeatable migrations, which follow in the same transaction.

-- All at the start. A lock that came after the copy could end it in a deadlock with a reader.
lock table waybill.queue, waybill.jobs, waybill.calls, waybill.job, waybill.payload, waybill.receipt,
  waybill.event, waybill.worker;

-- Users' grants and views hang on these, so they are emptied rather than dropped.
do $$
declare
  name regclass;
begin
  foreach name in array array['waybill.jobs', 'waybill.calls']::regclass[] loop
    execute format('create or replace view %s as select %s', name, (
      select string_agg(format('null::%s %s as %I', format_type(atttypid, atttypmod),
               'collate ' || nullif(attcollation, 0)::regcollation, attname), ', ' order by attnum)
      from pg_attribute where attrelid = name and attnum > 0));
  end loop;
end $$;

alter table waybill.job rename to old_job;
alter index waybill.job_pkey rename to old_job_pkey;
drop index waybill.job_fresh_id;

-- Written once. Only pruning changes it, and the first attempt that gives it a trace.
create table waybill.job (
  -- The order submitted, and the key of everything else about the job.
  seq          bigint not null,
  created_at   timestamptz not null default now(),
  size         integer not null,
  -- The message had no id of its own that could be used.
  fresh_id     boolean not null default false,
  queue        text collate "C" not null,
  id           text collate "C" not null,
  -- SHA-256 of the payload's bytes, and, once it is pruned, of its JSON value.
  digest       bytea not null,
  value_digest bytea,
  -- Null for a job adopted from a plain AMQP publisher.
  submitted_by text,
  -- JSON as text: jsonb would refuse NUL and lone surrogates, and respell numbers.
  headers      text,
  payload      bytea
);

-- One row per unfinished job. A confirm and a claim change no indexed column, and the page has room
-- for their versions, so neither touches an index.
create table waybill.live (
  seq             bigint primary key,
  -- 'infinity' while a suspect waits for its turn.
  due_at          timestamptz not null,
  expires_at      timestamptz,
  -- When a relay may next take the job. Null while it is out: leased, queued or running.
  dispatch_at     timestamptz,
  -- These name the job's latest lease, and the batch that holds the receipt of its first.
  leased_at       timestamptz,
  first_leased_at timestamptz,
  queued_at       timestamptz,
  started_at      timestamptz,
  -- The claim, and with the channel the delivery that it was made for.
  worker          bigint,
  claim           bigint,
  tag             bigint,
  dispatches      integer not null default 0,
  -- The current dispatch number; null once a claim or a refusal has voided it.
  dispatch        integer,
  -- Dispatches in a row that led to no attempt; sets the back-off after a letter.
  misses          integer not null default 0,
  -- Every attempt made. Failures and interruptions count from the submit or the last replay.
  attempts        integer not null default 0,
  failures        integer not null default 0,
  interruptions   integer not null default 0,
  -- Interruptions since the job's last outcome. From two, it is a suspect.
  suspicion       integer not null default 0,
  queue           text collate "C" not null,
  state           text collate "C" not null,
  channel         text,
  error           text,
  constraint state_fits_its_columns check (
    case state
      when 'pending' then claim is null and (dispatch_at is not null or (dispatch, leased_at) is not null)
      when 'queued' then claim is null and dispatch_at is null and (leased_at, queued_at) is not null
      when 'running' then dispatch_at is null and (worker, claim, started_at) is not null
      when 'parked' then claim is null and dispatch_at is not null
      else false
    end)
) with (fillfactor = 38, autovacuum_vacuum_scale_factor = 0.05, autovacuum_vacuum_threshold = 10000);

create index live_due on waybill.live (queue, dispatch_at, seq) where dispatch_at < 'infinity';
create index live_out on waybill.live (queue, leased_at) where dispatch_at is null;
create index live_suspect on waybill.live (seq) where suspicion >= 2;

-- One row per finished job, with the columns of its last live row that still mean something.
create table waybill.finished (
  seq             bigint not null,
  due_at          timestamptz not null,
  -- For a done job this also names the batch that holds the receipt of its ack.
  finished_at     timestamptz not null,
  expires_at      timestamptz,
  first_leased_at timestamptz,
  started_at      timestamptz,
  pruned_at       timestamptz,
  -- The attempt that gave the result.
  worker          bigint,
  claim           bigint,
  tag             bigint,
  dispatches      integer not null,
  attempts        integer not null,
  failures        integer not null,
  interruptions   integer not null,
  queue           text collate "C" not null,
  state           text collate "C" not null,
  channel         text,
  result          text,
  error           text,
  constraint state_fits_its_columns check (
    case when state = 'done' then result is not null or pruned_at is not null
         when state in ('dead', 'cancelled') then claim is null and result is null
         else false end)
);

-- A job's changing half, from whichever table has it.
create view waybill.progress as
select seq, queue, state, due_at, expires_at, first_leased_at, started_at,
       null::timestamptz as finished_at, null::timestamptz as pruned_at, worker, claim, channel, tag,
       dispatches, dispatch, attempts, failures, interruptions, null::text as result, error
from waybill.live
union all
select seq, queue, state, due_at, expires_at, first_leased_at, started_at, finished_at, pruned_at,
       worker, claim, channel, tag, dispatches, null, attempts, failures, interruptions, result, error
from waybill.finished;

-- Jobs that go out together. Any that is still pending at the end of the lease is due again.
create table waybill.lease (
  leased_at timestamptz not null,
  -- Null for a batch that is stored ready to go, until a relay takes it.
  until     timestamptz,
  queue     text collate "C" not null
);
create index lease_end on waybill.lease (until) where until is not null;
create index lease_ready on waybill.lease (queue, leased_at) where until is null;

-- The receipts of the success path, a statement's worth to a row: first dispatches that were
-- confirmed, or their first deliveries, acked. Every other receipt is a row of waybill.receipt.
create table waybill.receipt_batch (
  -- The jobs' first_leased_at for a publish, and their finished_at for a delivery.
  key       timestamptz not null,
  at        timestamptz not null,
  direction text not null check (direction in ('publish', 'delivery')),
  channel   text not null,
  jobs      bigint[] not null,
  tags      bigint[] not null
);
-- Compressing them would cost more than writing them.
alter table waybill.receipt_batch alter jobs set storage external, alter tags set storage external;
create index receipt_batch_key on waybill.receipt_batch (key);

-- What the rows of waybill.finished add up to. Its triggers append here, and workers fold the rows.
create table waybill.finished_count (
  jobs  bigint not null,
  queue text collate "C" not null,
  state text collate "C" not null
);

-- Under a publication, PostgreSQL refuses to update or delete rows that it cannot identify.
alter table waybill.lease replica identity full;
alter table waybill.receipt replica identity full;
alter table waybill.receipt_batch replica identity full;
alter table waybill.event replica identity full;
alter table waybill.finished_count replica identity full;

alter table waybill.queue
  -- The most jobs that a relay may lease at once: one after a failed publish, then doubling.
  add column batch integer not null default 1000,
  -- Passes in a row with a failed publish; sets the queue's back-off.
  add column misses integer not null default 0,
  -- The end of that back-off, or of the lease of the one relay that is trying the queue again.
  add column dispatch_at timestamptz not null default '-infinity';

-- The schema version that a worker knows. One of version 3 names none, so if it wakes up after this
-- its heartbeat fails, and cannot keep alive the claims that it can no longer commit.
alter table waybill.worker add column version integer not null default 3;
alter table waybill.worker alter version drop default;

-- An incompatible migration that waits for older workers, which stop when they see it. The request
-- is renewed while it waits, so it ends soon after a migrator is killed.
create table waybill.upgrade (
  version      integer primary key,
  wanted_until timestamptz not null
);

-- The default method takes 20 ms for each MiB. A server may have been built without the other.
do $$
begin
  alter table waybill.job alter payload set compression lz4;
  alter table waybill.finished alter result set compression lz4;
exception when feature_not_supported then null;
end $$;

insert into waybill.job
select j.seq, j.created_at, j.size, j.fresh_id, j.queue, j.id, j.digest, j.value_digest,
       j.submitted_by, j.headers, p.body
from waybill.old_job j
left join waybill.payload p on p.job = j.seq;

insert into waybill.live
  (seq, due_at, expires_at, dispatch_at, leased_at, queued_at, started_at, worker, claim, tag,
   dispatches, dispatch, misses, attempts, failures, interruptions, suspicion, queue, state, channel,
   error)
select seq, due_at,
       -- A start ends the expiry.
       case when started_at is null then expires_at end,
       dispatch_at, queued_at, queued_at, started_at, worker, claim, tag, dispatches, dispatch,
       misses, attempts, failures, interruptions,
       -- A suspect that waits for a retry has had an outcome since.
       case when due_at > now() and due_at < 'infinity' then 0 else interruptions end,
       queue, state, channel, error
from waybill.old_job
where finished_at is null
order by seq;

insert into waybill.finished
select seq, due_at, finished_at, expires_at, null, started_at, pruned_at, worker, claim, tag,
       dispatches, attempts, failures, interruptions, queue, state, channel, result, error
from waybill.old_job
where finished_at is not null;

insert into waybill.finished_count
select count(*), queue, state from waybill.finished group by queue, state;

-- The id comes first so that a probe is narrow even if the planner uses only one column.
alter table waybill.job add primary key (seq), add unique (id, queue);
create index job_fresh_id on waybill.job (queue, digest) where fresh_id;
alter table waybill.finished add primary key (seq);
-- Pruned jobs stand apart, so that pruning never reads them again. A query that orders by seq + 0
-- can use only this index, where the planner might walk the whole key in search of one dead job.
create index finished_state on waybill.finished (queue, state, (pruned_at is not null), (seq + 0));

-- A range index is read whole until a vacuum has summed it up.
drop index waybill.call_started;
create index call_started on waybill.call (started_at);

-- So that the end of a long timeline is read without its start.
drop index waybill.receipt_job, waybill.event_job;
create index receipt_job on waybill.receipt (job, at);
create index event_job on waybill.event (job, at);

-- Workers may connect as another role than the one that migrates.
create procedure waybill.grant_as_on(model regclass, variadic tables text[])
language plpgsql as $$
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

call waybill.grant_as_on('waybill.old_job', 'job', 'live', 'finished', 'progress', 'lease',
                         'receipt_batch', 'finished_count', 'upgrade');

-- Up to this job, waybill.submit stored JSON text whatever the queue's format.
do $$
begin
  execute format(
    'create function waybill.last_seq_stored_as_json() returns bigint language sql immutable return %s',
    (select last_value - (not is_called)::integer from waybill.job_seq));
end $$;

drop table waybill.old_job, waybill.payload;
drop domain waybill.state;
analyze waybill.job, waybill.live, waybill.finished;
