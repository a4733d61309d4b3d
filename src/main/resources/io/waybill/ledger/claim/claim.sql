-- pending or queued -> running. Answers for the deliveries that claimed their job.
-- A start ends the expiry, unless fail.sql gives it back.
update waybill.live l
set state = 'running', worker = :?worker, claim = d.claim, channel = d.channel, tag = d.tag,
    started_at = now(), dispatch = null, dispatch_at = null, misses = 0, expires_at = null,
    attempts = l.attempts + (l.state <> 'running')::int, rerun = l.rerun or l.started_at is not null,
    wait_kind = null, first_expiry = case when l.started_at is null then coalesce(l.expires_at, 'infinity')
                                          when l.state = 'running' then l.first_expiry end
from unnest(:?ids::text[], :?digests::bytea[], :?claims::bigint[], :?channels::text[],
            :?tags::bigint[])
     with ordinality as d (id, digest, claim, channel, tag, n)
cross join lateral (
  select seq, digest, headers, trace, grp, parent from waybill.job
  where id = d.id and queue = :?queue offset 0
) j
where l.seq = any (array[j.seq]) and j.digest = d.digest and d.claim <> 0
  and case l.state
    -- The same claim again, because the reply to the first was lost.
    when 'running' then l.worker = :?worker and l.claim = d.claim
    when 'parked' then false
    -- A stale message must take no turn, or it would break its tenant's cap or order.
    else (l.lane is null or l.dispatch_at is null) and l.due_at <= now()
      and coalesce(l.expires_at > now(), true)
      and not exists (select from waybill.queue where name = :?queue and paused_at is not null)
  end
returning d.n, l.seq, l.attempts, l.failures - l.failures_before_wait as failures, l.stage, l.rerun,
          l.resumes, j.headers, j.trace,
          coalesce(j.grp, 0) as grp, j.parent is not null as child, l.tenant, l.high, l.lane is not null as took_turn,
          l.wait_call::text, l.wait_refusals, (1000 * extract(epoch from now() - l.wait_since))::bigint as waited_millis
