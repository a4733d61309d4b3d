-- Leases a queue's jobs that are due, or with seqs only those. Any that take turns line up instead.
select * from waybill.lease_jobs(:?queue, waybill.sort_due(:?queue, :?seqs::bigint[]), :?small)
