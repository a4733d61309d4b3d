select name, format, declared, ttl_millis, paused_at is not null as paused
from waybill.queue
order by name
