-- The timeout frees the lock if this worker freezes.
select pg_try_advisory_xact_lock(hashtext('waybill.suspects')) as locked,
       set_config('idle_in_transaction_session_timeout', '10s', true) as idle_timeout
