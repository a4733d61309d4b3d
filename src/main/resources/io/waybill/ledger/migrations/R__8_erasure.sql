-- Pruning, erasure, and a queue's end.

-- Deletes all that other tables hold of finished jobs, but their calls. For a caller that has locked them.
create or replace function waybill.drop_records(seqs bigint[]) returns void
language plpgsql as $$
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
  delete from waybill.kept_step where job = any (seqs);
end $$;

-- Removes the content of finished jobs, and counts them. Their ids and digests stay, to tell a late
-- duplicate from a new job. For a caller that has locked them.
create or replace function waybill.empty_jobs(seqs bigint[], value_digests bytea[], erasing boolean)
returns integer
language plpgsql as $$
begin
  update waybill.finished
  set pruned_at = coalesce(pruned_at, now()), result = null, error = null, failed_step = null, channel = null
  where seq = any (seqs);
  with emptied as (
    update waybill.job j set payload = null, headers = null, trace = null,
                             value_digest = d.value_digest, erased = erasing
    from unnest(seqs, value_digests) as d (seq, value_digest)
    where j.seq = any (array[d.seq])
    returning j.queue, j.id
  )
  -- The counts stay, so that `usage` is still right. A provider's message, or a step's name, may quote the job.
  update waybill.call c set detail = null, step = null
  from emptied e
  where c.queue = any (array[e.queue]) and c.id = any (array[e.id]) and coalesce(c.detail, c.step) is not null;
  perform waybill.drop_records(seqs);
  return coalesce(cardinality(seqs), 0);
end $$;

-- What a server said of a job's call, or null if the job is erased. With the lock, an erasure that is
-- under way either is seen here, or sees what the caller goes on to write.
create or replace function waybill.unless_erased(queue_name text, job_id text, said text) returns text
language plpgsql as $$
begin
  if said is null then
    return null;
  end if;
  return case when (select erased from waybill.job where queue = queue_name and id = job_id for share)
              then null else said end;
end $$;

-- An error, cut where it begins to quote a child's. The mark is how the error names that child.
create or replace function waybill.unquoted(error text, marks text[]) returns text
language sql immutable
return coalesce(
  (select left(error, strpos(error, mark) - 1) || mark || 'erased' from unnest(marks) as mark
   where strpos(error, mark) > 0 order by strpos(error, mark) limit 1),
  error);

-- A job dies with its child's error in its own, and so on upwards. Takes these jobs' errors out again.
create or replace function waybill.unquote(seqs bigint[]) returns void
language plpgsql as $$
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
    perform waybill.restart_parents(above);
    update waybill.live set error = waybill.unquoted(error, marks)
    where seq = any (above) and error <> waybill.unquoted(error, marks);
    update waybill.finished set error = waybill.unquoted(error, marks)
    where seq = any (above) and error <> waybill.unquoted(error, marks);
    update waybill.event set detail = waybill.unquoted(detail, marks)
    where job = any (above) and detail <> waybill.unquoted(detail, marks);
    above := array(select distinct parent from waybill.job where seq = any (above));
  end loop;
end $$;

-- Anything but done -> cancelled, and then emptied. Counts the jobs that were not erased before. A cascade
-- goes on to their children, of which there can be no new ones after this.
create or replace function waybill.erase(seqs bigint[], actor text) returns integer
language plpgsql as $$
declare
  failed bigint[];
  notices bigint[];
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

  -- Their onDead notices hold their errors.
  notices := array(
    select n.seq from unnest(failed) as f (seq), lateral (
      select seq from waybill.job
      where id >= 'death-' || f.seq || '-' and id < 'death-' || f.seq || '.'
        and submitted_by || '' = 'onDead' and not erased offset 0) n);
  if cardinality(notices) > 0 then
    perform waybill.erase(notices, actor);
    perform waybill.begin_cascade(notices, 'erase', actor);
  end if;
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

-- Why the ledger cannot do without a queue, or null if it can.
create or replace function waybill.queue_in_use(queue_name text) returns text
language plpgsql stable as $$
begin
  return coalesce(
    (select format('the worker %s runs it; stop that first', name) from waybill.worker
     where alive_until > now() and queue_name = any (queues) limit 1),
    (select format('%s of its jobs %s unfinished; let a worker run them, or `waybill cancel %s --all`',
                   count(*), case count(*) when 1 then 'is' else 'are' end, queue_name)
     from waybill.live where queue || '' = queue_name having count(*) > 0),
    -- The row stays for as long as the parent can run or be replayed.
    (select format('job %L in %s needs the results of its children there; let it finish, or erase it', j.id, j.queue)
     from (select job from waybill.parked where kind = 'children' and name = queue_name
           union all
           select job from waybill.checkpoint
           where kind = 'map' and case when kind = 'map' and part = 'begun'
                                       then convert_from(value, 'UTF8')::jsonb ->> 'queue' = queue_name end) p,
          lateral (select id, queue from waybill.job where seq = p.job offset 0) j
     where j.queue <> queue_name
       and (select seq from waybill.job where parent = p.job limit 1) is not null
     limit 1),
    (select format('the group %L in %s submits a job to it when it ends; let that end first', name, queue)
     from waybill.job_group where then_queue = queue_name and armed and queue <> queue_name limit 1));
end $$;

-- Deletes some of a queue's finished jobs, or else some of its calls, and counts each.
create or replace function waybill.drop_history(queue_name text, out jobs bigint, out calls bigint)
language plpgsql as $$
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

-- Deletes a queue that has no job left, and says whether it did. Every submit waits meanwhile.
create or replace function waybill.drop_queue(queue_name text) returns boolean
language plpgsql as $$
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
  delete from waybill.step_cost where queue = queue_name;
  delete from waybill.batch_request where starts_with(sort, '[' || to_json(queue_name) || ',');
  delete from waybill.batch where queue = queue_name;
  delete from waybill.schedule where queue = queue_name;
  delete from waybill.worker_options where queue = queue_name;
  delete from waybill.queue_turn where queue = queue_name;
  delete from waybill.next_up where queue = queue_name;
  delete from waybill.lingering where queue = queue_name;
  delete from waybill.lease where queue = queue_name;
  delete from waybill.queue_rate where queue = queue_name;
  delete from waybill.throughput where queue = queue_name;
  delete from waybill.queue where name = queue_name;
  return true;
end $$;
