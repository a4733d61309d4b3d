-- Jobs whose id starts with some text, from one stretch of the key. U+10FFFF sorts last.
select s.*
from waybill.job j
cross join waybill.summary(j.seq) s
where j.id >= :?prefix and j.id <= :?prefix || chr(1114111) and j.queue = any (:?queues::text[])
  and :?tenant in ('', j.tenant)
order by j.id, j.queue
limit :?limit
