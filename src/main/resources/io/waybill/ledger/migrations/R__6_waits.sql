-- The end of every wait.

-- Ends the jobs' waits, whether their keys have fired or their deadlines have passed. For a caller that
-- has locked them.
create or replace function waybill.wake(seqs bigint[]) returns void
language plpgsql as $$
begin
  if cardinality(seqs) > 0 then
    update waybill.live
    set state = 'pending', due_at = least(due_at, now()), dispatch_at = least(dispatch_at, now()), wait_kind = null,
        wait_key = case when wait_call is not null then wait_key end,
        wait_since = case when wait_call is not null then wait_since end
    where seq = any (seqs);
  end if;
end $$;

-- For a budget that has been set or removed.
create or replace function waybill.note_budget(changed text) returns void
language plpgsql as $$
begin
  insert into waybill.wait_note (kind, key)
  select 'budget', changed
  union all
  select kind, key from waybill.awaited where changed = '$tenant *' and kind = 'budget';
  perform pg_notify('waybill', 'waits');
end $$;

-- How a key stands that jobs wait for.
--   open     whether those jobs may go on
--   mark     a value that changes when woken jobs have got through; for a pause, when the live workers have changed
--   try_at   while the key is not open, when one job may be woken to try
--   look_at  when to look at the key again
create or replace function waybill.key_status(
  a waybill.awaited, out open boolean, out mark text, out try_at timestamptz, out look_at timestamptz)
language plpgsql as $$
declare
  g waybill.target;
  l waybill.limited_lane;
begin
  look_at := now() + interval '0.2 seconds';
  case a.kind
  when 'pause', 'model_budget' then
    select * into g from waybill.target where key = a.key;
    open := g.pause is null or g.pause = 'rate limit' or (g.pause = 'budget' and g.until <= now());
    mark := waybill.live_workers();
    -- A worker that has just started may have another key or URL.
    if waybill.is_refusing(g) and mark <> a.mark then
      update waybill.target set trial_at = now()
      where key = (select key from waybill.target where key = a.key for update skip locked);
    end if;
    try_at := case when mark <> a.mark then now()
                   when not waybill.is_refusing(g) then a.woken_at + interval '30 seconds'
                   -- The last that was woken has not got as far as its call.
                   when a.woken_at >= g.trial_at
                     then a.woken_at + least(greatest('2 seconds', a.woken_at - g.trial_at), '30 seconds')
                   else g.trial_at end;
    look_at := greatest(now() + interval '0.05 seconds', least(try_at, now() + interval '1 second'));
  when 'rate_limit' then
    select * into l from waybill.limited_lane where key = a.key;
    open := coalesce(l.until <= now(), true);
    mark := coalesce(l.through_at, now());
    look_at := greatest(look_at, l.until);
  when 'budget' then
    open := not waybill.is_full(a.key);
    mark := waybill.spent_of(a.key);
    -- A change of the budget brings a note. One that crosses with a key's first look may not.
    if not open and waybill.is_spent(a.key) then
      look_at := least(now() + interval '10 minutes', date_trunc('day', now(), 'UTC') + interval '24 hours');
    end if;
  when 'price' then
    open := split_part(a.key, ' ', 1) <> waybill.live_workers()
            or waybill.budget_of(substring(a.key from ' (.*)')) is null;
    look_at := now() + interval '2 seconds';
  -- Such a wait ends at its deadline. Its key is looked at only after a resume.
  when 'refusal' then
    open := true;
  end case;
end $$;

-- The waiting job that has been refused least. Among jobs that were never refused, the faulty ones may be neighbours.
-- So two tries go to the next lane's latest job, and the third to a job at random.
create or replace function waybill.next_to_try(a waybill.awaited) returns bigint
language plpgsql as $$
declare
  fewest integer;
  its_lane text;
  chosen bigint;
