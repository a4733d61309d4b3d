select j.seq, j.id, p.state, p.attempts, p.error, j.created_at,
       nullif(p.due_at, 'infinity') as due_at, p.finished_at, p.pruned_at, p.expires_at, p.failures,
       p.interruptions, p.dispatches, j.headers, p.result, j.payload as body
from waybill.job j
cross join lateral (select * from waybill.progress where seq = j.seq offset 0) p
where j.queue = :?queue and j.id = :?id
