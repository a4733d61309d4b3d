-- Jobs whose id starts with some text, from one stretch of the key. U+10FFFF sorts last.
select queue, seq, id, state::text, attempts, error, created_at,
       nullif(due_at, 'infinity') as due_at, finished_at, pruned_at
from waybill.job
where id >= :?prefix and id <= :?prefix || chr(1114111) and queue = any (:?queues::text[])
order by id, queue
limit :?limit
