-- After the submits that hold the token, and before any that ask for it from now on.
with locked as materialized (
  select pg_advisory_xact_lock(hashtext('waybill.token'), hashtext(:?name))
)
update waybill.token set revoked_at = now()
from locked
where name = :?name and revoked_at is null
returning name
