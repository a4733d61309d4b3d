-- The latest groups of some queues before a cursor, or the one with a name. A row for each state.
select g.*, now() as now, trim_scale(p.cost) as cost,
       p.cost is not null and (p.estimated > 0 or exists (
         select from waybill.call c where grp = g.id and reserved_cost is null and name not like '%://%' and waybill.lacks_cost(c)))
         as cost_is_partial,
       greatest((select max(last_at) from waybill.group_count where grp = g.id),
                (select max(last_at) from waybill.finished_count where grp = g.id)) as last_at,
       trim_scale(waybill.budget_of(waybill.group_key(g.queue, g.name))) as budget, s.state, s.jobs
from (
  select latest.* from unnest(:?queues::text[]) as q (name),
  lateral (
    (select * from waybill.job_group where queue = q.name and id < :?before and :?name = '' and :?tenant = ''
     order by id desc limit :?limit)
    union all
    (select * from waybill.job_group where queue = q.name and id < :?before and :?name = '' and tenant = :?tenant
     order by id desc limit :?limit)
    union all
    select * from waybill.job_group where queue = q.name and name = :?name and :?tenant in ('', tenant)
  ) latest
  order by id desc
  limit :?limit
) g
left join waybill.spend p on p.key = any (array[waybill.group_key(g.queue, g.name)])
left join lateral waybill.group_states(g.id) s on true
order by g.id desc
