-- One page, in the order submitted. Each state is read from its own stretch of an index.
select j.seq, j.id, j.state::text, j.attempts, j.error, j.created_at,
       nullif(j.due_at, 'infinity') as due_at, j.finished_at, j.pruned_at
from unnest(:?states::text[]) as s (state)
cross join lateral (
  (select * from waybill.job j
   where s.state in ('pending', 'queued', 'running') and j.state in ('pending', 'queued', 'running')
     and j.queue = :?queue and j.state = s.state and j.seq > :?after
   order by j.seq limit :?limit)
  union all
  (select * from waybill.job j
   where s.state in ('done', 'dead', 'cancelled') and j.state in ('done', 'dead', 'cancelled')
     and j.queue = :?queue and j.state = s.state and j.seq > :?after
   order by j.seq limit :?limit)
) j
order by j.seq
limit :?limit
