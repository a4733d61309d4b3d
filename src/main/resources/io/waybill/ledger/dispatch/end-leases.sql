-- Jobs whose relay recorded no outcome within its lease are due again. So are those of a batch that
-- nobody has taken, if their queue is backing off: they then go out a few at a time.
with ended as (
  delete from waybill.lease
  where ctid = any (
    array(select ctid from waybill.lease where until < now() order by until limit 500
          for update skip locked)
    || array(select b.ctid from waybill.queue q, lateral (
               select ctid from waybill.lease where queue = q.name and until is null
               order by leased_at limit 10
               for update skip locked) b
             where q.batch < 1000))
  returning *
), stranded as (
  select l.seq, e.until is null as unsent from ended e
  cross join lateral (
    select seq from waybill.live
    where queue = e.queue and leased_at = e.leased_at and dispatch_at is null and state = 'pending'
    for update
  ) l
), changed as (
  update waybill.live l
  set dispatch_at = l.leased_at, dispatches = l.dispatches - unsent::int,
      dispatch = case when not unsent then l.dispatch end,
      first_leased_at = case when not unsent then l.first_leased_at end
  from stranded s
  where l.seq = any (array[s.seq])
  returning l.seq
)
select (select count(*) >= 500 or bool_or(until is null) is true from ended) as more,
       (select count(*) from changed) as jobs
