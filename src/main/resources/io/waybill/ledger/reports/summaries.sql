select j.seq, j.id, p.state, p.attempts, p.error, j.created_at,
       nullif(p.due_at, 'infinity') as due_at, p.finished_at, p.pruned_at
from unnest(:?queues::text[], :?ids::text[]) as d (queue, id)
join waybill.job j on j.queue = any (array[d.queue]) and j.id = any (array[d.id])
cross join lateral (select * from waybill.progress where seq = j.seq offset 0) p
