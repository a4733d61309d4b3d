select name, array_to_string(queues, ' ') as queues, daily_budget, input_tokens, output_tokens,
       trim_scale(cost) as cost,
       case when day = (now() at time zone 'UTC')::date then trim_scale(spent) else 0 end as spent_today,
       case when day = (now() at time zone 'UTC')::date
            then trim_scale(greatest(spent - (select coalesce(sum(spent), 0) from waybill.queue_spend
                                              where name = m.name and day = m.day), 0)) else 0 end as estimated_today
from waybill.model m
-- A service has no tokens or cost, and is listed only while it is paused.
where not waybill.is_service(name) or name = any (:?paused::text[])
order by name
