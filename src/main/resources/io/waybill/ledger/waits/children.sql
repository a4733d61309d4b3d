-- How a parent's children from one index on have ended: a thousand, cut short after 2 MiB.
select id, state, result, error
from (
  select j.place, j.id, p.state, p.result, p.error,
         sum(octet_length(p.result)) over (order by j.place rows between unbounded preceding and 1 preceding)
           as bytes_before
  from (
    select seq, id, place from waybill.job
    where parent = :?seq and parent_stage = :?stage and place >= :?from
    order by place
    limit :?most
  ) j
  cross join lateral (select state, result, error from waybill.progress where seq = j.seq offset 0) p
) sized
where coalesce(bytes_before, 0) < 2 * 1024 * 1024
order by place
