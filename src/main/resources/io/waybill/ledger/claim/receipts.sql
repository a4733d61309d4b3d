-- A receipt with a key is the plain ack of a result. Nothing waits on these rows, so they need not
-- wait for the disk.
with receipt as materialized (
  select *, key <> 0 and sent and dispatch = 1 and not redelivered as plain
  from unnest(:?jobs::bigint[], :?keys::bigint[], :?directions::text[], :?dispatches::bigint[],
              :?channels::text[], :?tags::bigint[], :?redelivered::boolean[], :?required::text[],
              :?sent::boolean[], :?reasons::text[])
       as r (job, key, direction, dispatch, channel, tag, redelivered, required, sent, reason)
  where (select set_config('synchronous_commit', 'off', true)) is not null
), batched as (
  insert into waybill.receipt_batch (key, at, direction, channel, jobs, tags)
  select timestamptz 'epoch' + key * interval '1 microsecond', now(), 'delivery', channel,
         array_agg(job), array_agg(tag)
  from receipt where plain group by key, channel
)
insert into waybill.receipt
  (job, direction, dispatch, channel, tag, redelivered, required, observed, detail)
select job, direction, nullif(dispatch, 0), channel, tag, redelivered, required,
       case when sent then required || ' sent' else 'not sent' end, nullif(reason, '')
from receipt where not plain
