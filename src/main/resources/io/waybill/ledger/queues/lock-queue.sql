select pg_try_advisory_xact_lock(hashtextextended('waybill.queue ' || :?queue, 0)) as locked
