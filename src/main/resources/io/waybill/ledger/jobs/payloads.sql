-- For deliveries whose bodies were dropped while they waited. A pruned job has none.
select d.n, p.body
from unnest(:?queues::text[], :?ids::text[]) with ordinality as d (queue, id, n)
join waybill.job j on j.queue = any (array[d.queue]) and j.id = any (array[d.id])
join waybill.payload p on p.job = any (array[j.seq])
