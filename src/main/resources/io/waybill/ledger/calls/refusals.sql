-- What came of the same call earlier: whether others have got through since its last refusal, and
-- for how long this attempt's refusals have been found to be its own.
-- A probe is no witness if a job's trial got through while the probes were still being rejected.
with earlier as (
  select min(c.started_at) filter (where c.number <> :?number) as first_at,
         max(c.started_at) filter (where c.number <> :?number) as last_at,
         min(c.started_at) filter (where c.blamed and c.attempt = :?attempt) as blamed_at,
         count(distinct c.status) = 1 as alike
  from waybill.call c
  where c.queue = :?queue and c.id = :?id and c.call_id = :?callId::uuid
    and c.outcome not in ('ok', 'unusable', 'unreachable')
)
select coalesce(e.last_at < g.through_at, false) as singled_out,
       case when e.last_at < g.through_at and e.first_at < g.resumed_at and e.alike then coalesce((
         select (array_agg(p.outcome order by p.started_at desc) filter (where p.id is null))[1] = 'rejected'
                and bool_or(p.id is not null and p.outcome in ('ok', 'unusable'))
         from waybill.call p
         where p.started_at between e.first_at and g.resumed_at
           and p.probe and p.name = :?name and p.model = :?model and p.outcome is not null
       ), false) else false end as despite_probes,
       (1000 * extract(epoch from now() - e.blamed_at))::bigint as blamed_millis
from earlier e
left join waybill.target g on g.key = :?key
