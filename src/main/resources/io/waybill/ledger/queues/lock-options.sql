-- One worker at a time, or a queue could be left with some of each one's options. The timeout frees the lock
-- if this worker freezes.
select pg_advisory_xact_lock(hashtext('waybill.options'), hashtext(:?queue))::text,
       set_config('idle_in_transaction_session_timeout', '10s', true) as idle_timeout
