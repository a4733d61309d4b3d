-- Empties finished jobs, keeping what tells a late duplicate from a new job. It waits for no lock:
-- whoever holds the row is replaying or pruning the job. A child stays while its parent may need it.
with target as materialized (
  select f.*, d.value_digest
  from unnest(:?seqs::bigint[], :?digests::bytea[]) as d (seq, value_digest)
  cross join lateral (
    select seq, first_leased_at, finished_at from waybill.finished
    where seq = d.seq and state || '' = :?state
      and not exists (select from waybill.progress p
                      where p.seq = finished.parent and p.state <> 'done' and p.pruned_at is null)
      and pruned_at is null and finished_at < now() - :?age * interval '1 millisecond'
    for update skip locked
  ) f
), pruned as (
  update waybill.finished f set pruned_at = now(), result = null, error = null, channel = null
  from target t
  where f.seq = any (array[t.seq])
), emptied as (
  update waybill.job j set payload = null, headers = null, value_digest = t.value_digest
  from target t
  where j.seq = any (array[t.seq])
  returning j.queue, j.id
), receipts as (
  delete from waybill.receipt where job = any (array(select seq from target))
), batches as (
  -- A batch goes with the last of its jobs.
  delete from waybill.receipt_batch b
  where key = any (array(select first_leased_at from target union select finished_at from target))
    and not exists (
      select from unnest(b.jobs) as member (seq)
      where member.seq not in (select seq from target)
        and (select pruned_at from waybill.finished f where f.seq = member.seq) is null)
), events as (
  delete from waybill.event where job = any (array(select seq from target))
), signals as (
  delete from waybill.signal where job = any (array(select seq from target))
), calls as (
  -- The counts stay, so that `usage` is still right. A provider's message may quote the job.
  update waybill.call c set detail = null
  from emptied e
  where c.queue = any (array[e.queue]) and c.id = any (array[e.id]) and c.detail is not null
)
select count(*) + waybill.drop_progress(array_agg(seq) filter (where :?state <> 'done')) as jobs
from target
