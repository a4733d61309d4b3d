-- Makes the queue known. One that is known already keeps its options.
insert into waybill.queue as q (name, format, declared, ttl_millis, remote)
values (:?queue, :?format, :?declared, nullif(:?ttl, -1), :?remote)
on conflict (name) do update set remote = case when q.unowned then excluded.remote else q.remote end, unowned = false
returning paused_at is not null as paused, remote
