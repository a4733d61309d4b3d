select seq, id, state::text, attempts, error, created_at, nullif(due_at, 'infinity') as due_at,
       finished_at, pruned_at, expires_at, failures, interruptions, dispatches, headers, result,
       (select p.body from waybill.payload p where p.job = j.seq) as body
from waybill.job j
where queue = :?queue and id = :?id
