insert into waybill.queue (name, format, declared, ttl_millis)
values (:?queue, :?format, :?declared, nullif(:?ttl, -1))
on conflict (name) do update
set format = excluded.format, declared = excluded.declared, ttl_millis = excluded.ttl_millis
returning paused_at is not null as paused
