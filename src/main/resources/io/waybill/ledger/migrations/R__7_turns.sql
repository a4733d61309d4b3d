-- Who goes to the broker next. A broker's queue is first in, first out, so that is decided here.

-- Null for a job that need not take turns.
create or replace function waybill.lane_of(tenant text, grp bigint, must boolean) returns text
language sql immutable
return coalesce('t' || tenant, 'g' || grp::text, case when must then '' end);

create or replace function waybill.turn_of(
  ordered boolean, tenant text, parent bigint, first boolean, high boolean) returns smallint
language sql immutable
return case when ordered and tenant is not null and parent is null and not first then 2
            when high then 1 else 0 end;

-- Until a vacuum, the index still lists the jobs that have had their turn, at the start of each lane. So
-- lanes are found by their ends, going backwards, and from the one that had the last turn.
create or replace function waybill.any_waits(queue_name text, class integer, after text) returns boolean
language plpgsql stable as $$
begin
  return coalesce(
    (select lane from waybill.live where queue = queue_name and turn = class and lane < after
     order by lane desc limit 1),
    (select lane from waybill.live where queue = queue_name and turn = class and lane >= after
     order by lane desc limit 1)) is not null;
end $$;

create or replace function waybill.takes_turns(queue_name text) returns boolean
language plpgsql stable as $$
declare
  t record;
begin
  select normal_lane, high_lane into t from waybill.queue_turn where queue = queue_name;
  return waybill.any_waits(queue_name, 0, coalesce(t.normal_lane, ''))
      or waybill.any_waits(queue_name, 1, coalesce(t.high_lane, ''));
end $$;

-- How many deliveries the queue's live workers take together.
create or replace function waybill.window_of(queue_name text) returns bigint
language plpgsql stable as $$
begin
  return (select coalesce(sum(own.prefetch), 0)
          from waybill.worker w, unnest(w.queues, w.prefetches) as own (queue, prefetch)
          where w.alive_until > now() and own.queue = queue_name);
end $$;

-- Has jobs that are due wait for their turn. The queue's ttl counts that wait, and a relay looks at a job
-- again when it expires. For a caller that has locked them.
create or replace function waybill.line_up(queue_name text, seqs bigint[]) returns void
language plpgsql as $$
declare
  q waybill.queue;
begin
  if coalesce(cardinality(seqs), 0) = 0 then
    return;
  end if;
  select * into q from waybill.queue where name = queue_name;
  with lined as (
    update waybill.live l
    set state = 'pending', dispatch = null, lane = coalesce(l.lane, ''),
        rank = coalesce(l.rank, l.seq), turn = waybill.turn_of(q.ordered, l.tenant, l.parent, l.first, l.high),
        (expires_at, dispatch_at) = (
          select x, coalesce(x, 'infinity')
          from least(l.expires_at, case when l.started_at is null
                                        then l.due_at + q.ttl_millis * interval '1 millisecond' end) as x)
    where l.seq = any (seqs)
    returning l.tenant, l.turn
  )
  insert into waybill.next_up select distinct queue_name, tenant from lined where turn = 2;
  perform waybill.wake_relays();
end $$;

-- Gives jobs a new dispatch number and a lease, before they are published, and answers in their order.
-- One that has expired, or that no broker would take, is dead instead. For a caller that has locked them.
create or replace function waybill.lease_jobs(queue_name text, seqs bigint[], small boolean)
returns table (seq bigint, id text, dispatch integer, high boolean, leased_at bigint, sent_at bigint,
               ttl bigint, payload bytea)
language plpgsql as $$
#variable_conflict use_column
declare
  micros constant bigint := extract(epoch from now()) * 1000000;
