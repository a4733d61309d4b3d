-- One page of jobs in some states, oldest or latest first.
select p.seq, j.id, p.state, p.attempts, p.error, j.created_at,
       nullif(p.due_at, 'infinity') as due_at, p.finished_at, p.pruned_at
from waybill.page(:?queue, :?states::text[], :?after, :?latestFirst, :?limit) with ordinality as s (seq, n)
cross join lateral (select * from waybill.progress where seq = s.seq offset 0) p
join waybill.job j on j.seq = any (array[s.seq])
order by s.n
