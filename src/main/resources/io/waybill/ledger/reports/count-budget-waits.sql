-- How many jobs of each queue wait for a tenant's or a group's budget. They are one tenant's, or with no name anyone's.
select l.queue, count(*) as jobs
from waybill.awaited a,
lateral (select queue, tenant from waybill.live where wait_key = a.key and wait_kind = a.kind offset 0) l
where a.kind in ('budget', 'price') and :?tenant in ('', l.tenant)
group by l.queue
