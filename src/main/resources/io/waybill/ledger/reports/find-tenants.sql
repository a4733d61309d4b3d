-- The tenants whose names start with some text and who have jobs in some queues. It leaps from each pair of a tenant and
-- a queue to the next, and gives up after 2,000.
with recursive pairs as (
  (select tenant, queue, 1 as n from waybill.job where tenant >= :?prefix order by tenant, queue limit 1)
  union all
  select next.*, p.n + 1 from pairs p, lateral (
    select tenant, queue from waybill.job where tenant is not null and (tenant, queue) > (p.tenant, p.queue)
    order by tenant, queue limit 1) next
  where starts_with(p.tenant, :?prefix) and p.n < 2000
)
select distinct tenant from pairs where starts_with(tenant, :?prefix) and queue = any (:?queues::text[])
order by tenant limit :?limit
