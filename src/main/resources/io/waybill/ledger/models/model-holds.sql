-- The models that no worker is calling. A rate limit and a budget end without anyone's writing so.
select name, array_to_string(queues, ' ') as queues, hold, hold_reason as reason,
       held_since as since, held_until as until
from waybill.model
where hold is not null and (hold not in ('rate limit', 'budget') or held_until > now())
order by name
