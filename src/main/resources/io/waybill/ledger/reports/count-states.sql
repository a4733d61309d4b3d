select queue, state, count(*) as jobs from waybill.live group by queue, state
union all
select queue, state, sum(jobs)::bigint from waybill.finished_count group by queue, state
