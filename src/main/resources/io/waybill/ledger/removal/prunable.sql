-- The next stretch of unpruned jobs in one state, with the payloads of those that are old enough:
-- 8 MiB of them at most. After a stretch of young jobs, none that comes later can be old.
select seq, young, case when old then payload end as payload
from (
  select f.seq, j.payload, j.created_at >= cutoff as young, f.finished_at < cutoff as old,
         sum(j.size) filter (where f.finished_at < cutoff)
           over (order by f.seq rows between unbounded preceding and 1 preceding) as bytes_before
  from (
    select seq, finished_at, now() - :?age * interval '1 millisecond' as cutoff
    from waybill.finished
    where queue = :?queue and state = :?state and (pruned_at is not null) = (select false)
      and seq + 0 > :?after
    order by seq + 0
    limit 1000
  ) f
  join waybill.job j on j.seq = any (array[f.seq])
) sized
where coalesce(bytes_before, 0) < 8 * 1024 * 1024
order by seq
