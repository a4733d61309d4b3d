-- Stores messages that were not submitted through Waybill; those with an error, as dead. An id that
-- is already there is left alone, so a lost reply is safe to repeat. As in store.sql, it gives way
-- to a submit that holds one of the ids.
with allowed as materialized (
  select set_config('lock_timeout', '100ms', true)
), stored as materialized (
  select n, seq, (:?errors::text[])[n] as error
  from waybill.store(
    (select :?queue from allowed), :?startAs, :?ids::text[], :?fresh::boolean[], :?payloads::bytea[],
    :?digests::bytea[], :?headers::text[], null, array_fill(now(), array[:?count]),
    array_fill(-1::bigint, array[:?count]))
), refused as materialized (
  select count(*) from waybill.finish(
    array(select seq from stored where error is not null), 'refused',
    array(select error from stored where error is not null), null, null)
)
select n, seq from stored, refused
