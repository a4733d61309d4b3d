-- dead or cancelled -> pending, with a fresh allowance of attempts and no expiry.
with replayed as (
  delete from waybill.finished f
  using unnest(:?ids::text[]) as d (id)
  cross join lateral (select seq from waybill.job where id = d.id and queue = :?queue offset 0) j
  where f.seq = any (array[j.seq]) and f.state <> 'done' and f.pruned_at is null
  returning f.*, d.id
), revived as (
  insert into waybill.live (seq, queue, state, due_at, dispatch_at, first_leased_at, started_at,
                            dispatches, attempts, error)
  select seq, queue, 'pending', now(), now(), first_leased_at, started_at, dispatches, attempts, error
  from replayed
), recorded as (
  insert into waybill.event (job, kind, actor) select seq, 'replayed', :?actor from replayed
)
select id, seq from replayed
