-- One page of a job's latest children that are in one queue and in some states, by their places.
with parent as materialized (
  select seq, (select max(parent_stage) from waybill.job where parent = p.seq) as stage,
         (select place from waybill.job where seq = :?after) as after
  from waybill.job p where queue = :?parentQueue and id = :?parentId and (:?tenant = '' or tenant || '' = :?tenant)
), range as materialized (
  select seq as parent, stage, after,
         (select seq from waybill.job where parent = p.seq and parent_stage = p.stage order by place limit 1) as first
  from parent p
)
select s.*
from range r, lateral (
  (select seq from waybill.job c
   where 'done' = any (:?states::text[]) and parent = r.parent and parent_stage = r.stage and place > coalesce(r.after, -1)
     and queue || '' = :?queue and (select state from waybill.progress where seq = c.seq) = any (:?states::text[])
   order by place limit :?limit)
  union all
  (select seq from waybill.live
   where 'done' <> all (:?states::text[]) and parent = r.parent and seq > greatest(:?after, r.first - 1)
     and queue || '' = :?queue and state = any (:?states::text[])
   order by seq limit :?limit)
  union all
  (select seq from waybill.finished
   where 'done' <> all (:?states::text[]) and parent = r.parent and state <> 'done' and seq + 0 > greatest(:?after, r.first - 1)
     and queue || '' = :?queue and state || '' = any (:?states::text[])
   order by seq + 0 limit :?limit)
  order by seq limit :?limit
) c
cross join waybill.summary(c.seq) s
order by c.seq
