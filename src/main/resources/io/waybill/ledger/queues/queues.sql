select name, format, declared, ttl_millis, paused_at is not null as paused, remote
from waybill.queue
order by name
