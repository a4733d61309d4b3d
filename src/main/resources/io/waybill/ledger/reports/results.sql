-- One page of finished jobs, cut short after so many bytes. Only a job with no result has its payload read.
select f.seq, case when :?group = 0 then j.id else substr(j.id, strpos(j.id, '/') + 1) end as id,
       f.state, f.result, f.error, f.pruned_at is not null as pruned,
       case when f.result is null then waybill.as_jsonb(j.payload) ->> 'custom_id' end as custom_id
from (
  select f.*, sum(octet_length(f.result))
                over (order by f.seq rows between unbounded preceding and 1 preceding) as bytes_before
  from waybill.page(:?queue, :?group, :?states::text[], :?after, false, 1000, :?tenant) as s (seq)
  join waybill.finished f on f.seq = any (array[s.seq])
) f
join waybill.job j on j.seq = any (array[f.seq])
where coalesce(f.bytes_before, 0) < :?bytes
order by f.seq
