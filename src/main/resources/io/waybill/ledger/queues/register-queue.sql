-- Makes the queue known. One that is known already keeps its options.
insert into waybill.queue as q (name, format, declared, ttl_millis, remote)
values (:?queue, :?format, :?declared, nullif(:?ttl, -1), :?remote)
on conflict (name) do update set format = q.format
returning paused_at is not null as paused, remote
