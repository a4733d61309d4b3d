select j.seq, j.id, j.state::text, j.attempts, j.error, j.created_at,
       nullif(j.due_at, 'infinity') as due_at, j.finished_at, j.pruned_at
from unnest(:?queues::text[], :?ids::text[]) as d (queue, id)
join waybill.job j on j.queue = any (array[d.queue]) and j.id = any (array[d.id])
