-- A worker that has just started may have another key or URL.
update waybill.target set until = now(), trial_at = case when path = '' then now() else trial_at end
where name = :?name and pause in ('quota', 'key', 'refused', 'down')
  and paused_since < now() - :?ageMillis * interval '1 millisecond'
