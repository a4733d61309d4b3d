-- Anything but done -> cancelled, and a cascade for its unfinished descendants.
with target as materialized (
  select j.* from unnest(:?ids::text[]) as d (id)
  cross join lateral (select seq, id from waybill.job where id = d.id and queue = :?queue offset 0) j
), given_up as (
  update waybill.finished f set state = 'cancelled', finished_at = now()
  from target t
  where f.seq = any (array[t.seq]) and f.state || '' = 'dead'
  returning f.seq
), recorded as (
  insert into waybill.event (job, at, kind, actor)
  select seq, clock_timestamp(), 'cancelled', :?actor from given_up
), cancelled as materialized (
  select seq from given_up
  union all
  select waybill.finish(array(select seq from target where not :?onlyDead), 'cancelled', '{}', null,
                        :?actor)
)
select id, seq from target
where seq in (select seq from cancelled)
  and (select waybill.begin_cascade(array(select seq from cancelled), 'cancel', :?actor)) = 0
