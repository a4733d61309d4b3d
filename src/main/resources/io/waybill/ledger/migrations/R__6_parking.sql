-- When a wait is over, and what a replay means for a job that had parked.

-- What is known of a wait, at a waiting step or in a function. WaitTable decides what that means.
create or replace function waybill.wait_facts(
  job_seq bigint, its_kind text, its_name text, wake_at timestamptz, places int4range)
returns table (signal text, signal_is_late boolean, time_is_up boolean, child_unfinished boolean, failed bigint,
               first_failed integer)
language sql stable as $$
  select s.value, s.sent_at > wake_at, wake_at <= now(),
         its_kind = 'children' and waybill.has_unfinished_child(job_seq, places),
         f.failed, (select place from waybill.job where seq = f.first)
  from (select count(*) as failed, min(seq + 0) as first from waybill.finished
        where its_kind = 'children' and parent = job_seq and state <> 'done'
          and seq + 0 between (select waybill.child_at(job_seq, lower(places)))
                          and (select waybill.child_at(job_seq, upper(places) - 1))) f
  left join lateral (
    select value, sent_at from waybill.signal
    where job = job_seq and name = its_name collate "C" and its_kind = 'signal' offset 0) s on true
$$;

-- The waits that a function has begun. A wait that lost a race has no outcome, just like an open one. Only the list
-- that the job stored when it parked tells the two apart.
create or replace function waybill.begun_waits(job_seq bigint)
returns table (call_id uuid, name text, kind text, terms jsonb, deadline timestamptz, awaited boolean)
language sql stable as $$
  select call_id, step, kind, waybill.as_jsonb(value),
         at + (waybill.as_jsonb(value) ->> 'millis')::bigint * interval '1 millisecond',
         not unasked and case (select state = 'parked' from waybill.live where seq = job_seq)
           when true then call_id::text in (
             select jsonb_array_elements_text(open -> 'waits') from waybill.parked where job = job_seq)
           when false then true
           else false end
  from waybill.checkpoint where job = job_seq and part = 'begun'
$$;

-- Whether what the job waits for has come. A time needs no look: the relay takes the job when it is due.
-- As one query it would set up every branch for each job, and take nearly twice as long.
create or replace function waybill.has_come(job_seq bigint) returns boolean
language plpgsql stable as $$
declare
  p record;
begin
  select kind, name, children, open into p from waybill.parked where job = job_seq;
  if p.open is null then
    return case p.kind
      when 'children' then not waybill.has_unfinished_child(job_seq, int4range(0, p.children))
      when 'signal' then exists (select from waybill.signal where job = job_seq and name = p.name)
      else false end;
  end if;
  for n in 0 .. coalesce(jsonb_array_length(p.open -> 'calls'), 0) - 1 loop
    perform from waybill.batch_request where job = job_seq and call_id = (p.open -> 'calls' ->> n)::uuid limit 1;
    if not found then
      return true;
    end if;
  end loop;
  for n in 0 .. coalesce(jsonb_array_length(p.open -> 'maps'), 0) - 1 loop
    if not waybill.has_unfinished_child(job_seq, (p.open -> 'maps' ->> n)::int4range) then
      return true;
    end if;
  end loop;
  if coalesce(jsonb_array_length(p.open -> 'signals'), 0) = 0 then
    return false;
  end if;
  return exists (select from waybill.signal s where s.job = job_seq and jsonb_exists(p.open -> 'signals', s.name));
end $$;

-- What a job keeps only while it may run again. For a caller that has locked the jobs.
create or replace function waybill.drop_progress(seqs bigint[]) returns integer
language plpgsql as $$
begin
  if cardinality(seqs) > 0 then
    delete from waybill.parked where job = any (seqs);
  end if;
  return waybill.drop_checkpoints(seqs);
end $$;

-- Dead or cancelled -> pending, with a fresh allowance of attempts and no expiry. Gives the jobs that it
-- changed. One that had not got past its wait is parked again, unless it is to start afresh.
create or replace function waybill.revive(seqs bigint[], fresh boolean, why text, actor text) returns bigint[]
language plpgsql as $$
declare
  waiting bigint[];
