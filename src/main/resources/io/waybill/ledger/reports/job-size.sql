-- The length of a stored value is known without reading it.
select size + coalesce(octet_length(result), 0) as bytes
from waybill.job
where queue = :?queue and id = :?id
