-- Drops the replies that a route has rejected, fenced by its claim.
with rejected as (
  delete from waybill.checkpoint
  where job = (select seq from waybill.live
               where seq = :?seq and worker = :?worker and claim = :?claim for key share)
    and call_id = any (:?callIds::text[]::uuid[])
  returning job
)
insert into waybill.event (job, kind, attempt, detail)
select job, 'rejected', :?attempt, count(*)::text from rejected group by job
