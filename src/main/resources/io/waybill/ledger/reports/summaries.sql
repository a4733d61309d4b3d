select s.*
from unnest(:?queues::text[], :?ids::text[]) as d (queue, id)
join waybill.job j on j.queue = any (array[d.queue]) and j.id = any (array[d.id])
cross join waybill.summary(j.seq) s
