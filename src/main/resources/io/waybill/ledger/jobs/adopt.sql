-- Stores messages that were not submitted through Waybill: with an error as dead; else as queued,
-- or as pending if the message has left its queue.
-- An id that is already there is left alone, so a lost reply is safe to repeat.
with message as materialized (
  select nextval('waybill.job_seq') as seq, m.*
  from unnest(:?ids::text[], :?fresh::boolean[], :?bodies::bytea[], :?digests::bytea[],
              :?headers::text[], :?errors::text[])
       with ordinality as m (id, fresh_id, body, digest, headers, error, n)
), stored as (
  insert into waybill.job
    (seq, queue, id, fresh_id, digest, size, headers, error, state, queued_at, dispatch_at,
     finished_at)
  select seq, :?queue, id, fresh_id, digest, length(body), headers, error,
         case when error is not null then 'dead' when :?letters then 'pending' else 'queued' end,
         now(), case when error is null and :?letters then now() end,
         case when error is not null then now() end
  from message
  order by id collate "C", n
  on conflict (queue, id) do nothing
  returning seq, error
), kept as (
  insert into waybill.payload (job, body) select seq, body from message join stored using (seq)
), recorded as (
  insert into waybill.event (job, kind, detail)
  select seq, 'refused', error from stored where error is not null
)
select n, seq from message join stored using (seq)
