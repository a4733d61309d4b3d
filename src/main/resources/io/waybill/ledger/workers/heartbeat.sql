-- Keeps the worker's claims alive for one more lapse. The answer has a row for each paused queue, and at least one:
--   applied     the last incompatible migration that the ledger has
--   wanted      the version to which a newer release waits to migrate
--   to_restore  the queues that should follow this worker's options again, since all later workers have gone
with beat as (
  insert into waybill.worker as w
    (id, name, version, seen_at, alive_until, steady_since, claims, queues, waiting, troubles,
     steps, prefetches, blocked)
  values (:?worker, :?name, :?version, now(), now() + :?lapse * interval '1 millisecond', now(),
          :?claims::bigint[], :?queues::text[], :?waiting::bigint[], :?troubles::text[], :?steps::text[], :?prefetches::bigint[],
          nullif(:?blocked, ''))
  on conflict (id) do update
  set seen_at = now(), alive_until = excluded.alive_until, claims = excluded.claims,
      queues = excluded.queues, waiting = excluded.waiting, troubles = excluded.troubles,
      steps = excluded.steps, prefetches = excluded.prefetches, blocked = excluded.blocked,
      steady_since = case when w.seen_at < now() - :?lapse / 2 * interval '1 millisecond'
                          then now() else w.steady_since end
)
select (select coalesce(max(version::int), 0) from waybill.migration
        where success and description like '%incompatible%') as applied,
       (select coalesce(max(version), 0) from waybill.upgrade where wanted_until > now()) as wanted,
       (select string_agg(own.queue, ' ') from waybill.worker_options own join waybill.queue on name = own.queue
        where own.worker = :?worker and follows <> own.worker and not exists (
          select from waybill.worker_options later left join waybill.worker w on w.id = later.worker
          where later.queue = own.queue and (later.since, later.worker) > (own.since, own.worker)
            -- Its first heartbeat may be yet to come, and after an outage so may its next.
            and (later.since > now() - interval '3 seconds'
                 or later.queue = any (w.queues) and (w.alive_until > now() or not exists (
                   select from waybill.worker
                   where id = own.worker and steady_since <= now() - :?lapse * interval '1 millisecond'
                     and seen_at >= now() - :?lapse / 2 * interval '1 millisecond'))))) as to_restore,
       q.name as paused
from (select) as one
left join waybill.queue q on q.paused_at is not null
