-- One page of jobs in some states, oldest or latest first.
select s.*
from waybill.page(:?queue, :?group, :?states::text[], :?after, :?latestFirst, :?limit, :?tenant)
     with ordinality as p (seq, n)
cross join waybill.summary(p.seq) s
order by p.n
