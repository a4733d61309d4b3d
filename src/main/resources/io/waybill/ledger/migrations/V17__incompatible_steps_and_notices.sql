-- What people ask of a job: what it waits for, what it did, and why it died.

alter table waybill.queue
  add column keep_steps boolean not null default false,
  -- The queue that gets a notice of each death.
  add column on_dead text,
  -- Only an onDead notice has created it, so either a route or remote functions may still register it.
  add column unowned boolean not null default false;

-- The id that its route gives the step, and how long the step took.
alter table waybill.checkpoint add column step_id text, add column millis bigint;

-- Under keepSteps: the checkpoints that no attempt needs any more, and the requests that were sent to models.
create table waybill.kept_step (
  job     bigint not null,
  at      timestamptz not null default clock_timestamp(),
  millis  bigint,
  call_id uuid not null,
  reuses  integer not null default 0,
  is_json boolean not null,
  request boolean not null default false,
  step    text not null,
  step_id text,
  kind    text,
  part    text,
  value   bytea not null,
  primary key (job, call_id, request)
);
call waybill.grant_as_on('waybill.job', 'kept_step');

-- The name of the call's step, and for a fallback's call the id that the step's checkpoint has.
alter table waybill.call add column step text, add column step_call uuid;
alter type waybill.wanted_call add attribute step_name text, add attribute step_call uuid;
create index call_unpriced on waybill.call (grp) where grp is not null and reserved_cost is null and name not like '%://%';

-- The part of what is spent that is estimated, since those calls' costs are not known.
alter table waybill.spend add column estimated numeric not null default 0;
update waybill.spend set estimated = greatest(spent - coalesce(cost, 0), 0) where day = '-infinity';

-- The start of a signal's value.
alter table waybill.event add column value text;
create index live_signal on waybill.live (queue, seq) where wait_kind = 'signal';

alter table waybill.finished add column failed_step text;

-- When the last of a group's jobs finished.
alter table waybill.finished_count add column last_at timestamptz;
alter table waybill.group_count add column last_at timestamptz;
insert into waybill.group_count as c (grp, state, jobs, last_at)
select grp, state, 0, max(finished_at) from waybill.finished where grp is not null group by grp, state
on conflict (grp, state) do update set last_at = excluded.last_at;

-- Why the broker takes no publish from it.
alter table waybill.worker add column blocked text;

drop function if exists waybill.save_checkpoints;
drop function if exists waybill.send_signal;
drop function if exists waybill.summary;
