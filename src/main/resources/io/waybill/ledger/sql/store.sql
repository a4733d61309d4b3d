-- New jobs, as pending. Returns those that it stored; an id that is already there is left alone.
with submitted as materialized (
  select nextval('waybill.job_seq') as seq, s.*,
         greatest(now(), timestamptz 'epoch' + at * interval '1 millisecond') as due_at
  from unnest(:?ids::text[], :?bodies::bytea[], :?digests::bytea[], :?headers::text[],
              :?ats::bigint[], :?ttls::bigint[])
       with ordinality as s (id, body, digest, headers, at, ttl, n)
), stored as (
  insert into waybill.job
    (seq, queue, id, state, digest, size, headers, due_at, dispatch_at, expires_at, submitted_by)
  select seq, :?queue, id, 'pending', digest, length(body), headers, due_at, due_at,
         case when ttl >= 0 then greatest(due_at, clock_timestamp()) + ttl * interval '1 millisecond' end,
         :?actor
  from submitted
  on conflict (queue, id) do nothing
  returning seq
), kept as (
  insert into waybill.payload (job, body) select seq, body from submitted join stored using (seq)
)
select n, seq from submitted join stored using (seq)
