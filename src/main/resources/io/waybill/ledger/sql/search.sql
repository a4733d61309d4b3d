-- Jobs whose id starts with some text, from a bounded stretch of the key. U+10FFFF sorts last.
select * from (
  select queue, seq, id, state::text, attempts, error, created_at,
         nullif(due_at, 'infinity') as due_at, finished_at, pruned_at
  from waybill.job
  where id >= :?prefix and id <= :?prefix || chr(1114111)
  order by id, queue
  limit 10000
) near
where queue = any (:?queues::text[])
order by id, queue
limit :?limit
