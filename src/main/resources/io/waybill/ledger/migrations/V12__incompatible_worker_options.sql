-- What each worker says of its queues. A queue follows the latest of these whose worker still runs it.
create table waybill.worker_options (
  worker  bigint not null,
  -- When the worker's route started.
  since   timestamptz not null default clock_timestamp(),
  queue   text collate "C" not null,
  -- Each as NAME=VALUE, to be compared.
  options text[] not null,
  primary key (queue, worker)
);

-- The worker whose options the queue has now.
alter table waybill.queue add column follows bigint;

-- The row stays, since an older worker may remove a schedule only for as long as it runs.
alter table waybill.schedule add column removed boolean not null default false;

call waybill.grant_as_on('waybill.job', 'worker_options');

drop function if exists waybill.share_queue;
