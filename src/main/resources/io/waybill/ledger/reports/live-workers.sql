select q.queue, w.name, w.started_at, nullif(q.trouble, '') as trouble
from waybill.worker w
cross join unnest(w.queues, w.troubles) as q (queue, trouble)
where w.alive_until > now()
order by w.started_at
