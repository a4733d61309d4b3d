-- One page of done jobs, cut short after 8 MiB of results. A pruned job's result is null.
select seq, (select id from waybill.job j where j.seq = sized.seq), result
from (
  select f.seq, f.result,
         sum(octet_length(f.result))
           over (order by f.seq rows between unbounded preceding and 1 preceding) as bytes_before
  from waybill.page(:?queue, '{done}', :?after, false, 1000) as s (seq)
  join waybill.finished f on f.seq = any (array[s.seq])
) sized
where coalesce(bytes_before, 0) < 8 * 1024 * 1024
order by seq
