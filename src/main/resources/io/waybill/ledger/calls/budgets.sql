-- Every budget that is set, and each tenant that has spent the one for all. Or else what applies to one tenant.
select substring(key from '^\$tenant (.*)') as tenant, substring(key from '^\$group (\S+)') as queue,
       substring(key from '^\$group \S+ (.*)') as "group", trim_scale(waybill.budget_of(key)) as amount,
       case when key <> '$tenant *' then trim_scale(waybill.spent_of(key)) end as spent,
       trim_scale(nullif(waybill.estimated_of(key), 0)) as estimated,
       (select count(*) from waybill.live where wait_key = k.key and wait_kind = 'budget') + coalesce(unpriced.jobs, 0) as waiting,
       case when waybill.is_full(key) then waybill.is_spent(key) else false end as used_up
from (
  select key from waybill.budget where :?tenant = ''
  union
  select key from waybill.spend
  where :?tenant = '' and key like '$tenant %' and day = waybill.budget_day(key, now())
    and spent >= (select amount from waybill.budget where key = '$tenant *')
  union
  select '$tenant ' || :?tenant where :?tenant <> ''
  union
  select waybill.group_key(queue, name) from waybill.job_group where tenant = :?tenant
) k
left join (select substring(key from ' (.*)') as key, count(*) as jobs
           from waybill.awaited a, lateral (select from waybill.live where wait_key = a.key and wait_kind = a.kind) l
           where a.kind = 'price' group by 1) unpriced using (key)
where waybill.budget_of(key) is not null
order by key like '$group %', key
