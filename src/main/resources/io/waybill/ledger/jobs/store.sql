-- New jobs, as pending. Returns those that it stored; an id that is already there is left alone.
-- A transaction that waits for one id while it holds another can deadlock. So only one in a queue
-- may, under this lock; any other gives up long before PostgreSQL would look for a victim.
with allowed as materialized (
  select case when :?may_wait
                then pg_advisory_xact_lock(hashtext('waybill.submit'), hashtext(:?queue))::text
              when cardinality(:?ats::bigint[]) > 1
                then set_config('lock_timeout', '100ms', true) end
), submitted as materialized (
  select nextval('waybill.job_seq') as seq, s.*,
         greatest(now() + delay * interval '1 millisecond',
                  timestamptz 'epoch' + at * interval '1 millisecond') as due_at
  from allowed,
       unnest(:?ids::text[], :?bodies::bytea[], :?digests::bytea[], :?headers::text[],
              :?ats::bigint[], :?delays::bigint[], :?ttls::bigint[])
       with ordinality as s (id, body, digest, headers, at, delay, ttl, n)
), stored as (
  insert into waybill.job
    (seq, queue, id, state, digest, size, headers, due_at, dispatch_at, expires_at, submitted_by)
  select seq, :?queue, id, 'pending', digest, length(body), headers, due_at, due_at,
         case when ttl >= 0 then greatest(due_at, clock_timestamp()) + ttl * interval '1 millisecond' end,
         :?actor
  from submitted
  -- In one order, so that two of these statements do not have to give up on each other.
  order by id collate "C", n
  on conflict (queue, id) do nothing
  returning seq
), kept as (
  insert into waybill.payload (job, body) select seq, body from submitted join stored using (seq)
)
select n, seq, due_at > clock_timestamp() as scheduled from submitted join stored using (seq)
