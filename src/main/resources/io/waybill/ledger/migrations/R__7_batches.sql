-- A batched request's way from its job to a batch, and back.

-- The sorts of request that wait for a batch, each with its earliest deadline. A sort is ready once no request has
-- come for a moment, or its first has waited long enough. It reads two rows for each, by skipping through the index.
create or replace function waybill.unsent_sorts()
returns table (sort text, queue text, name text, model text, path text, deadline timestamptz, ready boolean)
language sql stable as $$
  with recursive firsts as (
    (select r.sort, r.deadline, r.stored_at from waybill.batch_request r
     where r.batch is null order by r.sort, r.deadline limit 1)
    union all
    select next.* from firsts f, lateral (
      select r.sort, r.deadline, r.stored_at from waybill.batch_request r
      where r.batch is null and r.sort > f.sort order by r.sort, r.deadline limit 1) next
  )
  select f.sort, parts ->> 0, parts ->> 1, parts ->> 2, parts ->> 3, f.deadline,
         f.stored_at <= now() - least(quarter, '1 minute')
           or (select r.stored_at from waybill.batch_request r
               where r.batch is null and r.sort = f.sort order by r.deadline desc limit 1)
              <= now() - least(quarter, '3 seconds')
  from firsts f, lateral (select f.sort::jsonb as parts) p,
       lateral (select (parts ->> 4)::bigint * interval '0.25 milliseconds' as quarter) q
$$;

-- How many more bytes a target's batches may hold now. Null is no limit. A learned limit doubles every half
-- hour, since trying costs nothing. Less than a quarter of it counts as no room, or many tiny batches would be sent.
create or replace function waybill.batch_room(its_name text, its_model text) returns bigint
language plpgsql stable as $$
begin
  return (select case when t.next_at > now() or 4 * queued > 3 * grown then 0 else grown - queued end
          from waybill.batch_target t,
               lateral (select t.room << least(floor(extract(epoch from now() - t.room_at) / 1800), 24)::int as grown) g,
               lateral (select coalesce(sum(bytes), 0) as queued from waybill.batch
                        where name = its_name and model = its_model and state <> 'closing') b
          where t.name = its_name and t.model = its_model);
end $$;

-- Whether a reply could still be of use without a replay.
create or replace function waybill.is_wanted(r waybill.batch_request) returns boolean
language plpgsql stable as $$
begin
  return r.body is not null and exists (select from waybill.live where seq = r.job and stage = r.stage);
end $$;

-- Ends requests: bills their calls, saves their replies as checkpoints, and lets their jobs go on. A job
-- that gets no reply comes to its step again, which then asks anew. One that has ended already is skipped.
create or replace function waybill.end_requests(workers bigint[], endings waybill.ended_call[], replies bytea[])
returns bigint
language plpgsql as $$
declare
  alike record;
  jobs bigint[];
  batches uuid[];
begin
  for alike in
    select r.worker, r.sort::jsonb as sort, array_agg(endings[s.n]) as ended,
           array_agg(r.job) filter (where replies[s.n] is not null) as jobs,
           array_agg(r.stage::bigint) filter (where replies[s.n] is not null) as stages,
           array_agg(r.call_id) filter (where replies[s.n] is not null) as call_ids,
           array_agg(r.attempt::bigint) filter (where replies[s.n] is not null) as attempts,
           array_agg(r.step) filter (where replies[s.n] is not null) as steps,
           array_agg(r.number) filter (where replies[s.n] is not null) as numbers,
           array_agg(replies[s.n]) filter (where replies[s.n] is not null) as replies
    from generate_subscripts(workers, 1) as s (n)
    cross join lateral (
      select worker, number, sort, job, stage, call_id, attempt, step from waybill.batch_request
      where worker = workers[s.n] and number = (endings[s.n]).number offset 0) r
    group by r.sort, r.worker
    order by r.sort, r.worker
  loop
    if alike.jobs is not null then
      perform waybill.save_checkpoints(
        alike.jobs, alike.stages, alike.call_ids, alike.attempts, alike.steps,
        array_fill(true, array[cardinality(alike.jobs)]), alike.replies, alike.worker, alike.numbers, alike.sort ->> 3);
    end if;
    perform waybill.end_calls(alike.sort ->> 1, alike.sort ->> 2, alike.worker, 0, 0, alike.ended, 0, 0, 0);
  end loop;

  with ended as (
    delete from waybill.batch_request r
    using (select workers[n] as worker, (endings[n]).number from generate_subscripts(workers, 1) as n) d
    where r.worker = any (array[d.worker]) and r.number = any (array[d.number])
    returning r.job, r.batch
  )
  select array_agg(job), array_agg(batch) into jobs, batches from ended;
  -- A job with many requests in one batch is looked at once, after the last. A plain comparison of the
  -- batches would let the planner walk the index of all batched requests, for each job.
  insert into waybill.wait_note (job)
  select job from (select distinct * from unnest(jobs, batches) as e (job, batch)) e
  where not exists (select from waybill.batch_request r where r.job = e.job and coalesce(r.batch = e.batch, false) offset 0);
  -- What they cost may be less than what was held for them.
  insert into waybill.wait_note (kind, key)
  select distinct a.kind, a.key from unnest(jobs) as e (job),
       lateral (select tenant, grp from waybill.job where seq = e.job and (tenant is not null or grp is not null) offset 0) j,
       lateral (select kind, key from waybill.awaited
                where key = any (waybill.budget_keys(j.tenant, j.grp)) and kind = 'budget' offset 0) a;
  perform pg_notify('waybill', 'waits');
  return coalesce(cardinality(jobs), 0);
