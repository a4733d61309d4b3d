-- The database's time, and the job that has been in the queue longest.
select (extract(epoch from now()) * 1000000)::bigint as micros, coalesce((
  select seq from waybill.live
  where queue = :?queue and dispatch_at is null and state = 'queued'
  order by leased_at
  limit 1), 0) as seq
