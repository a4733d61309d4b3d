-- pending or queued -> dead (expired) or pending (deferred), with no attempt.
with changed as (
  update waybill.job j
  set state = case d.kind when 'deferred' then 'pending' else 'dead' end,
      dispatch = null,
      dispatch_at = case when d.kind = 'deferred' then greatest(j.due_at, now()) end,
      finished_at = case when d.kind <> 'deferred' then now() end,
      error = case d.kind when 'deferred' then j.error else d.detail end
  from unnest(:?queues::text[], :?ids::text[], :?kinds::text[], :?details::text[])
       with ordinality as d (queue, id, kind, detail, n)
  where j.queue = any (array[d.queue]) and j.id = any (array[d.id])
    and j.claim is null and j.finished_at is null
    -- A replay may have cleared the expiry since the delivery was looked up.
    and (d.kind <> 'expired' or j.expires_at <= now())
  returning d.n, d.kind, d.detail, j.seq
), recorded as (
  insert into waybill.event (job, kind, detail) select seq, kind, detail from changed
)
select n from changed
