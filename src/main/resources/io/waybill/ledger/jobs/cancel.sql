-- Anything but done -> cancelled. With its claim gone, a running attempt commits nothing.
with target as materialized (
  select j.* from unnest(:?ids::text[]) as d (id)
  cross join lateral (
    select queue, id, seq, state, attempts, started_at, channel, tag from waybill.job j
    where j.queue = :?queue and j.id = d.id
    for update
  ) j
  where j.state not in ('done', 'cancelled') and (j.state = 'dead' or not :?onlyDead)
), cancelled as (
  update waybill.job j
  set state = 'cancelled', finished_at = now(),
      worker = null, claim = null, dispatch = null, dispatch_at = null
  from target t
  where j.queue = any (array[t.queue]) and j.id = any (array[t.id])
  returning j.id, j.seq
), recorded as (
  insert into waybill.event (job, at, kind, actor, attempt, started_at, channel, tag)
  select t.seq, clock_timestamp(), 'cancelled', :?actor, r.attempts, r.started_at, r.channel, r.tag
  from target t
  left join lateral (select t.* where t.state = 'running') r on true
)
select id, seq from cancelled
