-- A child is left to go with its parent, which would otherwise be woken by its end.
select seq, not erased and coalesce((select erased from waybill.job up where up.seq = j.parent), true) as wanted
from waybill.job j
where tenant = :?tenant and queue = :?queue and seq > :?after
order by tenant, queue, seq
limit :?most
