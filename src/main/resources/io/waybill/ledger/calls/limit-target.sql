-- For a 429 that is about all calls. It answers with what the server admitted, and whether this is the first
-- refusal of a wave. A wait of -1 is one that the server did not name. All calls sit out the pause, if any.
with before as materialized (
  select g.key, c.started_at as sent_at,
         c.started_at > g.learned_at or g.limited_since is null as first, since,
         coalesce(waybill.unless_erased(c.queue, c.id, :?reason), 'erased') as reason,
         :?pauseMillis * interval '1 millisecond' as pause
  from waybill.target g, waybill.call c,
  -- A reply can take long, so a call that is out and has not been refused breaks the row too.
  lateral (
    select case when g.limited_since > g.through_at and not exists (
             select from waybill.call o
             where o.name = :?name and o.model = :?model and o.outcome is null
               and o.started_at between g.limited_since and c.started_at - interval '0.1 seconds')
           then g.limited_since else now() end as since) s
  where g.key = :?key and c.worker = :?worker and c.number = :?number
  for update of g
), limited as (
  update waybill.target g
  set pause = case when b.pause > '0' then 'rate limit' else g.pause end, reason = b.reason,
      paused_since = b.since, limited_since = b.since, counted_for_all = :?forAll,
      until = greatest(case g.pause when 'rate limit' then g.until end, now() + b.pause),
      -- Or the first call after the wait would count as late, and the next would follow too soon.
      next_request_at = greatest(g.next_request_at, now() + b.pause),
      learned_at = case when b.first then now() else g.learned_at end,
      since_learned = case when b.first then 0 else g.since_learned end
  from before b
  where g.key = b.key and coalesce(g.pause, 'rate limit') = 'rate limit' and (b.first or :?waitMillis >= 0)
)
select first,
       case when :?waitMillis >= 0 then :?waitMillis / 1000.0 else extract(epoch from now() - since) end::float8
         as waited, a.*
from before, lateral (
  -- A call that left just before a window may have arrived in it, and at a low rate each counts.
  select least(count(*) filter (where started_at > sent_at - interval '1.03 seconds'),
               count(*) filter (where started_at > sent_at - interval '1 second') + 1) as in_second,
         count(*) filter (where started_at > sent_at - interval '10 seconds') as in_ten_seconds,
         count(*) as in_minute
  from waybill.call
  where started_at > sent_at - interval '1 minute' and name = :?name and model = :?model
    and outcome is distinct from 'rate limit') a
