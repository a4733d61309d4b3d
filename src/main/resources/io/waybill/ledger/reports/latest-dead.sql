select id, left(error, :?characters) as error, finished_at
from waybill.job
where queue = :?queue and state = 'dead' and error is not null
order by seq desc
limit :?limit
