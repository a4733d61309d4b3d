-- The length of a stored value is known without reading it.
select size + coalesce((select octet_length(result) from waybill.finished where seq = j.seq), 0) as bytes
from waybill.job j
where queue = :?queue and id = :?id
