-- Names the worker's claims for one more lapse, and answers with the queues that are paused.
with beat as (
  insert into waybill.worker as w
    (id, name, seen_at, alive_until, steady_since, claims, queues, waiting, troubles)
  values (:?worker, :?name, now(), now() + :?lapse * interval '1 millisecond', now(),
          :?claims::bigint[], :?queues::text[], :?waiting::bigint[], :?troubles::text[])
  on conflict (id) do update
  set seen_at = now(), alive_until = excluded.alive_until, claims = excluded.claims,
      queues = excluded.queues, waiting = excluded.waiting, troubles = excluded.troubles,
      steady_since = case when w.seen_at < now() - :?lapse / 2 * interval '1 millisecond'
                          then now() else w.steady_since end
)
select name from waybill.queue where paused_at is not null
