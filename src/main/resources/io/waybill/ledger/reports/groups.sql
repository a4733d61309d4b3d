-- The latest groups of some queues before a cursor, or the one with a name. A row for each state.
select g.*, now() as now, trim_scale(p.cost) as cost, s.state, s.jobs
from (
  select latest.* from unnest(:?queues::text[]) as q (name),
  lateral (
    (select * from waybill.job_group where queue = q.name and id < :?before and :?name = ''
     order by id desc limit :?limit)
    union all
    select * from waybill.job_group where queue = q.name and name = :?name
  ) latest
  order by id desc
  limit :?limit
) g
left join waybill.group_spend p on p.grp = any (array[g.id])
left join lateral waybill.group_states(g.id) s on true
order by g.id desc
