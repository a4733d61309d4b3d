-- Leases the jobs whose turn it is.
select * from waybill.lease_jobs(:?queue, waybill.take_turns(:?queue), :?small)
