-- The waiting steps of each live worker's route for each of its queues, as a JSON array.
select q.queue, '[' || array_to_string(array(
         select substr(step, length(q.queue) + 2) from unnest(w.steps) as step
         where starts_with(step, q.queue || ' ')), ',') || ']' as steps
from waybill.worker w
cross join unnest(w.queues) as q (queue)
where w.alive_until > now()
order by w.started_at desc
