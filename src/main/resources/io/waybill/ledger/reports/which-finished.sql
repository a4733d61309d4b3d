-- Which of the jobs have finished. As text, so that the planner cannot prefer the index on states.
select d.n
from unnest(:?queues::text[], :?ids::text[]) with ordinality as d (queue, id, n)
join waybill.job j on j.queue = any (array[d.queue]) and j.id = any (array[d.id])
where j.state || '' in ('done', 'dead', 'cancelled')
