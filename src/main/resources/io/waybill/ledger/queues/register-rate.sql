-- A rate that has been raised must not wait out a gap of the old one.
insert into waybill.queue_rate as r (queue, next_at) values (:?queue, now())
on conflict (queue) do update set next_at = least(r.next_at, now() + :?gap * interval '1 second')
