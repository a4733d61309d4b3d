-- Dispatch, queue by queue.

alter table waybill.queue
  -- The most jobs that a relay may lease at once: one after a failed publish, then doubling.
  add column batch integer not null default 1000,
  -- Passes in a row with a failed publish; sets the queue's back-off.
  add column misses integer not null default 0,
  -- The end of that back-off, or of the lease of the one relay that is trying the queue again.
  add column dispatch_at timestamptz not null default '-infinity';

drop index waybill.job_due;
create index job_due on waybill.job (queue, dispatch_at, seq) where dispatch_at is not null;

-- The interruptions that came before the job's latest outcome, and so cast no suspicion on it.
alter table waybill.job add column excused integer not null default 0;

-- A start ends the expiry.
update waybill.job set expires_at = null
where state in ('pending', 'queued', 'running') and started_at is not null and expires_at is not null;
