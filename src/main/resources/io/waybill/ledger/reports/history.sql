-- All that is recorded of one job, oldest first. One statement, so that its parts agree.
with j as materialized (
  select seq, state, created_at, started_at, finished_at, pruned_at, attempts, channel, tag,
         submitted_by
  from waybill.job where queue = :?queue and id = :?id
), e as materialized (
  select e.* from j join waybill.event e on e.job = any (array[j.seq])
)
select * from (
  select created_at as at, 0 as rank,
         case when submitted_by is null then 'adopted' else 'stored' end as kind,
         null::integer as attempt, null::integer as dispatch, null as channel, null::bigint as tag,
         null::boolean as redelivered, null as required, null as observed, submitted_by as actor,
         null as detail
  from j
  union all
  select started_at, 2, 'started', attempt, null, channel, tag, null, null, null, null, null
  from e where started_at is not null
  union all
  select started_at, 2, 'started', attempts, null, channel, tag, null, null, null, null, null
  from j where state in ('running', 'done') and pruned_at is null
  union all
  select at, 3, kind, attempt, null, null, null, null, null, null, actor, detail from e
  union all
  select finished_at, 3, 'done', attempts, null, null, null, null, null, null, null, null
  from j where state = 'done'
  union all
  select r.at, case r.direction when 'publish' then 1 when 'delivery' then 4 else 5 end,
         r.direction, null, r.dispatch, r.channel, r.tag, r.redelivered, r.required, r.observed,
         null, r.detail
  from j join waybill.receipt r on r.job = any (array[j.seq])
  union all
  select pruned_at, 6, 'pruned', null, null, null, null, null, null, null, null, null
  from j where pruned_at is not null
) history
order by at, rank
