with target as materialized (
  select j.* from unnest(:?ids::text[]) as d (id)
  cross join lateral (select seq, id from waybill.job where id = d.id and queue = :?queue offset 0) j
)
select id, seq from target
where seq in (select waybill.replay(array(select seq from target), :?fresh, :?actor))