begin
  -- Spelled so that the index live_trial fits.
  select wait_refusals, coalesce(lane, '') into fewest, its_lane from waybill.live
  where wait_key = a.key and wait_kind = a.kind and wait_kind in ('pause', 'rate_limit', 'model_budget')
  order by wait_refusals, coalesce(lane, '') limit 1;
  if not found then
    return null;
  elsif fewest = 0 and a.trials % 3 = 2 then
    select seq into chosen from waybill.live
    where wait_key = a.key and wait_kind = a.kind and seq >= (
      select min(seq) + floor(random() * (max(seq) - min(seq)))::bigint from waybill.live
      where wait_key = a.key and wait_kind = a.kind)
    order by seq limit 1 for update skip locked;
    return chosen;
  end if;
  its_lane := coalesce((
    select coalesce(lane, '') from waybill.live
    where wait_key = a.key and wait_kind = a.kind and wait_kind in ('pause', 'rate_limit', 'model_budget')
      and wait_refusals = fewest and coalesce(lane, '') > a.lane
    order by coalesce(lane, '') limit 1), its_lane);
  update waybill.awaited set lane = its_lane where key = a.key and kind = a.kind;
  select seq into chosen from waybill.live
  where wait_key = a.key and wait_kind = a.kind and wait_kind in ('pause', 'rate_limit', 'model_budget')
    and wait_refusals = fewest and coalesce(lane, '') = its_lane
  order by seq desc limit 1 for update skip locked;
  return chosen;
end $$;

-- The next job to try. A job whose queue is paused or has no worker could not try, so it is woken only to get it
-- out of the way, and the search goes on.
create or replace function waybill.jobs_to_try(a waybill.awaited) returns bigint[]
language plpgsql as $$
declare
  seqs bigint[] := '{}';
  chosen bigint;
begin
  loop
    chosen := waybill.next_to_try(a);
    exit when chosen is null;
    seqs := seqs || chosen;
    exit when cardinality(seqs) = 200 or exists (
      select from waybill.live l join waybill.queue q on q.name = l.queue
      where l.seq = chosen and q.paused_at is null and waybill.window_of(q.name) > 0);
    perform waybill.wake(array[chosen]);
  end loop;
  return seqs;
end $$;

-- The jobs that a key lets go now, locked. A lane's limit and a budget may have room for only a few, and each
-- job that is woken in vain repeats its steps. So one job is woken, and twice as many each time that some get through.
create or replace function waybill.jobs_to_wake(a waybill.awaited) returns bigint[]
language plpgsql as $$
declare
  status constant record := waybill.key_status(a);
  most integer := 0;
  seqs bigint[] := '{}';
begin
  if status.open then
    most := case when a.kind not in ('rate_limit', 'budget') then 1000
                 when a.wakes = 0 then 1
                 when status.mark <> a.mark or a.woken_at < now() - interval '2 seconds' then least(2 * a.wakes, 1000)
                 else 0 end;
  end if;
  -- A lane's first job may be the one that earns its 429s.
  if (most = 1 and a.kind = 'rate_limit') or (not status.open and status.try_at <= now()) then
    seqs := waybill.jobs_to_try(a);
    a.trials := a.trials + 1;
  elsif most > 0 then
    seqs := array(select seq from waybill.live where wait_key = a.key and wait_kind = a.kind
                  order by seq limit most for update skip locked);
  end if;
  if not exists (select from waybill.live where wait_key = a.key and wait_kind = a.kind and seq <> all (seqs))
     and (status.open or not exists (select from waybill.live where wait_key = a.key and wait_kind is null)
          and cardinality(seqs) = 0) then
    delete from waybill.awaited where key = a.key and kind = a.kind;
  else
    update waybill.awaited
    set look_at = case when cardinality(seqs) >= 200 and most in (0, 1000) then now() else status.look_at end, trials = a.trials,
        woken_at = case when cardinality(seqs) > 0 and (most > 0 or cardinality(seqs) < 200) then now() else woken_at end,
        wakes = case when most > 0 then most when status.open then wakes else wakes / 4 end,
        mark = case when most > 0 or not status.open then status.mark else mark end
    where key = a.key and kind = a.kind;
  end if;
  return seqs;
end $$;

