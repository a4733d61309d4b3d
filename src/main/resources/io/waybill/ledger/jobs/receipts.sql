-- Nothing waits on these rows, so they need not wait for the disk.
insert into waybill.receipt
  (job, direction, dispatch, channel, tag, redelivered, required, observed, detail)
select job, direction, nullif(dispatch, 0), channel, tag, redelivered, required,
       case when sent then required || ' sent' else 'not sent' end, nullif(reason, '')
from unnest(:?jobs::bigint[], :?directions::text[], :?dispatches::bigint[], :?channels::text[],
            :?tags::bigint[], :?redelivered::boolean[], :?required::text[], :?sent::boolean[],
            :?reasons::text[])
     as r (job, direction, dispatch, channel, tag, redelivered, required, sent, reason)
where (select set_config('synchronous_commit', 'off', true)) is not null
