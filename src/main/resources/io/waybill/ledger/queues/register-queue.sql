-- Makes the queue known. One that is known already takes this description only if it is settled.
insert into waybill.queue as q (name, format, declared, ttl_millis)
values (:?queue, :?format, :?declared, nullif(:?ttl, -1))
on conflict (name) do update
set format = case when :?settled then excluded.format else q.format end,
    declared = case when :?settled then excluded.declared else q.declared end,
    ttl_millis = case when :?settled then excluded.ttl_millis else q.ttl_millis end
returning paused_at is not null as paused
