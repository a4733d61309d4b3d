-- One page of finished jobs, cut short after 8 MiB. Only a job with no result has its payload read.
select seq, id, state, result, error, pruned,
       case when result is null then
         (select waybill.as_jsonb(p.body) ->> 'custom_id' from waybill.payload p where p.job = seq)
       end as custom_id
from (
  select *, sum(octet_length(result))
              over (order by seq rows between unbounded preceding and 1 preceding) as bytes_before
  from (
    select j.* from unnest(array['done', 'dead', 'cancelled']) as s (state)
    cross join lateral (
      select seq, id, state::text, result, error, pruned_at is not null as pruned
      from waybill.job j
      where j.state in ('done', 'dead', 'cancelled')
        and j.queue = :?queue and j.state = s.state and j.seq > :?after
      order by j.seq
      limit 1000
    ) j
    order by seq
    limit 1000
  ) page
) sized
where coalesce(bytes_before, 0) < 8 * 1024 * 1024
order by seq
