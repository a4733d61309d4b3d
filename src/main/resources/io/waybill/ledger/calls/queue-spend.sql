select name, queue as queues, null::numeric as daily_budget, input_tokens, output_tokens, trim_scale(cost) as cost,
       case when day = (now() at time zone 'UTC')::date then trim_scale(spent) else 0 end as spent_today,
       0::numeric as estimated_today
from waybill.queue_spend
