select s.*, p.expires_at, p.failures, p.interruptions, p.dispatches, j.headers,
       case when :?content then p.result end as result, case when :?content then j.payload end as payload
from waybill.job j
cross join waybill.summary(j.seq) s
cross join lateral (select * from waybill.progress where seq = j.seq offset 0) p
where j.queue = :?queue and j.id = :?id
