-- A revoke waits for this transaction, and so sees its jobs. Not a row lock: new sharers of one
-- overtake a waiting update, so a busy token could put off its own revoke for ever.
select pg_advisory_xact_lock_shared(hashtext('waybill.token'), hashtext(:?name))::text
