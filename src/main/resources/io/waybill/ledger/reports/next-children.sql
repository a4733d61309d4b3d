-- The next children of some jobs, of every stage: the rest of one parent's, and then the later parents'.
select c.seq, c.parent, c.parent_stage, c.place, c.queue,
       (select state from waybill.progress where seq = c.seq) as state,
       (select sum(cost) from waybill.call where queue = c.queue and id = c.id) as cost,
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
order by c.parent, c.parent_stage, c.place