begin
  if cardinality(seqs) = 0 then
    return;
  end if;
  -- The locks are held until the last payload is sent, which for a frozen relay would be never.
  perform set_config('tcp_user_timeout', '10s', true);
  return query
  with due as materialized (
    select d.n, d.seq, j.id, j.payload, j.size, coalesce(l.expires_at <= now(), false) as expired,
           sum(j.size) filter (where j.size <= 16 * 1024 * 1024) over (order by d.n) as bytes
    from unnest(seqs) with ordinality as d (seq, n),
    lateral (select expires_at from waybill.live where seq = d.seq offset 0) l,
    lateral (select id, size, payload from waybill.job where seq = d.seq offset 0) j
  ), unfit as materialized (
    select waybill.expire(array(select seq from due where expired), false) as seq
    union all
    select waybill.finish(array[seq], 'refused',
             '{"unreadable: the payload is larger than the limit of 16 MiB"}', null, null)
    from due where size > 16 * 1024 * 1024 and not expired
  ), leased as (
    update waybill.live l
    set state = 'pending', turn = null, dispatches = l.dispatches + 1,
        dispatch = l.dispatches + 1, dispatch_at = null, leased_at = now(),
        first_leased_at = coalesce(l.first_leased_at, now())
    from due d
    where l.seq = any (array[d.seq]) and d.seq not in (select seq from unfit)
      and case when small then d.bytes <= 256 * 1024 else d.bytes - d.size < 8 * 1024 * 1024 end
    returning d.n, l.seq, d.id, l.dispatch, l.high, l.expires_at, d.payload
  ), recorded as (
    insert into waybill.lease
    select now(), now() + interval '20 seconds', queue_name where exists (select from leased)
  ), taken as (
    -- A queue whose publishes have failed is tried by one relay at a time.
    update waybill.queue set dispatch_at = now() + interval '20 seconds'
    where name = queue_name and batch < 1000 and exists (select from leased)
  )
  select l.seq, l.id::text, l.dispatch, l.high, micros, micros,
         ceil(extract(epoch from l.expires_at - now()) * 1000)::bigint, l.payload
  from leased l order by l.n;
end $$;

-- How many jobs a relay may lease now: fewer, or none, while the queue backs off.
create or replace function waybill.may_lease(queue_name text) returns integer
language plpgsql as $$
begin
  return coalesce(
    (select batch from waybill.queue where name = queue_name and batch = 1000),
    (select batch from waybill.queue where name = queue_name and dispatch_at <= now() for update skip locked), 0);
end $$;

-- Of a queue's due jobs, or of the given ones, lines up those that take turns, and gives the rest.
create or replace function waybill.sort_due(queue_name text, seqs bigint[]) returns bigint[]
language plpgsql as $$
declare
  busy constant boolean := waybill.takes_turns(queue_name);
  most constant integer := case when cardinality(seqs) = 0 then waybill.may_lease(queue_name) else 0 end;
  lined bigint[];
  overdue bigint[];
begin
  with any_due as (
    select seq, lane, expires_at, wait_kind from waybill.live
    where queue = queue_name and dispatch_at <= now() and dispatch_at < 'infinity'
    order by dispatch_at, seq
    limit most
    for update skip locked
  ), own as (
    select l.* from unnest(seqs) as s (seq), lateral (
      select seq, lane, expires_at, wait_kind from waybill.live
      -- A submit need not wait out a back-off, but it respects another relay's lease.
      where seq = s.seq and case when dispatch_at is not null then due_at <= now() end
        and turn is null
      for update skip locked) l
  )
  select coalesce(array_agg(seq) filter (where waits), '{}'), coalesce(array_agg(seq) filter (where not waits), '{}'),
         array_agg(seq) filter (where wait_kind is not null)
  into lined, seqs, overdue
  from (select * from any_due union all select * from own) d,
  lateral (select (busy or lane is not null) and coalesce(expires_at > now(), true) as waits) w;
  perform waybill.wake(overdue), waybill.line_up(queue_name, lined);
  return seqs;
end $$;

-- Makes the next job of each noted tenant its first. If the queue is no longer ordered, all may go.
create or replace function waybill.promote(queue_name text, ordered boolean) returns void
language plpgsql as $$
declare
  tenants text[];
begin
  with notes as (
    delete from waybill.next_up
    where ctid = any (array(select ctid from waybill.next_up where queue = queue_name limit 2000))
    returning tenant
  )
  select array_agg(distinct tenant) into tenants from notes;
  if tenants is null then
    return;
  end if;
  update waybill.live l set turn = l.high::int, first = ordered
  where l.seq = any (array(
    select head.seq from unnest(tenants) as t (name), lateral (
      select seq from waybill.live
      where queue = queue_name and turn = 2 and lane = 't' || t.name
      order by rank
      limit case when ordered then 1 end
      for update) head
    where not ordered
       or (select seq from waybill.live where queue = queue_name and lane = 't' || t.name and first) is null));
  if exists (select from waybill.next_up where queue = queue_name) then
    perform pg_notify('waybill', 'due');
  end if;
