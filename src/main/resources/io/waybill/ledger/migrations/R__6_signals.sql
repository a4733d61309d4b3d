-- Sending a signal.

-- Whether two texts are one JSON value. Those that jsonb cannot hold must be equal as text.
create or replace function waybill.is_same_value(one text, other text) returns boolean
language sql
return (one = other or waybill.as_jsonb(one) = waybill.as_jsonb(other)) is true;

-- Gives a signal another value if a function has died without taking it, as it does of one that it cannot read.
-- The lock keeps a replay from taking the old value meanwhile.
create or replace function waybill.correct_signal(job_seq bigint, signal_name text, given text) returns boolean
language plpgsql as $$
begin
  update waybill.signal set value = given
  where job = job_seq and name = signal_name and not waybill.is_same_value(value, given)
    and exists (select from waybill.finished where seq = job_seq and state = 'dead' for share)
    and (select bool_and(part = 'begun') from waybill.checkpoint
         where job = job_seq and step = signal_name and kind = 'signal');
  return found;
end $$;

-- The signals that a job would go on with if they were sent now. A wait's id holds the job's stage, since what
-- the wait is about can change only with the stage. For a function, call_id names the checkpoint with the wait's terms.
create or replace function waybill.awaited_signals(job_seq bigint)
returns table (name text, wait_id text, since timestamptz, deadline timestamptz, call_id uuid)
language sql stable as $$
  select w.name, l.seq || '.' || l.stage, w.since, nullif(w.deadline, 'infinity'), w.call_id
  from (select seq, stage, state, wait_since from waybill.live where seq = job_seq offset 0) l, lateral (
    select name collate "default", l.wait_since, wake_at, null::uuid from waybill.parked
    where job = job_seq and kind = 'signal' and open is null and l.state = 'parked'
    union all
    select b.name, (select at from waybill.checkpoint where job = job_seq and call_id = b.call_id), b.deadline, b.call_id
    from waybill.begun_waits(job_seq) b
    where b.kind = 'signal' and b.awaited) as w (name, since, deadline, call_id)
  where coalesce(w.deadline > clock_timestamp(), true)
    and (select sent_at from waybill.signal where job = job_seq and name = w.name collate "C") is null
$$;

-- Answers 'sent', 'known', 'differs', 'unknown', 'pruned', 'done', 'full', or 'moved' if the sender names a wait that
-- is no longer open. It locks only the row that no worker writes, so a slow caller holds up no commit; a fresh replay
-- and pruning wait for it.
create or replace function waybill.send_signal(
  queue_name text, job_id text, signal_name text, given text, sender text, seen text default null) returns text
language plpgsql as $$
declare
  job_seq constant bigint := (select seq from waybill.job where queue = queue_name and id = job_id for share);
  p record;
  first text;
  moved constant boolean := seen is not null and not exists (
    select from waybill.awaited_signals(job_seq) where name = signal_name and wait_id = seen);
begin
  select state, pruned_at into p from waybill.progress where seq = job_seq;
  if not found then
    return 'unknown';
  elsif p.pruned_at is not null then
    return 'pruned';
  elsif p.state <> 'done' and not moved and (select count(*) from waybill.signal where job = job_seq) < 1000 then
    insert into waybill.signal values (job_seq, signal_name, given) on conflict do nothing;
    if found or p.state = 'dead' and waybill.correct_signal(job_seq, signal_name, given) then
      insert into waybill.event (job, at, kind, actor, detail, value)
      values (job_seq, clock_timestamp(), 'signalled', sender, signal_name,
              case when length(given) > 200 then left(given, 200) || '...' else given end);
      insert into waybill.wait_note (job) values (job_seq);
      perform pg_notify('waybill', 'waits');
      return 'sent';
    end if;
  end if;
  first := (select value from waybill.signal where job = job_seq and name = signal_name);
  return case when waybill.is_same_value(first, given) then 'known'
              when first is not null then 'differs'
              when p.state = 'done' then 'done'
              when moved then 'moved'
              else 'full' end;
end $$;
