-- The cascades that are under way in the families of some jobs, which are given by number or by id.
select distinct p.cascade
from (
  select unnest(:?seqs::bigint[])
  union all
  select j.seq from unnest(:?ids::text[]) as d (id),
  lateral (select seq, parent from waybill.job where id = d.id and queue = :?queue offset 0) j
  where j.parent is not null or not :?onlyChildren
) as named (seq),
lateral (select cascade from waybill.cascade_parent where family = (select waybill.family_of(named.seq)) offset 0) p
where exists (select from waybill.cascade)
order by p.cascade
