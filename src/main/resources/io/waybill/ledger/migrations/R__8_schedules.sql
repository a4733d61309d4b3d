-- Runs or skips one tick: answers 'stored' or 'skipped', or null if it is not due or another worker had it.
create or replace function waybill.tick(queue_name text, its_cron text, its_zone text, tick timestamptz)
returns text
language plpgsql as $$
declare
  written constant text := to_char(tick at time zone 'UTC', 'YYYY-MM-DD"T"HH24:MI:SS"Z"');
  body constant bytea := convert_to(format('{"tick":"%s"}', written), 'UTF8');
  job_id text := 'tick-' || written;
  last bigint;
  stored bigint;
begin
  select last_job into last from waybill.schedule
  where queue = queue_name and cron = its_cron and zone = its_zone and not removed and ticked_at < tick and tick <= now()
  for update;
  if not found then
    return null;
  end if;

  perform from waybill.live where seq = last for key share;
  if found then
    update waybill.schedule set ticked_at = tick, skips = skips + 1, last_skip = tick where queue = queue_name;
    -- A job that is parked for weeks must keep a timeline that can be read.
    insert into waybill.event (job, kind, detail)
    select last, 'skipped', written || case count(*) when 19 then '; further ones are only counted' else '' end
    from waybill.event where job = last and kind = 'skipped'
    having count(*) < 20;
    return 'skipped';
  end if;

  -- Whoever has taken the id beforehand must not cost the tick its job.
  while stored is null loop
    select seq into stored from waybill.store(
      queue_name, 'pending', array[job_id], '{f}', array[body], array[sha256(body)], '{}', 'schedule',
      array[now()], '{-1}');
    job_id := 'tick-' || written || '-' || gen_random_uuid();
  end loop;
  update waybill.schedule set ticked_at = tick, last_job = stored where queue = queue_name;
  return 'stored';
end $$;
