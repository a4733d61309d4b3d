-- What came of the same call earlier: whether others have got through since its last refusal, and
-- for how long this attempt's refusals have been found to be its own.
select coalesce(max(c.started_at) filter (where c.number <> :?number)
                  < (select through_at from waybill.target where key = :?key), false) as singled_out,
       (1000 * extract(epoch from
          now() - min(c.started_at) filter (where c.blamed and c.attempt = :?attempt)))::bigint
         as blamed_millis
from waybill.call c
where c.queue = :?queue and c.id = :?id and c.call_id = :?callId::uuid
  and c.outcome not in ('ok', 'unusable', 'unreachable')