-- Takes some notes, and looks at their jobs and groups, and at the keys whose time has come. Whatever is
-- locked is left for the next time, so that no long transaction holds up the others. Counts the notes and
-- the jobs that are now due, and says how long it is until the next key's time.
create or replace function waybill.end_waits(out taken bigint, out due bigint, out next_millis bigint)
language plpgsql as $$
declare
  -- The keys are one worker's at a time, so that a trial is one job.
  has_keys constant boolean := pg_try_advisory_xact_lock(hashtext('waybill.awaited'));
  seqs bigint[];
  grps bigint[];
  locked bigint[];
  a waybill.awaited;
begin
  with notes as (
    delete from waybill.wait_note
    where ctid = any (array(
      select ctid from waybill.wait_note where has_keys or key is null limit 1000 for update skip locked))
    returning *
  ), noted as (
    insert into waybill.awaited (kind, key) select distinct kind, key from notes where key is not null
    on conflict (key, kind) do update set look_at = now()
  )
  select count(*), array_agg(distinct job) filter (where job is not null),
         array_agg(distinct grp) filter (where grp is not null)
  into taken, seqs, grps from notes;
  due := 0;

  if seqs is not null then
    seqs := array(select seq from waybill.live where seq = any (seqs) and state = 'parked' and waybill.has_come(seq));
    locked := array(select seq from waybill.live where seq = any (seqs) for update skip locked);
    insert into waybill.wait_note (job) select unnest(seqs) except select unnest(locked);
    seqs := array(select seq from waybill.live where seq = any (locked) and state = 'parked' and waybill.has_come(seq));
    perform waybill.wake(seqs);
    due := cardinality(seqs);
  end if;

  if grps is not null then
    grps := array(select id from waybill.job_group where id = any (grps) and armed and not waybill.is_busy(id));
    locked := array(select id from waybill.job_group where id = any (grps) for update skip locked);
    due := due + (select count(*) from unnest(locked) as id where waybill.end_group(id));
    insert into waybill.wait_note (grp) select unnest(grps) except select unnest(locked);
  end if;

  -- Very many tenants can wait for their budgets, and must not keep a target's jobs waiting.
  for a in select k.* from unnest('{f,t}'::boolean[]) as of_budgets, lateral (
    select * from waybill.awaited
    where has_keys and (kind in ('budget', 'price')) = of_budgets and look_at <= now()
    order by look_at limit 100) k
  loop
    seqs := waybill.jobs_to_wake(a);
    continue when cardinality(seqs) = 0;
    perform waybill.wake(seqs);
    -- Straight into their lanes, or other tenants' due jobs would queue behind a whole backlog.
    perform waybill.line_up(queue, array_agg(seq)) from waybill.live
    where seq = any (seqs) and lane is not null group by queue;
    due := due + cardinality(seqs);
    exit when due >= 2000;
  end loop;
  next_millis := (
    select ceil(1000 * extract(epoch from min(k.look_at) - clock_timestamp()))
    from unnest('{f,t}'::boolean[]) as of_budgets, lateral (
      select look_at from waybill.awaited where (kind in ('budget', 'price')) = of_budgets order by look_at limit 1) k);
end $$;

-- A job's wait as people are told of it. The name is a signal's, the children's queue, a budget's key or a
-- target's.
create or replace function waybill.wait_of(job_seq bigint)
returns table (kind text, name text, since timestamptz, deadline timestamptz)
language plpgsql stable as $$
begin
  return query
  select wait_kind::text collate "default",
         coalesce(case wait_kind when 'price' then substring(wait_key from ' (.*)')
                                 when 'rate_limit' then left(wait_key, -length(waybill.lane_key('', coalesce(lane, ''))))
                                 else wait_key end, '') collate "default",
         wait_since,
         -- A function is due at the first of its deadlines, which may be another wait's.
         case when state = 'parked' and wait_kind <> 'time'
                   and (select open is not null from waybill.parked where job = job_seq)
              then (select w.deadline from waybill.begun_waits(job_seq) w
                    where w.kind = wait_kind::text collate "default" and w.name = wait_key collate "default")
              else nullif(due_at, 'infinity') end
  from waybill.live where seq = job_seq and wait_kind is not null;
end $$;
