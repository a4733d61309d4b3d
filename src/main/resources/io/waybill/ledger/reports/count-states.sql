-- In two halves, so that each can be read from an index alone.
select queue, state::text, count(*) as jobs from waybill.job
where state in ('pending', 'queued', 'running') group by queue, job.state
union all
select queue, state::text, count(*) from waybill.job
where state in ('done', 'dead', 'cancelled') group by queue, job.state