end $$;

-- The jobs of one priority whose turn it is, going round the lanes backwards from `after`. It reads
-- no job but those, and one of each lane that is at its cap. `places` counts each lane's jobs that are out.
create or replace function waybill.next_turns(
  queue_name text, class integer, after text, room integer, cap integer, places jsonb)
returns table (seq bigint, lane text, tenant text, parent bigint, first boolean, n bigint)
language plpgsql as $$
#variable_conflict use_column
begin
  if room <= 0 then
    return;
  end if;
  return query
  with recursive later (lane) as (
    select (select lane from waybill.live where queue = queue_name and turn = class and lane < after
            order by lane desc limit 1)
    union all
    select (select lane from waybill.live where queue = queue_name and turn = class and lane < l.lane
            order by lane desc limit 1)
    from later l where l.lane is not null
  ), earlier (lane) as (
    select (select lane from waybill.live where queue = queue_name and turn = class and lane >= after
            order by lane desc limit 1)
    union all
    select (select lane from waybill.live
            where queue = queue_name and turn = class and lane < e.lane and lane >= after
            order by lane desc limit 1)
    from earlier e where e.lane is not null
  ), lanes as materialized (
    select *, row_number() over () as place
    from (
      select r.lane, f.free
      from (select lane from later union all select lane from earlier) r,
      lateral (select case when cap is null or r.lane not like 't%' then room
                           else cap - coalesce((places ->> r.lane)::int, 0) end as free) f
      where r.lane is not null and f.free > 0
      limit room) open_lanes
  ), offered as (
    select j.*, s.place, row_number() over (partition by s.place order by j.rank) as round
    from lanes s, lateral (
      select seq, lane, tenant, parent, first, rank from waybill.live
      where queue = queue_name and turn = class and lane = s.lane
      order by rank
      limit least(s.free, (select ceil(room::float8 / count(*))::int from lanes))
      for update skip locked) j
  )
  select o.seq, o.lane::text, o.tenant::text, o.parent, o.first, row_number() over (order by o.round, o.place)
  from offered o order by o.round, o.place limit room;
end $$;

-- Null if another relay keeps the lock, as one does that froze with its jobs half read. The caller has
-- other queues to serve.
create or replace function waybill.lock_turns(queue_name text, out t waybill.queue_turn)
language plpgsql
set lock_timeout = '100ms'
as $$
begin
  insert into waybill.queue_turn (queue) values (queue_name) on conflict do nothing;
  select * into t from waybill.queue_turn where queue = queue_name for update;
exception when lock_not_available then null;
end $$;

-- The jobs that fill the queue's window on the broker: what its workers take at once, and a quarter of a
-- second's worth more. A cap and an order hold because only a job that is out can be claimed, and only
-- this lets one out. High jobs get at most two thirds of the window while others wait.
-- A bitmap scan marks no index entry as dead, so it would visit every job since the last vacuum.
create or replace function waybill.take_turns(queue_name text) returns bigint[]
language plpgsql
set enable_bitmapscan = off
as $$
declare
  q waybill.queue;
  t waybill.queue_turn;
  most integer;
  size integer;
  outs integer[];
  places jsonb := '{}';
  running text[] := '{}';
  normal_waits boolean;
  class integer;
  room integer;
  chosen bigint[] := '{}';
  turns record;
