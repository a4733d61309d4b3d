-- The last 60 minutes of every queue, with the current one last.
select q.name as queue, m.minute as at, coalesce(t.done, 0) as done, coalesce(t.failed, 0) as failed
from waybill.queue q
cross join generate_series(date_trunc('minute', now()) - interval '59 minutes', now(),
                           interval '1 minute') as m (minute)
left join waybill.throughput t on t.queue = q.name and t.minute = m.minute
order by m.minute
