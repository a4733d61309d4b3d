-- What several of the statements on jobs share.

-- Half a second, doubling to a minute.
create or replace function waybill.dispatch_backoff(misses integer) returns interval
language sql volatile
return least(0.5 * 2 ^ least(misses, 10), 48) * (1 + random() / 4) * interval '1 second';

-- Rolls back the transaction of an attempt whose claim no longer holds.
create or replace function waybill.fenced_out() returns integer
language plpgsql as $$
begin
  raise 'the claim no longer holds' using errcode = 'serialization_failure';
end $$;

-- Unfinished -> dead or cancelled, from outside any attempt, with an event of that kind. A null
-- error keeps the job's last. With its claim gone, a running attempt commits nothing.
create or replace function waybill.finish(
  seqs bigint[], event_kind text, errors text[], event_detail text, event_actor text)
returns setof bigint
language plpgsql as $$
begin
  if cardinality(seqs) = 0 then
    return;
  end if;
  return query
  with ended as (
    delete from waybill.live l
    using unnest(seqs, errors) as d (seq, error)
    where l.seq = any (array[d.seq])
    returning l.*, d.error as new_error
  ), kept as (
    insert into waybill.finished (seq, queue, state, due_at, expires_at, first_leased_at, started_at,
                                  finished_at, dispatches, attempts, failures, interruptions, stage,
                                  grp, parent, tenant, error)
    select seq, queue, case event_kind when 'cancelled' then 'cancelled' else 'dead' end, due_at,
           expires_at, first_leased_at, started_at, now(), dispatches, attempts, failures,
           interruptions, stage, grp, parent, tenant, coalesce(new_error, error)
    from ended
  ), lingers as (
    insert into waybill.lingering (worker, claim, child, queue, lane)
    select e.worker, e.claim, e.parent is not null, e.queue, e.lane
    from ended e join waybill.queue q on q.name = e.queue
    where e.state = 'running' and e.tenant is not null and (q.ordered or q.tenant_cap is not null)
  )
  insert into waybill.event (job, at, kind, actor, detail, attempt, started_at, channel, tag)
  select e.seq, clock_timestamp(), event_kind, event_actor, coalesce(event_detail, e.new_error),
         r.attempts, r.started_at, r.channel, r.tag
  from ended e
  left join lateral (select e.* where e.state = 'running') r on true
  returning job;
end $$;

-- Pending or queued -> dead, for those of the jobs that have expired. A queue's own ttl counts only
-- once the broker has given up on the message; and its word alone is not enough, since a policy can
-- expire any message, and the queue's ttl that of a retry.
create or replace function waybill.expire(seqs bigint[], by_broker boolean) returns setof bigint
language plpgsql as $$
declare
  expired bigint[];
begin
  if cardinality(seqs) = 0 then
    return;
  end if;
  expired := array(
    select seq from waybill.live l
    where seq = any (seqs) and now() >= least(expires_at, (
      select due_at + ttl_millis * interval '1 millisecond' from waybill.queue
      where name = l.queue and by_broker and started_at is null))
    for update of l);
  return query select * from waybill.finish(
    expired, 'expired',
    array_fill('expired before a worker started it'::text, array[cardinality(expired)]),
    case when by_broker then 'the broker dead-lettered it: expired' end, null);
end $$;

-- Submits a notice for each of these dead jobs whose queue has onDead. The death of a notice, or of one of its
-- descendants, sends none, or notices could go round for ever. An unknown onDead queue is created, since a death
-- cannot be refused. A notice's id holds the dead job's number, by which erasure finds it. Where a parent's error
-- quotes a child's, the quotation is cut, since an erasure of the child would not reach this notice.
create or replace function waybill.send_notices(seqs bigint[], errors text[]) returns void
language plpgsql as $$
declare
  n record;
begin
  for n in
    select q.on_dead as queue, array_agg('death-' || d.seq || '-' || gen_random_uuid() order by d.seq) as ids,
           array_agg(body order by d.seq) as bodies,
           array_agg(sha256(body) order by d.seq) as digests, array_agg(j.tenant order by d.seq) as tenants,
           array_agg(j.trace order by d.seq) as traces
    from unnest(seqs, errors) as d (seq, error),
    lateral (select queue, id, tenant, trace from waybill.job where seq = d.seq offset 0) j,
    lateral (select on_dead from waybill.queue where name = j.queue offset 0) q,
    convert_to(format('{"queue":%s,"id":%s,"tenant":%s,"error":%s}', to_json(j.queue), to_json(j.id),
                      coalesce(to_json(j.tenant), 'null'),
                      coalesce(to_json(regexp_replace(d.error, '(its child ''[^'']*'' in \S+ is [^:]*):.*', '\1')), 'null')),
               'UTF8') as body
    where q.on_dead is not null
      and (select submitted_by from waybill.job where seq = (select waybill.family_of(d.seq))) is distinct from 'onDead'
    group by q.on_dead
  loop
    -- As in waybill.store.
    lock table waybill.job in row exclusive mode;
    if not exists (select from waybill.queue where name = n.queue) then
      insert into waybill.queue (name, format, declared, unowned) values (n.queue, 'json', false, true) on conflict do nothing;
    end if;
    perform from waybill.store(
      n.queue, 'pending', n.ids, array_fill(false, array[cardinality(n.ids)]), n.bodies, n.digests, '{}', 'onDead',
      array_fill(now(), array[cardinality(n.ids)]), array_fill(-1::bigint, array[cardinality(n.ids)]),
      tenants => n.tenants, traces => n.traces);
    perform waybill.wake_relays();
  end loop;
