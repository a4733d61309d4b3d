-- Jobs whose id starts with some text, from one stretch of the key. U+10FFFF sorts last.
select j.queue, j.seq, j.id, p.state, p.attempts, p.error, j.created_at,
       nullif(p.due_at, 'infinity') as due_at, p.finished_at, p.pruned_at
from waybill.job j
cross join lateral (select * from waybill.progress where seq = j.seq offset 0) p
where j.id >= :?prefix and j.id <= :?prefix || chr(1114111) and j.queue = any (:?queues::text[])
order by j.id, j.queue
limit :?limit
