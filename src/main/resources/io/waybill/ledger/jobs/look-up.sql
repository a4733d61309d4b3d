select d.n, j.seq, j.state::text as state, j.digest, j.dispatch
from unnest(:?queues::text[], :?ids::text[]) with ordinality as d (queue, id, n)
join waybill.job j on j.queue = any (array[d.queue]) and j.id = any (array[d.id])
