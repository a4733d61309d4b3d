-- Half a lapse after its last heartbeat, a worker that still runs starts no more jobs.
select q.queue, w.name, w.started_at, w.blocked,
       case when now() - w.seen_at > w.alive_until - now() then 'it has stopped sending heartbeats'
            else nullif(q.trouble, '') end as trouble
from waybill.worker w
cross join unnest(w.queues, w.troubles) as q (queue, trouble)
where w.alive_until > now()
order by w.started_at
