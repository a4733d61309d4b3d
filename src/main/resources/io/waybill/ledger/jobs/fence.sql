-- Opens an onCommit transaction. It locks nothing, so that a slow route holds up no group commit;
-- the done update at the end is fenced again. The timeouts free the locks of a worker that froze.
-- A wait for a lock ends first and by its own name, so that it is repeated and fails no job.
-- The empty update fails on a read-only server, so that the user's route is not run in vain.
with writable as (update waybill.job set claim = claim where false)
select j.state::text as state,
       set_config('statement_timeout', '30s', true) as statement_timeout,
       set_config('lock_timeout', '15s', true) as lock_timeout,
       set_config('idle_in_transaction_session_timeout', '20s', true) as idle_timeout
from waybill.job j
where j.queue = :?queue and j.id = :?id and j.worker = :?worker and j.claim = :?claim
