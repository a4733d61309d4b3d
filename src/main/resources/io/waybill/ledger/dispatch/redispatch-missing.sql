-- queued -> pending, for the oldest jobs that were already queued at the earlier count.
with oldest as (
  select seq from waybill.live
  where queue = :?queue and dispatch_at is null and state = 'queued'
    and leased_at <= timestamptz 'epoch' + :?cutoff * interval '1 microsecond'
    and queued_at < timestamptz 'epoch' + :?counted_at * interval '1 millisecond'
  order by leased_at, seq
  limit :?most
  for update skip locked
), changed as (
  update waybill.live l
  set state = 'pending', dispatch = null, dispatch_at = now()
  from oldest o
  where l.seq = any (array[o.seq])
  returning l.seq
), recorded as (
  insert into waybill.event (job, kind, detail)
  select seq, 'lost', 'the broker holds fewer messages than the ledger has queued' from changed
)
select count(*) as jobs from changed
