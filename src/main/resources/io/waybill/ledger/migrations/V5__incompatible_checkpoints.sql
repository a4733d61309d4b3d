-- Checkpoints, and a pause and a pace for each model that requests name.

alter table waybill.live
  -- Counts the times that the job has left its checkpoints behind. It is part of every call's id.
  add column stage integer not null default 0,
  -- Whether the job was claimed before its latest claim, and so may have checkpoints.
  add column rerun boolean not null default false,
  -- The key of the paused target whose resumption makes this pending job due.
  add column waits_for text collate "C";
create index live_waiting on waybill.live (waits_for, seq) where waits_for is not null;

alter table waybill.finished add column stage integer not null default 0;

create table waybill.checkpoint (
  job       bigint not null,
  -- The call that bought it, if one did.
  worker    bigint,
  number    bigint,
  -- The claim that last reused it, so that a repeated statement counts once.
  reused_by bigint,
  call_id   uuid not null,
  attempt   integer not null,
  reuses    integer not null default 0,
  -- False for bytes that are no text.
  is_json   boolean not null,
  step      text not null,
  value     bytea not null,
  primary key (job, call_id)
);

do $$
begin
  alter table waybill.checkpoint alter value set compression lz4;
exception when feature_not_supported then null;
end $$;

-- One model under a NAME, or one service. It changes under the lock of its row in waybill.model.
create table waybill.target (
  -- The name, a space and the model.
  key             text collate "C" primary key,
  name            text collate "C" not null,
  model           text not null,
  -- When the latest call that got through had started.
  through_at      timestamptz not null default 'epoch',
  -- The slowest of the latest replies.
  slow_millis     bigint not null default 0,
  slow_at         timestamptz not null default 'epoch',

  -- A rate limit ends by itself. Budget and unset only say what a worker last found, since each goes
  -- by its own settings. The others end when a call gets through.
  pause           text check (pause in ('rate limit', 'quota', 'key', 'refused', 'down', 'budget', 'unset')),
  reason          text,
  paused_since    timestamptz,
  -- When the call that began the pause had started, and where it went. Probes go there too.
  refused_at      timestamptz,
  path            text not null default '',
  queue           text collate "C" not null default '',
  -- The end of a rate limit or of a budget's day; else when the next probe may start.
  until           timestamptz not null default 'epoch',
  -- When a waiting job may next try, in place of a probe.
  trial_at        timestamptz,
  resumed_at      timestamptz not null default 'epoch',

  -- What has been learned of the server's limits, per second; 0 where nothing has.
  next_request_at timestamptz not null default now(),
  next_token_at   timestamptz not null default now(),
  stated_requests float8 not null default 0,
  stated_tokens   float8 not null default 0,
  stated_at       timestamptz not null default 'epoch',
  counted_rate    float8 not null default 0,
  restart_rate    float8 not null default 0,
  -- The latest short 429, or else the first stated limit, and the calls that have started since.
  learned_at      timestamptz not null default now(),
  since_learned   bigint not null default 0,
  -- The first of the latest 429s with no good call between them.
  limited_since   timestamptz,
  -- A count of calls that fades with time.
  recent          float8 not null default 0,
  recent_at       timestamptz not null default now(),
  constraint pause_has_its_reason check (pause is null or (reason, paused_since) is not null)
);
create index target_paused on waybill.target (name) where pause is not null;

-- A pause is not carried over: it was for a whole NAME, and one call finds it again.
alter table waybill.model
  drop column hold, drop column hold_reason, drop column held_since, drop column held_until,
  drop column resumed_at, drop column since_resumed;

alter table waybill.call
  -- Null for a probe of Waybill's own.
  alter column id drop not null,
  add column call_id uuid,
  -- The refusal was found to be its job's own.
  add column blamed boolean not null default false,
  -- How often its reply was read from a checkpoint, and by which attempt last.
  add column reuses integer not null default 0,
  add column reused_worker bigint,
  add column reused_claim bigint;

drop function waybill.begin_calls, waybill.end_calls;

call waybill.grant_as_on('waybill.job', 'checkpoint', 'target');
