-- A cancel, replay or erasure that has yet to reach all the descendants of its jobs.
create table waybill.cascade (
  id             bigint primary key default nextval('waybill.job_seq'),
  -- Until then its command takes the steps, and after that any worker.
  attended_until timestamptz not null,
  -- The earlier ones in the same families, which must end first.
  behind         bigint[] not null default '{}',
  kind           text not null check (kind in ('cancel', 'replay', 'erase')),
  actor          text
) with (fillfactor = 30);

-- The jobs whose children it has yet to go through.
create table waybill.cascade_parent (
  cascade    bigint not null,
  job        bigint not null,
  -- The job's topmost ancestor, or itself.
  family     bigint not null,
  -- The last child that has been dealt with.
  stage      integer not null,
  place      integer not null default -1,
  -- Children of a later stage were made after the command.
  last_stage integer not null,
  primary key (cascade, job)
) with (fillfactor = 70);
create index cascade_parent_job on waybill.cascade_parent (job);
create index cascade_parent_family on waybill.cascade_parent (family, cascade);

-- So that a parent that goes on, and a group's cancel or replay, read none of the jobs that are done.
create index finished_failed_child on waybill.finished (parent, (seq + 0)) where parent is not null and state <> 'done';
create index finished_failed_member on waybill.finished (grp, state, (seq + 0)) where grp is not null and state <> 'done';

call waybill.grant_as_on('waybill.job', 'cascade', 'cascade_parent');

drop function if exists waybill.cancel_descendants;
