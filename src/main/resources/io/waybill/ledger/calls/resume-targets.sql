-- Ends the pauses of a NAME or a service, and forgets what 429s taught. Jobs that it told to come back later
-- go on too.
with resumed as (
  update waybill.target g
  set pause = null, failures = 0, recent = 0, counted_rate = 0, restart_rate = 0, next_request_at = now()
  where name = :?name and coalesce(pause, '') not in ('budget', 'unset')
    and (pause is not null or exists (select from waybill.limited_lane where target = g.key and until > now())
         or exists (select from waybill.live where wait_key = g.key and wait_kind = 'refusal'))
  returning key
), lanes as (
  delete from waybill.limited_lane where target in (select key from resumed) returning key
), noted as (
  insert into waybill.wait_note (kind, key)
  select kind, key from resumed, unnest('{pause,refusal}'::text[]) as kind
  union all
  select 'rate_limit', key from lanes
)
select exists (select from resumed) as changed, pg_notify('waybill', 'waits')::text,
       (select min(reason) from waybill.target
        where name = :?name and pause in ('budget', 'unset')) as remaining
