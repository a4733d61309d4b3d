-- A step of a cascade whose command has gone. By chance, so that a long one keeps no other waiting.
select waybill.step_cascade(chosen.c) as erased
from (
  select c from waybill.cascade c
  where attended_until < now() and not exists (select from waybill.cascade where id = any (c.behind))
  order by random()
  limit 1
  for update skip locked
) chosen
