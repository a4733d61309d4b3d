-- Running jobs whose claims no heartbeat names. With no index on states this reads every job that
-- is out, so it is not asked often.
-- Only a worker that has itself reached the database for a whole lapse may judge the others.
select l.queue, l.seq, l.worker, l.claim
from waybill.live l
where l.dispatch_at is null and l.state = 'running'
  and l.started_at < now() - :?lapse * interval '1 millisecond'
  and (l.worker, l.claim) not in
    (select w.id, unnest(w.claims) from waybill.worker w where w.alive_until > now())
  and exists (
    select from waybill.worker
    where id = :?worker
      and steady_since <= now() - :?lapse * interval '1 millisecond'
      and seen_at >= now() - :?lapse / 2 * interval '1 millisecond')
limit 1000
