-- The trace of a job that was submitted with none, or a malformed one. It waits for no lock: whoever
-- holds the row is erasing the job.
update waybill.job j set trace = d.trace
from unnest(:?seqs::bigint[], :?claims::bigint[], :?traces::text[]) with ordinality as d (seq, claim, trace, n)
cross join lateral (
  select from waybill.live
  where seq = d.seq and state = 'running' and worker = :?worker and claim = d.claim offset 0
) fence
cross join lateral (
  select seq from waybill.job where seq = d.seq and not erased for no key update skip locked
) free
where j.seq = any (array[free.seq])
returning d.n
