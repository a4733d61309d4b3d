select ceil(extract(epoch from dispatch_at - now()) * 1000)::bigint as millis
from waybill.job
where dispatch_at < 'infinity'
order by dispatch_at, seq
limit 1