end $$;

-- An ending with no reply. Only an unknown one may have cost anything.
create or replace function waybill.no_reply(number bigint, outcome text, detail text) returns waybill.ended_call
language sql immutable
return case outcome
  when 'unknown' then row(number, outcome, false, false, -1, 0, null, detail, -1, -1, -1, null)::waybill.ended_call
  else row(number, outcome, false, false, -1, 0, null, detail, 0, 0, -1, 0)::waybill.ended_call end;

-- Puts the next requests into a batch that is being gathered, after taking out those whose jobs have gone.
-- Their deadlines differ by at most a tenth of `batch=`, since the earliest ends the batch for all. Says
-- whether there may be more.
create or replace function waybill.fill_batch(batch_id uuid, worker_id bigint, most_inputs bigint, most_bytes bigint)
returns boolean
language plpgsql as $$
declare
  page constant integer := 1000;
  b waybill.batch;
  next record;
  workers bigint[];
  numbers bigint[];
  gone_workers bigint[];
  gone waybill.ended_call[];
  seen integer := 0;
begin
  select * into b from waybill.batch where id = batch_id and worker = worker_id and state = 'gathering' for update;
  if not found then
    return false;
  end if;
  most_bytes := least(most_bytes, b.bytes + waybill.batch_room(b.name, b.model));
  for next in
    select worker, number, bytes, inputs, waybill.is_wanted(r) as wanted from waybill.batch_request r
    where batch is null and sort = b.sort
      and deadline between b.deadline and b.deadline + (b.sort::jsonb ->> 4)::bigint * interval '0.1 milliseconds'
    order by deadline limit page for update skip locked
  loop
    if not next.wanted then
      gone_workers := gone_workers || next.worker;
      gone := gone || waybill.no_reply(next.number, 'unsent', null);
    else
      -- The first always fits, or it would wait for its deadline.
      exit when b.requests > 0 and (b.inputs + next.inputs > most_inputs or b.bytes + next.bytes > most_bytes);
      workers := workers || next.worker;
      numbers := numbers || next.number;
      b.requests := b.requests + 1;
      b.inputs := b.inputs + next.inputs;
      b.bytes := b.bytes + next.bytes;
    end if;
    seen := seen + 1;
  end loop;
  update waybill.batch_request r set batch = b.id, line = b.requests - cardinality(numbers) + d.n
  from unnest(workers, numbers) with ordinality as d (worker, number, n)
  where r.worker = any (array[d.worker]) and r.number = any (array[d.number]);
  update waybill.batch set requests = b.requests, inputs = b.inputs, bytes = b.bytes where id = b.id;
  if gone is not null then
    perform waybill.end_requests(gone_workers, gone, '{}');
  end if;
  return seen = page;
end $$;

-- Takes back some calls that were held for attempts which ended without parking, and ends some requests that
-- are past their deadlines and in no batch. Counts both.
create or replace function waybill.tidy_requests(queues text[]) returns bigint
language plpgsql as $$
declare
  alike record;
  workers bigint[];
  endings waybill.ended_call[];
  count bigint := 0;
begin
  for alike in
    select name, model, worker, array_agg(waybill.no_reply(number, 'unsent', null)) as ended
    from (select * from waybill.call c
          where discount is not null and outcome is null and not exists (
            select from waybill.live l
            where l.seq = (select seq from waybill.job where queue = c.queue and id = c.id)
              and l.worker = c.worker and l.claim = c.claim offset 0)
          limit 500) held
    group by name, model, worker order by name, model, worker
  loop
    perform waybill.end_calls(alike.name, alike.model, alike.worker, 0, 0, alike.ended, 0, 0, 0);
    count := count + cardinality(alike.ended);
  end loop;

  select array_agg(worker), array_agg(waybill.no_reply(number, outcome, null)) into workers, endings
  from (select late.* from waybill.unsent_sorts() s, lateral (
          select worker, number, case when waybill.is_wanted(r) then 'expired' else 'unsent' end as outcome
          from waybill.batch_request r where batch is null and sort = s.sort and deadline <= now()
          order by deadline limit 500 for update skip locked) late
        where s.queue = any (queues) and s.deadline <= now()
        limit 500) late;
  return count + case when workers is null then 0 else waybill.end_requests(workers, endings, '{}') end;
end $$;
