-- A row if the job got a 403 earlier, and a call that started after it got a good reply.
select 1 as found from waybill.call
where name = :?name and outcome in ('ok', 'unusable')
  and started_at > (select min(started_at) from waybill.call
                    where queue = :?queue and id = :?id and name = :?name and status = 403)
limit 1