begin
  with replayed as (
    delete from waybill.finished f
    where f.seq = any (seqs) and f.state || '' <> 'done' and f.pruned_at is null
    returning f.*
  ), waits as (
    update waybill.parked
    set wake_at = case when kind = 'signal' and wait_millis is not null
                       then now() + wait_millis * interval '1 millisecond' else wake_at end
    where job = any (array(select seq from replayed)) and not passed and not fresh
    returning job, wake_at, kind, name
  ), revived as (
    insert into waybill.live (seq, queue, state, due_at, dispatch_at, first_leased_at, started_at,
                              dispatches, attempts, stage, resumes, grp, parent, error,
                              tenant, high, lane, rank, rerun, wait_kind, wait_key, wait_since)
    select r.seq, r.queue, case when w.job is null then 'pending' else 'parked' end,
           coalesce(w.wake_at, now()), coalesce(w.wake_at, now()), r.first_leased_at, r.started_at,
           r.dispatches, r.attempts, r.stage + fresh::int,
           not fresh and exists (select from waybill.parked where job = r.seq), r.grp,
           r.parent, r.error, j.tenant, j.high, waybill.lane_of(j.tenant, j.grp, j.high), nextval('waybill.job_seq'),
           true, w.kind, nullif(w.name, ''), case when w.job is not null then now() end
    from (select * from replayed order by seq) r
    cross join lateral (
      select tenant, high, grp from waybill.job where seq = r.seq offset 0) j
    left join waits w on w.job = r.seq
    order by r.seq
    returning seq, state, grp
  ), recorded as (
    insert into waybill.event (job, at, kind, actor, detail)
    select seq, clock_timestamp(), 'replayed', actor, why from replayed
  ), armed as (
    update waybill.job_group g
    set armed = then_queue is not null,
        busy_since = case when waybill.is_busy(g.id) then busy_since else now() end,
        busy_from = case when waybill.is_busy(g.id) then busy_from
                         else (select sum(jobs) from waybill.group_states(g.id)) end - r.jobs
    from (select grp, count(*) as jobs from revived where grp is not null group by grp) r
    where g.id = any (array[r.grp])
  )
  select coalesce(array_agg(seq), '{}'), array_agg(seq) filter (where state = 'parked') into seqs, waiting from revived;

  -- A function tries again what it has not got past, and waits for those signals as long as at first.
  with open as materialized (
    select j.seq, e.* from unnest(seqs) as j (seq), waybill.open_entries(j.seq) e where not fresh
  ), renewed as (
    update waybill.checkpoint k set at = now() from open e
    where k.job = any (array[e.seq]) and k.call_id = any (array[e.call_id]) and e.kind = 'signal' and e.part = 'begun'
  )
  delete from waybill.checkpoint k using open e
  where k.job = any (array[e.seq]) and k.call_id = any (array[e.call_id]) and e.part = 'failure';

  if waiting is not null then
    insert into waybill.wait_note (job) select unnest(waiting);
    perform pg_notify('waybill', 'waits'), pg_notify('waybill', 'due');
  end if;
  return seqs;
end $$;

-- Sends back the running attempts that have not got past waybill-map:. Such an attempt may be about to commit an
-- error about a child that has just been replayed or erased.
create or replace function waybill.restart_parents(seqs bigint[]) returns void
language plpgsql as $$
begin
  update waybill.live l
  set state = 'pending', worker = null, claim = null, due_at = now(), dispatch_at = now(), attempts = attempts - 1
  where seq = any (seqs) and state = 'running'
    and (select kind = 'children' and not passed from waybill.parked where job = l.seq);
end $$;

-- For jobs that have just been replayed. Revives the parents that died of them, and gives those. A function that
-- still runs may yet catch its map's failure, so it is left to revive_outdated.
create or replace function waybill.revive_parents(children bigint[], actor text) returns bigint[]
language plpgsql as $$
declare
  c record;
  dead bigint[] := '{}';
begin
  for c in select parent, parent_stage, array_agg(place) as places from waybill.job
           where seq = any (children) and parent + 0 is not null group by parent, parent_stage order by parent
  loop
    -- With this lock, either the parent's death is seen below, or revive_outdated sees this replay.
    perform from waybill.live where seq = c.parent and stage = c.parent_stage for no key update;
    if found then
      perform waybill.restart_parents(array[c.parent]);
    else
      dead := dead || array(
        select seq from waybill.finished f
        where seq = c.parent and state || '' = 'dead' and stage = c.parent_stage and exists (
          select from waybill.parked where job = f.seq and not passed and f.error like '%its child ''%'
          union all
          select from waybill.open_maps(f.seq) where failure is not null and places @> any (c.places)));
    end if;
  end loop;
  if cardinality(dead) = 0 then
    return dead;
  end if;
  perform pg_notify('waybill', 'due');
  return waybill.revive(dead, false, 'with its child', actor);
end $$;

-- For jobs that have just died. Revives the functions whose map has failed for a child that was replayed meanwhile.
create or replace function waybill.revive_outdated(seqs bigint[]) returns void
language plpgsql as $$
begin
  seqs := array(
    select distinct k.job
    from (select distinct job from waybill.checkpoint where job = any (seqs) and kind = 'map') k,
         waybill.open_maps(k.job) m, regexp_match(m.failure, '^its child ''([^'']*)'' in (\S+)') as named,
         lateral (select seq from waybill.job where id = named[1] and queue = named[2] and parent + 0 = k.job offset 0) child
    where (select state from waybill.progress where seq = child.seq) not in ('dead', 'cancelled'));
  if cardinality(seqs) > 0 then
    perform waybill.revive(seqs, false, 'with its child', null), waybill.wake_relays();
  end if;
end $$;

-- The children that a job waits for are replayed with it, unless they are done. An ancestor that died of it waits
-- for it again, and that one's other children stay as they are. A fresh replay begins a new stage, in which no
-- checkpoint, call id, signal or child of the old one counts.
create or replace function waybill.replay(seqs bigint[], fresh boolean, actor text) returns setof bigint
language plpgsql as $$
declare
  below bigint[];
begin
  perform from waybill.job where seq = any (seqs) and fresh order by seq for update;
  seqs := waybill.revive(seqs, fresh, case when fresh then 'fresh' end, actor);
  if fresh then
    perform waybill.drop_progress(seqs);
    delete from waybill.kept_step where job = any (seqs);
    delete from waybill.signal where job = any (seqs);
    update waybill.call c set kept = false from waybill.job j
    where j.seq = any (seqs) and c.queue = any (array[j.queue]) and c.id = any (array[j.id]) and c.kept;
  end if;
  perform waybill.begin_cascade(seqs, case when fresh then 'cancel' else 'replay' end, actor);
  below := seqs;
  while cardinality(below) > 0 loop
    below := waybill.revive_parents(below, actor);
  end loop;
  return query select unnest(seqs);
end $$;
