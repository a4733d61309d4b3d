-- The length of a stored value is known without reading it. What its waits are about is read up to 32 MiB.
select size + coalesce((select octet_length(result) from waybill.finished where seq = j.seq), 0)
       + coalesce((select length(state) from waybill.parked where job = j.seq and kind in ('signal', 'time')), 0)
       + (select least(coalesce(sum(length(value)), 0), 32 * 1024 * 1024) from waybill.checkpoint
          where job = j.seq and kind = 'signal' and part = 'begun') as bytes
from waybill.job j
where queue = :?queue and id = :?id
