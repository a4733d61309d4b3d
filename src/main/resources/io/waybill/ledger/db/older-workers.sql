-- The workers that have not signed off, and have not been silent for a whole lapse while we watched.
select name from waybill.worker
where greatest(seen_at, pg_postmaster_start_time(), now() - :?watched * interval '1 millisecond')
      + (alive_until - seen_at) > now()
order by name
