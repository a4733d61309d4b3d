-- Whether claimed jobs have gone on from their waits, fenced by the claim.
update waybill.parked p
set passed = d.passed, timed_out = d.timed_out
from unnest(:?seqs::bigint[], :?claims::bigint[], :?passed::boolean[], :?timedOut::boolean[])
     as d (seq, claim, passed, timed_out)
where p.job = any (array[d.seq])
  and exists (select from waybill.live where seq = d.seq and worker = :?worker and claim = d.claim for key share)
returning p.job
