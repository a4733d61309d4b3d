-- Whether a wait is over, and what a cancel or a replay means for a job's children.

-- Of the job's present wait; a child of an earlier one may have been replayed, but has a lower number.
-- From the end, also because the index still lists the children that finished first.
create or replace function waybill.has_unfinished_child(job_seq bigint) returns boolean
language sql stable
return ((select parent_stage from waybill.job
         where seq = (select seq from waybill.live where parent = job_seq order by seq desc limit 1))
        = (select stage from waybill.live where seq = job_seq)) is true;

-- Whether what the job waits for has come. A time needs no look: the relay takes the job when it is due.
create or replace function waybill.has_come(job_seq bigint) returns boolean
language sql stable
return (select case p.kind
          when 'children' then not waybill.has_unfinished_child(job_seq)
          when 'signal' then exists (select from waybill.signal s where s.job = job_seq and s.name = p.name)
        end from waybill.parked p where p.job = job_seq) is true;

-- What a job keeps only while it may run again. For a caller that has locked the jobs.
create or replace function waybill.drop_progress(seqs bigint[]) returns integer
language plpgsql as $$
begin
  if cardinality(seqs) > 0 then
    delete from waybill.parked where job = any (seqs);
  end if;
  return waybill.drop_checkpoints(seqs);
end $$;

-- A generation to a statement, so that it sees the children of a job that parked while this waited.
create or replace function waybill.cancel_descendants(seqs bigint[], actor text) returns integer
language plpgsql as $$
begin
  loop
    seqs := array(select c.seq from unnest(seqs) as p (seq),
                  lateral (select seq from waybill.job where parent = p.seq offset 0) c);
    exit when cardinality(seqs) = 0;
    perform waybill.finish(seqs, 'cancelled', '{}', 'with its parent', actor);
  end loop;
  return 0;
end $$;

-- Dead or cancelled -> pending, with a fresh allowance of attempts and no expiry. A job that had not got
-- past its wait is parked again, and those of its children are replayed that are not done. A fresh
-- replay begins a new stage, in which no checkpoint, call id, signal or child of the old one counts.
create or replace function waybill.replay(seqs bigint[], fresh boolean, actor text) returns setof bigint
language plpgsql as $$
declare
  top boolean := true;
  waiting bigint[];
begin
  perform from waybill.job where seq = any (seqs) and fresh order by seq for update;
  while cardinality(seqs) > 0 loop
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
      select seq, clock_timestamp(), 'replayed', actor,
             case when fresh then 'fresh' when not top then 'with its parent' end
      from replayed
    ), armed as (
      update waybill.job_group g
      set armed = then_queue is not null,
          busy_since = case when waybill.is_busy(g.id) then busy_since else now() end,
          busy_from = case when waybill.is_busy(g.id) then busy_from
                           else (select sum(jobs) from waybill.group_states(g.id)) end - r.jobs
      from (select grp, count(*) as jobs from revived where grp is not null group by grp) r
      where g.id = any (array[r.grp])
    )
    select array_agg(seq), array_agg(seq) filter (where state = 'parked') into seqs, waiting from revived;

    if top then
      return query select unnest(seqs);
    end if;
    if fresh then
      perform waybill.cancel_descendants(seqs, actor), waybill.drop_progress(seqs);
      delete from waybill.signal where job = any (seqs);
      update waybill.call c set kept = false from waybill.job j
      where j.seq = any (seqs) and c.queue = any (array[j.queue]) and c.id = any (array[j.id]) and c.kept;
    end if;
    exit when waiting is null;
    insert into waybill.wait_note (job) select unnest(waiting);
    perform pg_notify('waybill', 'waits'), pg_notify('waybill', 'due');
    seqs := array(select c.seq from waybill.live p,
                  lateral (select seq from waybill.job where parent = p.seq and parent_stage = p.stage offset 0) c
                  where p.seq = any (waiting));
    top := false;
  end loop;
end $$;
