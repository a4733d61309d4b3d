-- Empties finished jobs, keeping what tells a late duplicate from a new job. It waits for no lock:
-- whoever holds the row is replaying or pruning the job.
with target as materialized (
  select j.*, d.value_digest
  from unnest(:?ids::text[], :?digests::bytea[]) as d (id, value_digest)
  cross join lateral (
    select queue, id from waybill.job j
    where j.queue = :?queue and j.id = d.id
      -- As text, so that the planner cannot prefer the index on states to the key.
      and j.state || '' = :?state
      and j.pruned_at is null and j.finished_at < now() - :?age * interval '1 millisecond'
    for update skip locked
  ) j
), pruned as (
  update waybill.job j
  set pruned_at = now(), value_digest = t.value_digest,
      result = null, error = null, headers = null, channel = null
  from target t
  where j.queue = any (array[t.queue]) and j.id = any (array[t.id])
  returning j.seq, j.queue, j.id
), payloads as (
  delete from waybill.payload where job = any (array(select seq from pruned))
), receipts as (
  delete from waybill.receipt where job = any (array(select seq from pruned))
), events as (
  delete from waybill.event where job = any (array(select seq from pruned))
), calls as (
  -- The counts stay, so that `usage` is still right. A provider's message may quote the job.
  update waybill.call c set detail = null
  from pruned p
  where c.queue = any (array[p.queue]) and c.id = any (array[p.id]) and c.detail is not null
)
select count(*) as jobs from pruned
