-- Who submitted each of the next unfinished jobs.
select j.seq, j.id, j.submitted_by
from waybill.page(:?queue, 0, '{pending,queued,running,parked}', :?after, false, 1000) as s (seq)
join waybill.job j on j.seq = any (array[s.seq])
order by j.seq
