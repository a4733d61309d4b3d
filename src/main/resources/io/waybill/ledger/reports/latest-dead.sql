select j.id, left(f.error, :?characters) as error, f.finished_at as at
from waybill.page(:?queue, :?group, '{dead}', 9223372036854775807, true, :?limit, :?tenant) as s (seq)
join waybill.finished f on f.seq = any (array[s.seq])
join waybill.job j on j.seq = any (array[s.seq])
where f.error is not null
order by s.seq desc
