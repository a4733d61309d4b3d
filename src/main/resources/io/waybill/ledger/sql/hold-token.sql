-- A revoke waits for this transaction, and so sees its jobs; or else it came first, and this fails.
select name from waybill.token where hash = :?hash and revoked_at is null for share
