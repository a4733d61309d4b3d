-- What users read and call. These are replaced in place, which keeps users' grants and views.

create or replace view waybill.jobs as
select p.queue, j.id, p.state, p.attempts, p.failures, p.interruptions,
       waybill.as_jsonb(p.result) as result, p.result as result_text, p.error,
       waybill.as_jsonb(j.payload) as payload, j.payload as payload_bytes,
       p.seq, j.created_at, nullif(p.due_at, 'infinity') as due_at, p.expires_at,
       p.started_at, p.finished_at, p.pruned_at,
       case when j.grp is not null and j.parent is null then split_part(j.id, '/', 1) end as group_name,
       j.parent as parent_seq, j.place as child_index,
       case when p.state = 'parked' then (select step from waybill.parked where job = p.seq) end as parked_at_step,
       j.tenant, case when j.high then 'high' else 'normal' end as priority
from waybill.progress p
-- An outer join, which the planner leaves out of a query that needs no column of the job's.
left join waybill.job j on j.seq = p.seq and j.queue = p.queue;

create or replace view waybill.calls as
select c.queue, c.id, c.attempt, c.name, c.model, c.started_at, c.latency_millis,
       coalesce(c.outcome, case when w.id is null then 'unknown' else 'in flight' end) as outcome,
       c.status, c.request_id, c.detail, c.input_tokens, c.output_tokens, c.cost,
       -- Whether an attempt that made or reused the call gave the job's result; null while one may.
       case when c.outcome = 'batched' then null
            when c.kept then case when l.seq is null then f.state = 'done' end
            when (f.worker, f.claim) in ((c.worker, c.claim), (c.reused_worker, c.reused_claim))
              then true
            when exists (select from waybill.checkpoint k
                         where k.job = l.seq and k.worker = c.worker and k.number = c.number)
              then null
            when (l.worker, l.claim) is distinct from (c.worker, c.claim) or w.id is null then false
       end as gave_result,
       c.call_id, c.reuses, c.grp as group_seq, c.tenant, c.discount as batch_discount
from waybill.call c
left join waybill.job j on j.queue = c.queue and j.id = c.id
left join waybill.live l on l.seq = j.seq
left join waybill.finished f on f.seq = j.seq
left join waybill.worker w on w.id = c.worker and w.alive_until > now()
-- A call that is only held for a batch has no request yet.
where c.outcome is not null or c.discount is null;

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

-- The queue's format. An unknown queue is refused.
create or replace function waybill.format_of(queue_name text) returns text
language plpgsql stable as $$
declare
  found_format constant text := (select format from waybill.queue where name = queue_name);
begin
  if found_format is null then
    raise invalid_parameter_value using
      message = format('unknown queue %L; known queues: %s', queue_name,
        coalesce((select string_agg(q.name, ', ' order by q.name) from waybill.queue q), 'none')),
      hint = 'A queue becomes known when a route or a function first runs for it.';
  end if;
  return found_format;
end $$;

-- Enqueues inside the caller's transaction. True if the job is new, false if it was already known.
-- With no id and no payload it only arms a group.
create or replace function waybill.submit(
  queue text, id text, payload jsonb, in_group text default null, then_queue text default null,
  tenant text default null, priority text default 'normal', traceparent text default null)
returns boolean
language plpgsql security definer
set search_path = pg_catalog, pg_temp
set enable_seqscan = off
set jit = off
set plan_cache_mode = force_generic_plan
as $$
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
end $$;

-- Sends a signal inside the caller's transaction. True if it is new, false if it was already known.
create or replace function waybill.signal(queue text, id text, name text, value jsonb default 'true')
returns boolean
language plpgsql security definer
set search_path = pg_catalog, pg_temp
set enable_seqscan = off
set jit = off
as $$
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
end $$;
