select queue, state, sum(jobs)::bigint as jobs
from (
  select queue, state, count(*) as jobs from waybill.live where tenant = :?tenant group by queue, state
  union all
  select queue, state, jobs from waybill.tenant_count where tenant = :?tenant
  union all
  select queue, state, jobs from waybill.finished_count where tenant = :?tenant
) parts
group by queue, state
