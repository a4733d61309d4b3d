-- The paused targets of these NAMEs that a probe or other settings could resume now.
select name, model from waybill.target
where name = any (:?names::text[]) and pause is not null
  and (until <= now() or pause = 'budget')
