-- The writing and dropping of checkpoints.

-- Not fenced by a claim, since a late reply was still paid for. The lock keeps the job's stage from ending
-- during the write. worker_id is 0 for checkpoints that no call has made. Returns whether all were new.
create or replace function waybill.save_checkpoints(
  seqs bigint[], stages bigint[], call_ids uuid[], attempts bigint[], steps text[], all_json boolean[],
  all_values bytea[], worker_id bigint, numbers bigint[], api_path text default null,
  kinds text[] default '{}', parts text[] default '{}', step_ids text[] default '{}',
  all_millis bigint[] default '{}')
returns boolean
language plpgsql as $$
declare
  saved bigint;
begin
  -- Twice, because a job that dies or is replayed during the statement is in neither table for it.
  for pass in 1 .. 2 loop
    insert into waybill.checkpoint (job, call_id, attempt, step, is_json, value, worker, number, reply_to, reuses,
                                    kind, part, step_id, millis)
    -- The first use of a batch's reply is no reuse.
    select d.seq, d.call_id, d.attempt, d.step, d.is_json, d.value, nullif(worker_id, 0), d.number, api_path,
           -(api_path is not null)::int, d.kind, d.part, d.step_id, nullif(d.millis, -1)
    from unnest(seqs, stages, call_ids, attempts, steps, all_json, all_values, numbers, kinds, parts, step_ids, all_millis)
         as d (seq, stage, call_id, attempt, step, is_json, value, number, kind, part, step_id, millis)
    where d.stage = coalesce(
      (select l.stage from waybill.live l where l.seq = d.seq for key share),
      (select f.stage from waybill.finished f
       where f.seq = d.seq and f.state || '' <> 'done' and f.pruned_at is null for share))
    on conflict do nothing;
    get diagnostics saved = row_count;
    if saved = cardinality(seqs) then
      return true;
    end if;
  end loop;
  -- In a function's record, the outcome of a batched call replaces the raw reply, so that the reply is judged once.
  update waybill.checkpoint k
  set step = d.step, kind = d.kind, part = d.part, is_json = d.is_json, value = d.value, reply_to = null
  from unnest(seqs, call_ids, steps, all_json, all_values, kinds, parts) as d (seq, call_id, step, is_json, value, kind, part)
  where k.job = any (array[d.seq]) and k.call_id = any (array[d.call_id]) and k.reply_to is not null and d.kind is not null;
  return false;
end $$;

-- The entries of a function's record whose names have neither an output nor a failure that the function caught.
create or replace function waybill.open_entries(job_seq bigint) returns table (call_id uuid, kind text, part text)
language sql stable as $$
  select call_id, kind, part
  from (select call_id, kind, part, bool_or(part in ('output', 'passed')) over (partition by step) as is_past
        from waybill.checkpoint where job = job_seq and kind <> 'input') k
  where not is_past
$$;

-- What a checkpoint shows as its step's output. A batch's reply is stored behind a line about its status.
create or replace function waybill.step_output(value bytea, reply_to text) returns bytea
language sql immutable
return case when reply_to is null then value else substring(value from position('\x0a'::bytea in value) + 1) end;

-- All that is on record of a job's steps, whether an attempt may still use it or it is only kept.
create or replace function waybill.recorded_steps(job_seq bigint)
returns table (step text, step_id text, kind text, part text, call_id uuid, at timestamptz, unasked boolean, millis bigint,
               reuses integer, is_json boolean, value bytea)
language sql stable as $$
  select step, step_id, kind, part, call_id, at, unasked, millis, reuses, is_json, waybill.step_output(value, reply_to)
  from waybill.checkpoint where job = job_seq
  union all
  select step, step_id, kind, case when request then 'request' else part end, call_id, at, false, millis, reuses, is_json, value
  from waybill.kept_step where job = job_seq
$$;

-- For a caller that has locked the jobs. As a function it gets a new snapshot, and so sees the checkpoints that
-- were saved while the caller waited for the lock.
create or replace function waybill.drop_checkpoints(seqs bigint[]) returns integer
language plpgsql as $$
begin
  if cardinality(seqs) > 0 then
    if exists (select from waybill.queue where keep_steps) then
      insert into waybill.kept_step (job, at, millis, call_id, reuses, is_json, step, step_id, kind, part, value)
      select job, at, millis, call_id, reuses, is_json, step, step_id, kind, part, waybill.step_output(value, reply_to)
      from waybill.checkpoint
      where job = any (array(
        select seq from waybill.job j where seq = any (seqs) and (select keep_steps from waybill.queue where name = j.queue)))
      on conflict do nothing;
    end if;
    delete from waybill.checkpoint where job = any (seqs);
    -- The row stays until it is known what the request has cost.
    update waybill.batch_request set body = null where job = any (seqs) and body is not null;
  end if;
  return 0;
end $$;
