-- What a job needs to find its step after a deploy, to know a late signal, and to count its failures afresh.

alter table waybill.parked
  add column queue text collate "C",
  -- The step's URI without options. This and the next are null for a job that parked before this version.
  add column address text collate "C",
  -- A JSON array of the names of the route's other steps that fitted the same wait.
  add column rivals text collate "C",
  -- An address can be too long for an index.
  add column step_hash bigint generated always as (hashtextextended(step || ' ' || coalesce(address, ''), 0)) stored;
update waybill.parked p set queue = j.queue from waybill.job j where j.seq = p.job;
alter table waybill.parked alter queue set not null;
create index parked_step on waybill.parked (queue, step_hash);

-- After its queue and a space, each is now a JSON object with the step's name and address.
update waybill.worker set steps = '{}';

-- Those of the job's failures that came before its latest waiting step, and no longer count against maxAttempts.
alter table waybill.live add column failures_before_wait integer not null default 0;
update waybill.live l
set failures_before_wait = greatest(0, failures - (
  select count(*) from waybill.event
  where job = l.seq and kind = 'failed'
    and at > (select max(at) from waybill.event where job = l.seq and kind = 'parked')))
where resumes and failures > 0;

alter table waybill.signal add column sent_at timestamptz;
update waybill.signal s
set sent_at = coalesce(
  (select max(at) from waybill.event where job = s.job and kind = 'signalled' and detail = s.name), 'epoch');
alter table waybill.signal alter sent_at set not null, alter sent_at set default clock_timestamp();
