-- Jobs whose id starts with some text, from one stretch of an index. U+10FFFF sorts last.
select s.*
from (
  (select seq from waybill.job
   where :?tenant = '' and id >= :?prefix and id <= :?prefix || chr(1114111) and queue = any (:?queues::text[])
   order by id, queue limit :?limit)
  union all
  (select seq from waybill.job
   where tenant = :?tenant and id >= :?prefix and id <= :?prefix || chr(1114111) and queue = any (:?queues::text[])
   order by id, queue limit :?limit)
) j
cross join waybill.summary(j.seq) s
order by s.id collate "C", s.queue collate "C"
