-- A row if the job got a 403 earlier, and a call that started after it got a good reply.
-- The sum keeps the planner from seeking the job's first call along the index on time.
select 1 as found from waybill.call
where name = :?name and outcome in ('ok', 'unusable')
  and started_at > (select min(started_at + interval '0') from waybill.call
                    where queue = :?queue and id = :?id and name = :?name and status = 403)
order by started_at desc
limit 1