end $$;

-- Every way to finish passes here, so no count drifts and no parent, group or death is forgotten.
-- Appends, because workers that updated one counter would wait for each other's commits.
create or replace function waybill.count_finished() returns trigger
language plpgsql as $$
declare
  any_owned boolean;
  any_dead boolean;
begin
  if tg_op <> 'DELETE' then
    insert into waybill.finished_count
    select count(*), queue, state, grp, tenant, max(finished_at) from added group by queue, state, grp, tenant;
  end if;
  if tg_op = 'INSERT' then
    select bool_or(coalesce(parent, grp) is not null or tenant is not null), bool_or(state = 'dead')
    into any_owned, any_dead from added;
  end if;
  if any_dead then
    perform waybill.send_notices(array_agg(seq), array_agg(error)) from added
    where state = 'dead' and (select on_dead from waybill.queue where name = added.queue) is not null
    having count(*) > 0;
    perform waybill.revive_outdated(array(select seq from added where state = 'dead'));
  end if;
  if any_owned then
    insert into waybill.wait_note (job, grp)
    select distinct parent, grp from added where coalesce(parent, grp) is not null;
    insert into waybill.next_up
    select distinct a.queue, a.tenant from added a join waybill.queue q on q.name = a.queue
    where q.ordered and a.tenant is not null;
  end if;
  if tg_op <> 'INSERT' then
    insert into waybill.finished_count
    select -count(*), queue, state, grp, tenant from gone group by queue, state, grp, tenant;
  end if;
  return null;
end $$;

create or replace trigger count_inserts after insert on waybill.finished
  referencing new table as added for each statement execute function waybill.count_finished();
create or replace trigger count_updates after update on waybill.finished
  referencing old table as gone new table as added
  for each statement execute function waybill.count_finished();
create or replace trigger count_deletes after delete on waybill.finished
  referencing old table as gone for each statement execute function waybill.count_finished();

-- The numbers of a queue's next jobs in some states. Each finished state is read from its own two
-- stretches of an index; the unfinished jobs have only their key. A group of 0 is none.
create or replace function waybill.page(
  queue_name text, group_id bigint, states text[], after bigint, latest_first boolean, most integer,
  its_tenant text default '')
returns setof bigint
language plpgsql stable as $$
begin
  if group_id <> 0 and 'done' <> all (states) then
    return query execute format($query$
      (select seq from waybill.live
       where $2 && '{pending,queued,running,parked}' and grp = $1 and state = any ($2) and seq %1$s $3
         and ($5 = '' or tenant || '' = $5)
       order by seq %2$s limit $4)
      union all
      select f.seq from unnest($2) as s (state), lateral (
        select seq from waybill.finished
        where grp = $1 and state = s.state and state <> 'done' and seq + 0 %1$s $3 and ($5 = '' or tenant = $5)
        order by seq + 0 %2$s limit $4) f
      order by seq %2$s limit $4
      $query$, case when latest_first then '<' else '>' end, case when latest_first then 'desc' end)
    using group_id, states, after, most, its_tenant;
    return;
  elsif group_id <> 0 or (its_tenant <> '' and 'done' = any (states)) then
    return query execute format($query$
      select seq from waybill.job j
      where ($1 = 0 or grp = $1 and parent is null) and ($5 = '' or tenant = $5 and queue = $6) and seq %1$s $3
        and (select state from waybill.progress where seq = j.seq) = any ($2)
      order by seq %2$s limit $4
      $query$, case when latest_first then '<' else '>' end, case when latest_first then 'desc' end)
    using group_id, states, after, most, its_tenant, queue_name;
    return;
  end if;
  return query execute format($query$
    (select seq from waybill.live
     where $2 && '{pending,queued,running,parked}' and queue || '' = $1 and state = any ($2) and seq %1$s $3
       and ($5 = '' or tenant = $5)
     order by seq %2$s limit $4)
    union all
    select f.seq from unnest($2) as s (state), unnest('{f,t}'::boolean[]) as p (pruned),
    lateral (
      select seq from waybill.finished
      where queue = $1 and state = s.state and (pruned_at is not null) = p.pruned
        and seq + 0 %1$s $3 and ($5 = '' or tenant = $5)
      order by seq + 0 %2$s limit $4) f
    order by seq %2$s limit $4
    $query$, case when latest_first then '<' else '>' end, case when latest_first then 'desc' end)
  using queue_name, states, after, most, its_tenant;
end $$;

-- What every list shows of a job. The planner inlines it, and the offset keeps it to key probes.
create or replace function waybill.summary(job_seq bigint)
returns table (seq bigint, queue text, id text, state text, attempts integer, error text,
               created_at timestamptz, due_at timestamptz, finished_at timestamptz,
               pruned_at timestamptz, failed_step text, attempts_begun integer)
language sql stable as $$
  select j.seq, j.queue, j.id, p.state, p.attempts, p.error, j.created_at,
         nullif(p.due_at, 'infinity'), p.finished_at, p.pruned_at,
         case when p.state = 'dead' then (select failed_step from waybill.finished where seq = job_seq) end,
         greatest(p.attempts + (p.state = 'parked')::int, (p.started_at is not null)::int)
  from waybill.job j, waybill.progress p
  where j.seq = job_seq and p.seq = job_seq
  offset 0
$$;
