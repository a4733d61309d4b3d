-- Tenants, priority, and the turns in which jobs go to the broker.

alter table waybill.queue
  -- The most jobs of one tenant that may be out at once.
  add column tenant_cap integer,
  add column ordered boolean not null default false;

alter table waybill.job
  add column tenant text collate "C",
  add column high boolean not null default false;
create index job_tenant on waybill.job (tenant, queue, seq) where tenant is not null;
create index job_tenant_id on waybill.job (tenant, id) where tenant is not null;

alter table waybill.live
  add column tenant text collate "C",
  add column high boolean not null default false,
  -- Whose turns the job takes: 't' and its tenant, 'g' and its group, or else empty. Null for a job
  -- that has never had to.
  add column lane text collate "C",
  -- Its place in the lane: its number, or a later one after a replay.
  add column rank bigint,
  -- While it waits for its turn: 0 as a normal job, 1 as a high one, 2 behind its tenant's first.
  add column turn smallint,
  -- In an ordered queue, the one job of its tenant that may run.
  add column first boolean not null default false,
  add constraint only_pending_jobs_wait_for_a_turn
    check (turn is null or (state = 'pending' and (lane, rank, dispatch_at) is not null));
create index live_turn on waybill.live (queue, turn, lane, rank) where turn is not null;
-- Spelled so that live_out cannot stand in for it, nor live_tenant for live_first: on stale statistics
-- the planner may take any index that fits, and those also list a backlog.
create index live_window on waybill.live (queue) where (case when dispatch_at is null then lane end) is not null;
create index live_tenant on waybill.live (tenant, queue) where tenant is not null;
create unique index live_first on waybill.live (queue, lane) where first;

alter table waybill.finished add column tenant text collate "C";
alter table waybill.finished_count add column tenant text collate "C";

create or replace view waybill.progress as
select seq, queue, state, due_at, expires_at, first_leased_at, started_at,
       null::timestamptz as finished_at, null::timestamptz as pruned_at, worker, claim, channel, tag,
       dispatches, dispatch, attempts, failures, interruptions, null::text as result, error,
       state = 'pending' and lane is not null and dispatch_at is not null as awaits_turn
from waybill.live
union all
select seq, queue, state, due_at, expires_at, first_leased_at, started_at, finished_at, pruned_at,
       worker, claim, channel, tag, dispatches, null, attempts, failures, interruptions, result, error,
       false
from waybill.finished;

-- What the folded rows of finished_count add up to.
create table waybill.tenant_count (
  jobs   bigint not null,
  tenant text collate "C" not null,
  queue  text collate "C" not null,
  state  text collate "C" not null,
  primary key (tenant, queue, state)
) with (fillfactor = 60);

-- Where a queue's turns stand. Its lock lets one relay at a time give them.
create table waybill.queue_turn (
  queue       text collate "C" primary key,
  -- The lanes that had the last normal and the last high turn.
  normal_lane text collate "C" not null default '',
  high_lane   text collate "C" not null default '',
  -- High turns in a row while a normal job waited.
  streak      bigint not null default 0,
  -- The jobs that were out after the last turns, and a count of those that have since come back, which
  -- fades in a quarter of a second.
  were_out    bigint not null default 0,
  recent      float8 not null default 0,
  recent_at   timestamptz not null default now()
) with (fillfactor = 20);

-- Tenants of ordered queues that may have no first job. Like unsettled, it is read after the commit.
create table waybill.next_up (
  queue  text collate "C" not null,
  tenant text collate "C" not null
);
create index next_up_queue on waybill.next_up (queue);
alter table waybill.next_up replica identity full;

-- Attempts of jobs that were cancelled while they ran. Each keeps its place under its tenant's cap.
create table waybill.lingering (
  worker bigint not null,
  claim  bigint not null,
  since  timestamptz not null default now(),
  child  boolean not null,
  queue  text collate "C" not null,
  lane   text collate "C" not null,
  primary key (worker, claim)
);

-- For each of the worker's queues, how many deliveries it takes.
alter table waybill.worker add column prefetches bigint[] not null default '{}';

-- Null if its jobs have several tenants, or none.
alter table waybill.job_group add column tenant text collate "C";
create index job_group_tenant on waybill.job_group (tenant, queue, id) where tenant is not null;

call waybill.grant_as_on('waybill.job', 'tenant_count', 'queue_turn', 'next_up', 'lingering');
