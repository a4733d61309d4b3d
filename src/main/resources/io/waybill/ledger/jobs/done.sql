-- running -> done, fenced by the claim. If repeatable, it matches again after a lost reply.
update waybill.job j
set state = 'done', result = convert_from(d.result, 'UTF8'), error = null,
    finished_at = coalesce(j.finished_at, clock_timestamp())
from unnest(:?queues::text[], :?ids::text[], :?claims::bigint[], :?results::bytea[])
     with ordinality as d (queue, id, claim, result, n)
where j.queue = any (array[d.queue]) and j.id = any (array[d.id])
  and j.worker = :?worker and j.claim = d.claim and (j.finished_at is null or :?repeatable)
returning d.n
