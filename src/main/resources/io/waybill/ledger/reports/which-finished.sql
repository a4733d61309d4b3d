-- Which of the jobs have finished.
select d.n
from unnest(:?queues::text[], :?ids::text[]) with ordinality as d (queue, id, n)
join waybill.job j on j.queue = any (array[d.queue]) and j.id = any (array[d.id])
join waybill.finished f on f.seq = any (array[j.seq])
