-- Jobs stored under a fresh id, which a letter can name only by its bytes.
select d.n, j.seq, j.erased
from unnest(:?digests::bytea[]) with ordinality as d (digest, n)
cross join lateral (
  select seq, erased from waybill.job
  where fresh_id and queue = :?queue and digest = d.digest
  order by queue, digest
  limit 1
) j
