-- While this waits for a long submit, all other submits wait behind it; so it soon gives way.
with allowed as materialized (
  select set_config('lock_timeout', :?patience::text, true)
)
select waybill.drop_queue((select :?queue from allowed)) as dropped
