-- The first 1,000 of a job's checkpoints, but for a function's.
with j as (select seq from waybill.job where queue = :?queue and id = :?id)
select step, call_id::text, attempt, length(value)::bigint as bytes, greatest(reuses, 0) as reuses
from waybill.checkpoint
where job = (select seq from j) and kind is null
  and call_id::text not in (select jsonb_array_elements_text(open -> 'calls') from waybill.parked
                            where job = (select seq from j) and starts_with(address, 'waybill-function:'))
order by attempt, step, call_id
limit 1000
