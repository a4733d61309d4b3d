-- Empties finished jobs, keeping what tells a late duplicate from a new job. It waits for no lock:
-- whoever holds the row is replaying or pruning the job. A child stays while its parent may need it.
select waybill.empty_jobs(array_agg(f.seq), array_agg(d.value_digest), false) as jobs
from unnest(:?seqs::bigint[], :?digests::bytea[]) as d (seq, value_digest)
cross join lateral (
  select seq from waybill.finished
  where seq = d.seq and state || '' = :?state
    and not exists (select from waybill.progress p
                    where p.seq = finished.parent and p.state <> 'done' and p.pruned_at is null)
    and pruned_at is null and finished_at < now() - :?age * interval '1 millisecond'
  for update skip locked
) f
