-- Schedules, jobs that were erased, and traces.

-- As the queue's latest worker described it. The next tick follows from the first three columns.
create table waybill.schedule (
  cron      text not null,
  zone      text not null,
  -- The latest tick that was run or skipped; until there is one, when the schedule was set.
  ticked_at timestamptz not null default now(),
  -- The job of the latest tick that was run.
  last_job  bigint,
  skips     bigint not null default 0,
  last_skip timestamptz,
  queue     text collate "C" primary key
);

-- An erased job is pruned too. Any message with its id is dropped, whatever it holds.
alter table waybill.job add column erased boolean not null default false;

-- The W3C traceparent that its attempts continue, then a space and the tracestate if there is one.
alter table waybill.job add column trace text;

call waybill.grant_as_on('waybill.job', 'schedule');
