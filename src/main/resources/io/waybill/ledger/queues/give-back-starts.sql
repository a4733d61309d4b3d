-- Only while nobody has taken a later start, which the next would then follow too closely.
update waybill.queue_rate set next_at = next_at - :?starts * :?gap * interval '1 second'
where queue = :?queue and next_at = :?nextAt::timestamptz
returning next_at::text
