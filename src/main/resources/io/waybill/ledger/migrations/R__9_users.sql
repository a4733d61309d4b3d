-- What users read and call. These are replaced in place, which keeps users' grants and views.

create or replace view waybill.jobs as
select p.queue, j.id, p.state, p.attempts, p.failures, p.interruptions,
       waybill.as_jsonb(p.result) as result, p.result as result_text, p.error,
       waybill.as_jsonb(j.payload) as payload, j.payload as payload_bytes,
       p.seq, j.created_at, nullif(p.due_at, 'infinity') as due_at, p.expires_at,
       p.started_at, p.finished_at, p.pruned_at
from waybill.progress p
-- An outer join, which the planner leaves out of a query that needs no column of the job's.
left join waybill.job j on j.seq = p.seq and j.queue = p.queue;

create or replace view waybill.calls as
select c.queue, c.id, c.attempt, c.name, c.model, c.started_at, c.latency_millis,
       coalesce(c.outcome, case when w.id is null then 'unknown' else 'in flight' end) as outcome,
       c.status, c.request_id, c.detail, c.input_tokens, c.output_tokens, c.cost,
       -- Whether an attempt that made or reused the call gave the job's result; null while one may.
       case when (f.worker, f.claim) in ((c.worker, c.claim), (c.reused_worker, c.reused_claim))
              then true
            when exists (select from waybill.checkpoint k
                         where k.job = l.seq and k.call_id = c.call_id and k.number = c.number)
              then null
            when (l.worker, l.claim) is distinct from (c.worker, c.claim) or w.id is null then false
       end as gave_result,
       c.call_id, c.reuses
from waybill.call c
left join waybill.job j on j.queue = c.queue and j.id = c.id
left join waybill.live l on l.seq = j.seq
left join waybill.finished f on f.seq = j.seq
left join waybill.worker w on w.id = c.worker and w.alive_until > now();

create or replace function waybill.refuse_write() returns trigger
language plpgsql as $$
begin
  raise feature_not_supported using message = format(
    'waybill.%s is read-only; use waybill.submit, or the commands cancel, replay and prune',
    tg_table_name);
end $$;

-- The statement's trigger refuses even a write of no rows, but fires only if there is one for rows.
create or replace trigger read_only_rows instead of insert or update or delete on waybill.jobs
  for each row execute function waybill.refuse_write();
create or replace trigger read_only before insert or update or delete on waybill.jobs
  for each statement execute function waybill.refuse_write();
create or replace trigger read_only_rows instead of insert or update or delete on waybill.calls
  for each row execute function waybill.refuse_write();
create or replace trigger read_only before insert or update or delete on waybill.calls
  for each statement execute function waybill.refuse_write();

-- Transactions that notify commit one at a time, each waiting for the disk. So of those that overlap
-- and began to submit in the same 50 ms, only one does; a relay that is woken looks again soon.
create or replace function waybill.wake_relays() returns void
language plpgsql as $$
begin
  if current_setting('waybill.woken', true) is distinct from 'yes' then
    perform set_config('waybill.woken', 'yes', true);
    if pg_try_advisory_xact_lock(hashtext('waybill.wake'),
         (extract(epoch from clock_timestamp()) * 20 % 1e9)::integer) then
      perform pg_notify('waybill', 'due');
    end if;
  end if;
end $$;

-- Enqueues inside the caller's transaction. True if the job is new, false if it was already known.
create or replace function waybill.submit(queue text, id text, payload jsonb) returns boolean
language plpgsql security definer
set search_path = pg_catalog, pg_temp
set enable_seqscan = off
set jit = off
set plan_cache_mode = force_generic_plan
as $$
#variable_conflict use_column
declare
  queue_format text := (select q.format from waybill.queue q where q.name = submit.queue);
  is_plain_text boolean := queue_format <> 'json' and jsonb_typeof(submit.payload) = 'string';
  bytes bytea := convert_to(
    case when is_plain_text then submit.payload #>> '{}'
         -- The route sees this very text, so it is compact, as from a job file.
         when queue_format <> 'json'
           then regexp_replace(submit.payload::text, '("(?:[^"\\]|\\.)*")| ', '\1', 'g')
         else submit.payload::text end, 'UTF8');
  known waybill.job;
begin
  if submit.queue is null or submit.id is null or bytes is null then
    raise null_value_not_allowed using message = 'waybill.submit needs a queue, an id and a payload';
  elsif octet_length(convert_to(submit.id, 'UTF8')) not between 1 and 255 then
    raise invalid_parameter_value using message = 'a job id must be 1 to 255 bytes long';
  elsif length(bytes) > 16 * 1024 * 1024 then
    raise invalid_parameter_value using message = 'the payload is larger than the limit of 16 MiB';
  elsif submit.payload @? 'strict $.**{200} ? (@.type() == "object" || @.type() == "array")' then
    raise invalid_parameter_value using message = 'the payload is nested deeper than the limit of 200';
  elsif queue_format is null then
    raise invalid_parameter_value using
      message = format('unknown queue %L; known queues: %s', submit.queue,
        coalesce((select string_agg(q.name, ', ' order by q.name) from waybill.queue q), 'none')),
      hint = 'A queue becomes known when a worker first runs a route for it.';
  end if;

  if exists (select from waybill.store(
       submit.queue, 'pending', array[submit.id], '{f}', array[bytes], array[sha256(bytes)], '{}',
       'sql:' || session_user, array[now()], '{-1}')) then
    perform waybill.wake_relays();
    return true;
  end if;

  select * into known from waybill.job j where j.queue = submit.queue and j.id = submit.id;
  if waybill.has_content(known, bytes,
       case when is_plain_text then waybill.as_jsonb(bytes) else submit.payload end)
     or is_plain_text and known.seq <= waybill.last_seq_stored_as_json()
       and waybill.has_content(known, convert_to(submit.payload::text, 'UTF8'), submit.payload) then
    return false;
  end if;
  raise unique_violation using message =
    format('job %L in queue %L already exists with other content', submit.id, submit.queue);
end $$;
