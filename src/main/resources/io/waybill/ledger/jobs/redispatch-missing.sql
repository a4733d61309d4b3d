-- queued -> pending, for the oldest jobs that were already queued at the earlier count.
with oldest as (
  select queue, id from waybill.job
  where queue = :?queue and state = 'queued' and seq <= :?cutoff
    and queued_at < timestamptz 'epoch' + :?counted_at * interval '1 millisecond'
  order by seq
  limit :?most
  for update skip locked
), changed as (
  update waybill.job j
  set state = 'pending', dispatch = null, dispatch_at = now()
  from oldest o
  where j.queue = any (array[o.queue]) and j.id = any (array[o.id])
  returning j.seq
), recorded as (
  insert into waybill.event (job, kind, detail)
  select seq, 'lost', 'the broker holds fewer messages than the ledger has queued' from changed
)
select count(*) as jobs from changed
