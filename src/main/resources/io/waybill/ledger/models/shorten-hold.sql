-- A worker that started during a long hold may have another key or URL, so a call may try now.
update waybill.model
set held_until = now()
where name = :?name and hold in ('rate limit', 'quota', 'key', 'down')
  and held_since < now() - :?ageMillis * interval '1 millisecond'
  and held_until > now() + :?longMillis * interval '1 millisecond'
returning name
