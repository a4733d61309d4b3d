-- The latest 1,000 of a job's calls, oldest first.
select * from (
  select * from waybill.calls where queue = :?queue and id = :?id
  order by started_at desc
  limit 1000
) latest
order by started_at
