-- The next stretch of jobs in one state, with the payloads of those that are old enough: 8 MiB of
-- them at most. Bounded by the jobs looked at, so that a long pruned past makes no statement slow.
select seq, id,
       case when old then (select p.body from waybill.payload p where p.job = sized.seq) end as body
from (
  select *, sum(size) filter (where old)
              over (order by seq rows between unbounded preceding and 1 preceding) as bytes_before
  from (
    select seq, id, size,
           pruned_at is null and finished_at < now() - :?age * interval '1 millisecond' as old
    from waybill.job
    where queue = :?queue and state = :?state and state in ('done', 'dead', 'cancelled')
      and seq > :?after
    order by seq
    limit 1000
  ) stretch
) sized
where coalesce(bytes_before, 0) < 8 * 1024 * 1024
order by seq
