-- dead or cancelled -> pending, with a fresh allowance of attempts and no expiry. A fresh replay
-- begins a new stage, so that no checkpoint or call id of the old one counts.
with replayed as (
  delete from waybill.finished f
  using unnest(:?ids::text[]) as d (id)
  cross join lateral (select seq from waybill.job where id = d.id and queue = :?queue offset 0) j
  where f.seq = any (array[j.seq]) and f.state <> 'done' and f.pruned_at is null
  returning f.*, d.id
), revived as (
  insert into waybill.live (seq, queue, state, due_at, dispatch_at, first_leased_at, started_at,
                            dispatches, attempts, stage, error)
  select seq, queue, 'pending', now(), now(), first_leased_at, started_at, dispatches, attempts,
         stage + (:?fresh)::int, error
  from replayed
), recorded as (
  insert into waybill.event (job, kind, actor, detail)
  select seq, 'replayed', :?actor, case when :?fresh then 'fresh' end from replayed
)
select id, seq from replayed
where (select waybill.drop_checkpoints(array(select seq from replayed where :?fresh))) = 0
