-- What is recorded of one job, oldest first: how it came, and the latest 1,000 facts after that. A
-- fact of the kind 'omitted' stands for any between. One statement, so that its parts agree.
with j as materialized (
  select p.*, j.created_at, j.submitted_by, j.erased
  from waybill.job j
  cross join lateral (
    select seq, state, first_leased_at, started_at, finished_at, pruned_at, attempts, channel, tag
    from waybill.progress where seq = j.seq offset 0
  ) p
  where j.queue = :?queue and j.id = :?id
), e as materialized (
  select * from waybill.event where job = (select seq from j) order by at desc limit 1001
), r as (
  (select at, direction, dispatch, channel, tag, redelivered, required, observed, detail
   from waybill.receipt where job = (select seq from j) order by at desc limit 1001)
  union all
  select b.at, b.direction, 1, b.channel, b.tags[array_position(b.jobs, j.seq)],
         kind.redelivered, kind.required, kind.observed, null
  from j
  join waybill.receipt_batch b on b.key = any (array[j.first_leased_at, j.finished_at])
  join (values ('publish', null, 'confirm', 'confirmed'), ('delivery', false, 'ack', 'ack sent'))
       as kind (direction, redelivered, required, observed) using (direction)
  where j.seq = any (b.jobs) and j.pruned_at is null
), latest as materialized (
  select *, row_number() over (order by at desc, rank desc) as age
  from (
    select started_at as at, 2 as rank, 'started' as kind, attempt, null::integer as dispatch,
           channel, tag, null::boolean as redelivered, null as required, null as observed,
           null as actor, null as detail, null as value
    from e where started_at is not null
    union all
    select started_at, 2, 'started', attempts, null, channel, tag, null, null, null, null, null, null
    from j where state in ('running', 'done') and pruned_at is null
    union all
    select at, 3, kind, attempt, null, null, null, null, null, null, actor, detail, value from e
    union all
    select finished_at, 3, 'done', attempts, null, null, null, null, null, null, null, null, null
    from j where state = 'done'
    union all
    select at, case direction when 'publish' then 1 when 'delivery' then 4 else 5 end, direction,
           null, dispatch, channel, tag, redelivered, required, observed, null, detail, null
    from r
    union all
    select pruned_at, 6, 'pruned', null, null, null, null, null, null, null, null, null, null
    from j where pruned_at is not null and not erased
  ) facts
)
select * from latest where age <= 1000
union all
select null, 0, 'omitted', null, null, null, null, null, null, null, null,
       'only the latest 1,000 entries are shown', null, age
from latest where age = 1001
union all
select created_at, 0, case when submitted_by is null then 'adopted' else 'stored' end, null, null,
       null, null, null, null, null, submitted_by, null, null, 1002
from j
order by age desc
