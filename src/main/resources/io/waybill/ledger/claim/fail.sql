-- running -> pending or dead, fenced by the claim: every end of an attempt that gave no result.
--   failed, dead          spend an attempt
--   postponed, refused    spend none. A postponed job may wait for a key, with the delay as its deadline
--   released              an orderly stop cut it short, which counts for nothing
--   interrupted           its claim lapsed. The second in a row makes a suspect; the fourth, dead
with attempt as materialized (
  select l.*, d.n, d.outcome, d.detail, d.kind, d.key, d.call, d.refusals, d.step,
         l.attempts - (outcome in ('postponed', 'refused', 'released'))::int as attempts_after,
         l.failures + (outcome in ('failed', 'dead'))::int as failures_after,
         l.interruptions + (outcome = 'interrupted')::int as interruptions_after,
         s.suspicion_after, outcome in ('dead', 'refused') or s.suspicion_after >= 4 as final,
         case when outcome = 'interrupted' and s.suspicion_after in (2, 3) or delay < 0 then 'infinity'
              else now() + delay * interval '1 millisecond' end as due_after,
         case when outcome not in ('released', 'interrupted') then d.detail
              when s.suspicion_after >= 4
                then 'interrupted 4 times: its worker died or froze during each attempt'
              else l.error end as error_after,
         -- Whether it goes on waiting for the same thing, after a run that changed nothing.
         l.wait_call is not null and case when d.kind is null then outcome <> 'failed' and delay = 0
                                          else d.goes_on end as goes_on,
         -- A run that only got as far as a call is no first start.
         case when d.kind is not null and not d.replied then least(l.first_expiry, (
           select l.due_at + ttl_millis * interval '1 millisecond' from waybill.queue
           where name = l.queue and l.first_expiry is not null)) end as expiry
  from unnest(:?seqs::bigint[], :?workers::bigint[], :?claims::bigint[], :?outcomes::text[],
              :?delays::bigint[], :?errors::text[], :?kinds::text[], :?keys::text[], :?calls::text[]::uuid[],
              :?refusals::bigint[], :?goesOn::boolean[], :?replied::boolean[], :?steps::text[])
       with ordinality as d (seq, worker, claim, outcome, delay, detail, kind, key, call, refusals, goes_on, replied,
                             step, n)
  cross join lateral (
    select * from waybill.live where seq = d.seq and worker = d.worker and claim = d.claim for update
  ) l
  cross join lateral (
    select case outcome when 'interrupted' then l.suspicion + 1 when 'released' then l.suspicion
                        else 0 end as suspicion_after
  ) s
), retried as (
  update waybill.live l
  set state = 'pending', worker = null, claim = null, due_at = due_after, dispatch_at = least(due_after, expiry),
      attempts = attempts_after, failures = failures_after, interruptions = interruptions_after,
      suspicion = suspicion_after, error = error_after, rerun = true, expires_at = nullif(expiry, 'infinity'),
      started_at = case when expiry is null then l.started_at end, wait_kind = kind,
      wait_key = coalesce(key, case when goes_on then l.wait_key end),
      wait_call = case when kind is null and goes_on then l.wait_call else call end,
      wait_refusals = case when kind is not null then refusals when goes_on then l.wait_refusals end,
      wait_since = case when goes_on then l.wait_since when kind is not null then now() end
  from attempt a
  where l.seq = any (array[a.seq]) and not final
), ended as (
  delete from waybill.live l using attempt a where l.seq = any (array[a.seq]) and final
), kept as (
  insert into waybill.finished (seq, queue, state, due_at, first_leased_at, started_at, finished_at,
                                dispatches, attempts, failures, interruptions, stage, grp, parent, tenant,
                                error, failed_step)
  select seq, queue, 'dead', due_after, first_leased_at, started_at, now(), dispatches,
         attempts_after, failures_after, interruptions_after, stage, grp, parent, tenant, error_after, step
  from attempt where final
), recorded as (
  insert into waybill.event (job, kind, attempt, started_at, channel, tag, detail)
  select seq, outcome, attempts, started_at, channel, tag, detail from attempt
), noted as (
  insert into waybill.wait_note (kind, key) select distinct kind, key from attempt where kind <> 'refusal'
)
select n from attempt
