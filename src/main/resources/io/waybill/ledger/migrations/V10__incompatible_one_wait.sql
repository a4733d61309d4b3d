-- One record for every wait, and what the rule for refusals needs to know.

-- A job's wait. Its deadline is the job's due_at.
alter table waybill.live rename waits_for to wait_key;
drop index waybill.live_waiting;
alter table waybill.live
  -- Null unless the job waits now. What follows outlasts a wait for a target, until the attempt that it
  -- led to ends, so that the next refusal goes on counting.
  add column wait_kind text collate "C",
  add column wait_since timestamptz,
  -- The call that the job waits to make, and how often that has been refused.
  add column wait_call uuid,
  add column wait_refusals integer,
  -- During a job's first start, the expiry that it had. A run that only leads to a wait gives it back.
  add column first_expiry timestamptz;

update waybill.live l
set wait_kind = p.kind, wait_key = nullif(p.name, ''),
    wait_since = coalesce((select max(at) from waybill.event where job = l.seq and kind = 'parked'), now())
from waybill.parked p
where p.job = l.seq and l.state = 'parked';

update waybill.live set wait_key = null
where state <> 'parked' and wait_key is not null and (state <> 'pending' or dispatch_at is null or turn is not null);

update waybill.live l
set (wait_kind, wait_key, wait_since, wait_refusals, due_at, dispatch_at) = (
  select kind, regexp_replace(l.wait_key, '^\$price ', ''), now(), 0, deadline, least(deadline, l.expires_at)
  from (select case when l.wait_key like '$price %' then 'price'
                    when l.wait_key like '$%' then 'budget'
                    when (select pause from waybill.target where key = l.wait_key) = 'budget' then 'model_budget'
                    else 'pause' end as kind) k,
  lateral (select case kind when 'pause' then now() + interval '7 days' else 'infinity' end as deadline) d)
where state = 'pending' and wait_key is not null;

alter table waybill.live add constraint wait_fits_its_state check (
  case when wait_kind is null then state <> 'parked'
       else (wait_since, dispatch_at) is not null and turn is null and state = case
         when wait_kind in ('signal', 'time', 'children') then 'parked'
         when wait_kind in ('pause', 'rate_limit', 'refusal', 'model_budget', 'budget', 'price') then 'pending'
         else '' end
  end);
create index live_waiting on waybill.live (wait_key, wait_kind, seq) where wait_key is not null;
create index live_trial on waybill.live (wait_key, wait_kind, wait_refusals, (coalesce(lane, '')), seq)
  where wait_kind in ('pause', 'rate_limit', 'model_budget');

-- A note names a job or a group whose wait may be over, or a key that jobs may be waiting for.
alter table waybill.unsettled rename to wait_note;
alter table waybill.wait_note add column kind text, add column key text;

-- The keys that pending jobs wait for. Only waybill.end_waits writes here.
create table waybill.awaited (
  look_at  timestamptz not null default now(),
  -- When jobs were last woken, how many, and what the key's mark was then.
  woken_at timestamptz not null default now(),
  wakes    integer not null default 0,
  mark     text,
  -- How many single jobs have been woken to try, and the lane of the last.
  trials   bigint not null default 0,
  lane     text collate "C" not null default '',
  kind     text collate "C" not null,
  key      text collate "C" not null,
  primary key (key, kind)
) with (fillfactor = 30);
create index awaited_look on waybill.awaited ((kind in ('budget', 'price')), look_at);
insert into waybill.awaited (kind, key, mark)
select distinct wait_kind, wait_key, '' from waybill.live where state = 'pending' and wait_kind is not null;

-- A tenant, a group, or all jobs with neither, that a target has lately answered with a 429.
create table waybill.limited_lane (
  key        text collate "C" primary key,
  target     text collate "C" not null,
  -- None of its calls starts before this.
  until      timestamptz not null,
  -- Its latest 429, and the first since one of its calls last got through.
  limited_at timestamptz not null,
  since      timestamptz not null,
  through_at timestamptz not null default 'epoch'
);
create index limited_lane_target on waybill.limited_lane (target, until);

-- For a pause that refusals brought, `until` is now when it closes to jobs that it has not refused.
update waybill.target set until = now(), trial_at = now() where pause in ('quota', 'key', 'refused', 'down');
alter table waybill.target
  drop column path, drop column queue, drop column resumed_at,
  -- When the latest call that got through had ended, and the lanes of the last sixteen.
  add column answered_at timestamptz not null default 'epoch',
  add column answered_lanes text[] not null default '{}',
  add column failed_at timestamptz not null default 'epoch',
  -- The calls that have failed since one got through, and were not known to. A lane's 429s count once.
  add column failures integer not null default 0,
  add column limited_lanes text[] not null default '{}',
  -- For each status, when a call that had been refused with it last got through.
  add column recovered jsonb not null default '{}',
  -- When so many had failed in a row that it was no job's fault, or a probe had failed.
  add column all_failed_at timestamptz not null default 'epoch',
  -- When a trial last ended a pause that had followed that.
  add column outage_ended_at timestamptz not null default 'epoch',
  -- The calls that this pause has let out.
  add column trials bigint not null default 0,
  -- Whether counted_rate holds for every lane, and not only while the limited ones make most calls.
  add column counted_for_all boolean not null default true;

-- What the replies to one model step of one queue have lately cost, on the high side.
create table waybill.step_cost (
  -- A hash of the target, the queue and the step.
  key   bigint primary key,
  at    timestamptz not null,
  -- Null if they did not say.
  usual numeric,
  queue text collate "C" not null
) with (fillfactor = 30);

alter table waybill.call
  drop column probe,
  add column step_key bigint,
  -- It went out under a budget before any reply had shown what its step's calls cost.
  add column guess boolean not null default false;
create index call_failed on waybill.call (call_id, started_at) where outcome not in ('ok', 'unusable');

-- The set gaps are the NAME's, and the learned gaps the target's, in seconds. A limit of 0 is none.
create type waybill.call_limits as (
  request_gap float8, token_gap float8, learned_request_gap float8, learned_token_gap float8, ramp_gap float8,
  first_calls bigint, slack float8, most_in_flight bigint, budget numeric, probe_gap float8, priced boolean);

-- One with no id is a probe.
create type waybill.wanted_call as (
  number bigint, queue text, id text, seq bigint, claim bigint, attempt bigint, call_id uuid, tokens bigint,
  cost numeric, step text, waited boolean, refused boolean, overdue boolean);

-- -1 stands for unknown. A failure that is plainly the request's own does not count against the target.
create type waybill.ended_call as (
  number bigint, outcome text, through boolean, counts boolean, status bigint, latency bigint, request_id text,
  detail text, input bigint, output bigint, charged bigint, cost numeric);

drop function if exists waybill.begin_calls, waybill.end_calls, waybill.standing, waybill.settle,
  waybill.within_budget, waybill.budget_refusal, waybill.budget_holds, waybill.price_key;

call waybill.grant_as_on('waybill.job', 'awaited', 'limited_lane', 'step_cost');
