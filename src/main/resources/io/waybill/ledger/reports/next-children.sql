-- The next children of some jobs, of every stage: the rest of one parent's, and then the later parents'.
select c.seq, c.parent, c.parent_stage, c.place, c.queue,
       (select state from waybill.progress where seq = c.seq) as state,
       calls.cost, calls.lacks_cost,
       (select seq from waybill.job where parent = c.seq limit 1) is not null as is_parent
from (
  (select seq, parent, parent_stage, place, queue, id from waybill.job
   where parent = :?parent and (parent_stage, place) > (:?stage, :?place)
   order by parent_stage, place limit :?most)
  union all
  (select seq, parent, parent_stage, place, queue, id from waybill.job
   where parent = any (array(select p from unnest(:?parents::bigint[]) as p where p > :?parent))
   order by parent, parent_stage, place limit :?most)
  order by parent, parent_stage, place
  limit :?most
) c
cross join lateral (
  select sum(cost) as cost, count(*) filter (where waybill.lacks_cost(k)) as lacks_cost from waybill.call k
  where queue = c.queue and id = c.id) calls
order by c.parent, c.parent_stage, c.place
