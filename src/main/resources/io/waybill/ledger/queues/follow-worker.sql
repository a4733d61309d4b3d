-- Gives the queue a worker's options. A worker that only restores them keeps its place among the others.
with said as (
  insert into waybill.worker_options as o (worker, queue, options) values (:?worker, :?queue, :?options::text[])
  on conflict (queue, worker) do update
  set options = excluded.options, since = case when :?restoring then o.since else excluded.since end
)
update waybill.queue
set follows = :?worker, format = :?format, declared = :?declared, ttl_millis = nullif(:?ttl, -1),
    keep_steps = :?keepSteps, on_dead = nullif(:?onDead, '')
where name = :?queue
