-- Opens an onCommit transaction. It locks nothing, so that a slow route holds up no group commit;
-- done.sql at the end is fenced again. The timeouts free the locks of a worker that froze.
-- The empty update fails on a read-only server, so that the user's route is not run in vain.
with writable as (update waybill.live set claim = claim where false)
select set_config('statement_timeout', '30s', true) as statement_timeout,
       set_config('idle_in_transaction_session_timeout', '20s', true) as idle_timeout
from waybill.live
where seq = :?seq and worker = :?worker and claim = :?claim
