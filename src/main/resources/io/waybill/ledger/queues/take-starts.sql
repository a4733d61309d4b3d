-- Takes up to `wanted` of a queue's evenly spaced starts, and says how long until the next.
-- A start that is further off than one gap was set under a slower rate, and is not waited for.
with turn as (
  select least(greatest(next_at, now() - :?slack * interval '1 second'),
               now() + (:?gap + 1) * interval '1 second') as first_at
  from waybill.queue_rate where queue = :?queue
  for update
), share as (
  select first_at, greatest(0, least(:?wanted,
           floor(extract(epoch from now() - first_at) / :?gap) + 1))::int as starts
  from turn
)
update waybill.queue_rate
set next_at = first_at + starts * :?gap * interval '1 second'
from share
where queue = :?queue
returning starts, next_at::text,
          greatest(0, ceil(1000 * extract(epoch from next_at - now())))::bigint as wait_millis
