-- Ends the pauses of a NAME or a service, and forgets what 429s taught.
with resumed as (
  update waybill.target
  set pause = null, until = now(), trial_at = null, resumed_at = now(), recent = 0,
      counted_rate = 0, restart_rate = 0, next_request_at = now()
  where name = :?name and pause in ('rate limit', 'quota', 'key', 'refused', 'down')
  returning key
)
select exists (select from resumed) as changed,
       (select min(reason) from waybill.target
        where name = :?name and pause in ('budget', 'unset')) as remaining
