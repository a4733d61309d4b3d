-- Parked jobs, their signals and children, and groups.

create table waybill.job_group (
  id           bigint generated always as identity primary key,
  created_at   timestamptz not null default now(),
  -- When it last went from idle to busy, and how many of its jobs had finished by then.
  busy_since   timestamptz not null default now(),
  busy_from    bigint not null default 0,
  -- Its last member when it last submitted a job to then_queue.
  ended_seq    bigint,
  -- Whether it does that once it has no unfinished member.
  armed        boolean not null default false,
  queue        text collate "C" not null,
  name         text collate "C" not null,
  then_queue   text collate "C",
  unique (queue, name)
);
create index job_group_latest on waybill.job_group (queue, id);

-- What the folded rows of finished_count add up to. Apart, since a submit may hold the group's row.
create table waybill.group_count (
  grp   bigint not null,
  jobs  bigint not null,
  state text collate "C" not null,
  primary key (grp, state)
);



-- A child has its ancestor's group here, for the cost, but is no member of it.
alter table waybill.job
  add column grp bigint,
  add column parent bigint,
  -- The parent's stage while it waits for this child, and the child's index in its list.
  add column parent_stage integer,
  add column place integer;
create index job_member on waybill.job (grp, seq) where grp is not null and parent is null;
create index job_child on waybill.job (parent, parent_stage, place) where parent is not null;

-- Here only a member has a group.
alter table waybill.live
  add column grp bigint,
  add column parent bigint,
  -- Whether it goes on after a wait, and not from the top.
  add column resumes boolean not null default false;
create index live_member on waybill.live (grp, seq) where grp is not null;
create index live_child on waybill.live (parent, seq) where parent is not null;
alter table waybill.finished add column grp bigint, add column parent bigint;
alter table waybill.finished_count add column grp bigint;

-- Where a job last stopped. It stays after the wait, for every attempt that goes on from there.
create table waybill.parked (
  job         bigint primary key,
  -- The end of a sleep, or of the wait for a signal.
  wake_at     timestamptz not null,
  wait_millis bigint,
  -- An attempt has gone on from here, so a replay does not wait again.
  passed      boolean not null default false,
  -- It went on without its signal, and so must every later attempt.
  timed_out   boolean not null default false,
  kind        text not null check (kind in ('signal', 'time', 'children')),
  -- The signal's name, or the children's queue.
  name        text collate "C" not null,
  step        text collate "C" not null,
  state       bytea not null
);

create table waybill.signal (
  job   bigint not null,
  name  text collate "C" not null,
  value text not null,
  primary key (job, name)
);

-- Jobs and groups whose wait may be over. Whoever changes what they wait for appends here, so the
-- look comes after that commit, survives a crash, and never reads the jobs that still wait.
create table waybill.unsettled (
  job bigint,
  grp bigint
);
alter table waybill.unsettled replica identity full;

-- The waiting steps of the worker's routes, each after its queue and a space.
alter table waybill.worker add column steps text[] not null default '{}';

-- Its attempt, or one that reused its reply, went on to a wait.
alter table waybill.call add column kept boolean not null default false;
alter table waybill.call add column grp bigint;
create index call_group on waybill.call (grp) where grp is not null;

alter table waybill.token
  drop constraint token_rights_check,
  add check (cardinality(rights) > 0 and rights <@ array['submit', 'read', 'operate', 'signal']);

do $$
begin
  alter table waybill.parked alter state set compression lz4;
exception when feature_not_supported then null;
end $$;

call waybill.grant_as_on('waybill.job', 'job_group', 'group_count', 'parked', 'signal', 'unsettled');

-- An overload would make the documented grant ambiguous. The bodies are in a repeatable migration.
alter function waybill.submit(text, text, jsonb) rename to old_submit;
create function waybill.submit(
  queue text, id text, payload jsonb, in_group text default null, then_queue text default null,
  tenant text default null, priority text default 'normal', traceparent text default null)
returns boolean language sql return false;
create function waybill.signal(queue text, id text, name text, value jsonb default 'true')
returns boolean language sql return false;
revoke all on function waybill.submit, waybill.signal from public;

do $$
declare
  old pg_proc := (select p from pg_proc p where oid = 'waybill.old_submit'::regproc);
  given record;
begin
  execute format('alter function waybill.submit owner to %s', old.proowner::regrole);
  execute format('alter function waybill.signal owner to %s', old.proowner::regrole);
  for given in select * from aclexplode(old.proacl) where grantee <> old.proowner loop
    execute format('grant execute on function waybill.submit to %s %s',
      case given.grantee when 0 then 'public' else given.grantee::regrole::text end,
      case when given.is_grantable then 'with grant option' end);
  end loop;
end $$;
drop function waybill.old_submit;
