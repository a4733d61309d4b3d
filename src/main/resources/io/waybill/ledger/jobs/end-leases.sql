-- Jobs whose relay recorded no outcome within its lease are due again.
with ended as (
  delete from waybill.lease
  where ctid = any (array(
    select ctid from waybill.lease where leased_at < now() - interval '20 seconds'
    order by leased_at
    limit 500
    for update skip locked))
  returning *
), stranded as (
  select l.seq from ended e
  cross join lateral (
    select seq from waybill.live
    where queue = e.queue and leased_at = e.leased_at and dispatch_at is null and state = 'pending'
    for update
  ) l
), changed as (
  update waybill.live l set dispatch_at = now()
  from stranded s
  where l.seq = any (array[s.seq])
  returning l.seq
)
select (select count(*) = 500 from ended) as more, (select count(*) from changed) as jobs
