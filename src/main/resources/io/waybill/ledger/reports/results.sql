-- One page of done jobs, cut short after 8 MiB of results. A pruned job's result is null.
select seq, id, result
from (
  select seq, id, result,
         sum(octet_length(result))
           over (order by seq rows between unbounded preceding and 1 preceding) as bytes_before
  from (
    select seq, id, result from waybill.job
    where queue = :?queue and state = 'done' and seq > :?after
    order by seq
    limit 1000
  ) page
) sized
where coalesce(bytes_before, 0) < 8 * 1024 * 1024
order by seq
