-- What is on record of the step with that call id, or of the latest with that name. It may be only measured.
with j as materialized (
  select seq from waybill.job where queue = :?queue and id = :?id
), chosen as materialized (
  select call_id, step, step_id from j, waybill.recorded_steps(j.seq)
  where :?step in (call_id::text, coalesce(step_id, step)) and kind is distinct from 'input'
    and coalesce(part, 'output') in ('output', 'request')
  order by at desc limit 1
)
select coalesce(c.step_id, c.step) as name, c.call_id::text, r.part is not distinct from 'request' as is_request, r.is_json,
       length(r.value) as bytes, case when :?content then r.value end as value,
       (select waybill.as_jsonb(value) ->> 'queue' from j, waybill.recorded_steps(j.seq)
        where r.kind = 'map' and step = r.step and kind = 'map' and part = 'begun' limit 1) as children_queue
from chosen c, lateral (
  select * from j, waybill.recorded_steps(j.seq)
  where call_id = c.call_id and coalesce(part, 'output') in ('output', 'request') offset 0) r
