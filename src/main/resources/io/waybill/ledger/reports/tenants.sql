-- The tenants with the most unfinished jobs in some queues, and those that have spent most today.
with busy as materialized (
  select tenant, count(*) filter (where state in ('pending', 'queued')) as waiting,
         count(*) filter (where state = 'running') as running, count(*) filter (where state = 'parked') as parked
  from waybill.live
  where tenant is not null and queue = any (:?queues::text[]) and :?tenant in ('', tenant)
  group by tenant
), shown as (
  (select tenant from busy order by waiting desc, running + parked desc, tenant limit :?limit)
  union
  (select substr(key, length('$tenant ') + 1) from waybill.spend
   where :?spenders and day > '-infinity' and day = (now() at time zone 'UTC')::date and spent > 0
   order by spent desc, key limit :?limit)
  union
  select :?tenant where :?tenant <> ''
)
select tenant, coalesce(waiting, 0) as waiting, coalesce(running, 0) as running, coalesce(parked, 0) as parked,
       case when :?withSpend then trim_scale(waybill.spent_of('$tenant ' || tenant)) end as spent_today,
       case when :?withSpend then trim_scale(waybill.estimated_of('$tenant ' || tenant)) end as estimated_today,
       case when :?withSpend then trim_scale(waybill.budget_of('$tenant ' || tenant)) end as daily_budget
from shown left join busy using (tenant)
order by waiting desc, spent_today desc, tenant
