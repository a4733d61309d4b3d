-- One at a time in a queue: each of two would leave a batch of receipts for the other to delete.
-- The timeout frees the lock if this process freezes.
select pg_advisory_xact_lock(hashtext('waybill.prune'), hashtext(:?queue))::text,
       set_config('idle_in_transaction_session_timeout', '10s', true) as idle_timeout
