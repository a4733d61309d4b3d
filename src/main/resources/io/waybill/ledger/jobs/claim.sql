-- pending or queued -> running. For each delivery that claims nothing, says what the ledger holds.
-- A claim of 0 only asks. A start ends the expiry.
with delivery as (
  select *
  from unnest(:?queues::text[], :?ids::text[], :?digests::bytea[], :?claims::bigint[],
              :?channels::text[], :?tags::bigint[])
       with ordinality as d (queue, id, digest, claim, channel, tag, n)
), paused as (
  select name from waybill.queue where name = :?queue and paused_at is not null
), claimed as (
  update waybill.job j
  set state = 'running', worker = :?worker, claim = d.claim, channel = d.channel, tag = d.tag,
      started_at = now(), dispatch = null, dispatch_at = null, misses = 0, expires_at = null,
      attempts = j.attempts + (j.state <> 'running')::int
  from delivery d
  where j.queue = any (array[d.queue]) and j.id = any (array[d.id])
    and j.digest = d.digest and d.claim <> 0
    and case
      -- The same claim again, because the reply to the first was lost.
      when j.state = 'running' then j.worker = :?worker and j.claim = d.claim
      when j.state in ('pending', 'queued') then j.due_at <= now()
        and coalesce(j.expires_at > now(), true) and not exists (select from paused)
    end
  returning d.n, j.seq, j.attempts, j.failures, j.headers
)
select n, seq, true as claimed, attempts, failures, headers,
       null as state, null as digest, null as due, null as expired, null as paused
from claimed
union all
select d.n, j.seq, false, null, null, null,
       j.state::text, j.digest, j.due_at <= now(), coalesce(j.expires_at <= now(), false),
       exists (select from paused)
from delivery d
join waybill.job j on j.queue = any (array[d.queue]) and j.id = any (array[d.id])
where d.n not in (select n from claimed)
