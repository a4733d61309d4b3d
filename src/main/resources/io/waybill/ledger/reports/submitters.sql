-- Who submitted each of the next unfinished jobs. Unfiltered, so that no page costs more than another.
select j.seq, j.id, j.submitted_by
from unnest(array['pending', 'queued', 'running']) as s (state)
cross join lateral (
  select seq, id, submitted_by from waybill.job j
  where j.state in ('pending', 'queued', 'running')
    and j.queue = :?queue and j.state = s.state and j.seq > :?after
  order by j.seq limit 1000
) j
order by j.seq
limit 1000
