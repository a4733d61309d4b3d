-- A row if the job was refused in this way so many times, and a call that started after that got a
-- good reply.
select (1000 * extract(epoch from now() - refusal.started_at))::bigint as age_millis
from (select started_at from waybill.call
      where queue = :?queue and id = :?id and name = :?name
        and status = :?status and outcome = :?outcome
      order by started_at offset :?times - 1 limit 1) refusal
cross join lateral (
  select from waybill.call
  where name = :?name and outcome in ('ok', 'unusable') and started_at > refusal.started_at
  limit 1
) good