begin
  t := waybill.lock_turns(queue_name);
  if t.queue is null then
    return chosen;
  end if;
  select * into q from waybill.queue where name = queue_name;
  perform waybill.promote(queue_name, q.ordered);
  most := waybill.may_lease(queue_name);
  t.recent := t.recent * exp(-least(greatest(extract(epoch from clock_timestamp() - t.recent_at), 0), 10) * 4);
  size := waybill.window_of(queue_name);
  if size = 0 or most = 0 then
    return chosen;
  end if;

  if q.ordered or q.tenant_cap is not null then
    -- A claim that is younger than the last heartbeat is not among those that it names.
    delete from waybill.lingering g
    where queue = queue_name and not exists (
      select from waybill.worker w
      where w.id = g.worker and w.alive_until > now()
        and (g.claim = any (w.claims) or w.seen_at < g.since + interval '10 seconds'));
    select coalesce(jsonb_object_agg(lane, jobs), '{}'), coalesce(array_agg(lane) filter (where in_order), '{}')
    into places, running
    from (select lane, count(*) as jobs, bool_or(not child) as in_order
          from (select lane, parent is not null as child from waybill.live
                where queue = queue_name and (case when dispatch_at is null then lane end) is not null
                union all
                select lane, child from waybill.lingering where queue = queue_name) each_job
          group by lane) each_lane;
  end if;
  select array[count(*) filter (where not high), count(*) filter (where high)] into outs
  from waybill.live where queue = queue_name and (case when dispatch_at is null then lane end) is not null;
  t.recent := t.recent + greatest(t.were_out - outs[1] - outs[2], 0);
  size := size + least(t.recent, 4000)::int;
  normal_waits := waybill.any_waits(queue_name, 0, t.normal_lane);

  -- Under a cap the first to choose takes the free place, so that cannot always be the high job.
  foreach class in array case when t.streak < 2 then '{1,0}' else '{0,1}' end::integer[] loop
    room := case class when 0 then greatest(size - outs[2], ceil(size / 3.0)::int) - outs[1]
                       else greatest(1, case when normal_waits or outs[1] > 0 then size * 2 / 3 else size end)
                              - outs[2] end;
    with offered as materialized (
      select *, waybill.turn_of(q.ordered, tenant, parent, first, false) = 2 as early
      from waybill.next_turns(queue_name, class, case class when 0 then t.normal_lane else t.high_lane end,
                              least(room, most - cardinality(chosen)), q.tenant_cap, places)
    ), taken as materialized (
      select * from offered where not early and not (q.ordered and first and parent is null and lane = any (running))
    )
    select coalesce((select array_agg(seq order by n) from taken), '{}') as seqs,
           (select lane from offered order by n desc limit 1) as last_lane,
           -- Stored by a submit that had not yet heard that the queue is ordered.
           array(select seq from offered where early) as early,
           (select jsonb_object_agg(lane, jobs + coalesce((places ->> lane)::int, 0))
            from (select lane, count(*) as jobs from taken where q.tenant_cap is not null group by lane) l) as places
    into turns;
    perform waybill.line_up(queue_name, turns.early);
    chosen := chosen || turns.seqs;
    places := places || coalesce(turns.places, '{}');
    outs[class + 1] := outs[class + 1] + cardinality(turns.seqs);
    if class = 0 then
      t.normal_lane := coalesce(turns.last_lane, t.normal_lane);
      t.streak := case when cardinality(turns.seqs) = 0 then t.streak else 0 end;
    else
      t.high_lane := coalesce(turns.last_lane, t.high_lane);
      t.streak := case when normal_waits then t.streak + cardinality(turns.seqs) else 0 end;
    end if;
  end loop;

  update waybill.queue_turn
  set normal_lane = t.normal_lane, high_lane = t.high_lane, streak = t.streak,
      were_out = outs[1] + outs[2], recent = t.recent, recent_at = clock_timestamp()
  where queue = queue_name and (cardinality(chosen) > 0
    or (normal_lane, high_lane, were_out) <> (t.normal_lane, t.high_lane, outs[1] + outs[2]));
  return chosen;
end $$;

-- Sets a queue's cap and order. Jobs that were let out or lined up under others take their turns anew, a page
-- to a call: the caller's transaction calls again with each answer, until that is null.
create or replace function waybill.share_queue(queue_name text, cap integer, in_order boolean, after bigint default 0)
returns bigint
language plpgsql as $$
declare
  seqs bigint[];
begin
  if after = 0 then
    if not exists (select from waybill.queue
                   where name = queue_name and (tenant_cap, ordered) is distinct from (cap, in_order)) then
      return null;
    end if;
    insert into waybill.queue_turn (queue) values (queue_name) on conflict do nothing;
    perform from waybill.queue_turn where queue = queue_name for update;
    update waybill.queue set tenant_cap = cap, ordered = in_order where name = queue_name;
  end if;
  seqs := array(select seq from waybill.live where seq > after order by seq limit 2000);
  perform waybill.line_up(queue_name, array(
    select seq from waybill.live
    where seq = any (seqs) and queue || '' = queue_name and tenant || '' is not null and state in ('pending', 'queued')
      and (dispatch_at is null or turn <> waybill.turn_of(in_order, tenant, parent, first, high))
    order by seq
    for update));
  return seqs[2000];
end $$;
