-- Submitted jobs. A transaction that waits for one id while it holds another can deadlock. So only
-- one in a queue may, under this lock; any other gives up long before PostgreSQL looks for a victim.
with allowed as materialized (
  select case :?waiting
           when 'in_turn' then pg_advisory_xact_lock(hashtext('waybill.submit'), hashtext(:?queue))::text
           when 'briefly' then set_config('lock_timeout', '100ms', true) end
)
select n, seq, scheduled, (extract(epoch from leased_at) * 1000000)::bigint as leased_at
from waybill.store(
  (select :?queue from allowed), :?startAs, :?ids::text[], :?fresh::boolean[], :?payloads::bytea[],
  :?digests::bytea[], :?headers::text[], :?actor,
  array(select greatest(now() + delay * interval '1 millisecond',
                        timestamptz 'epoch' + at * interval '1 millisecond')
        from unnest(:?ats::bigint[], :?delays::bigint[]) as due (at, delay)),
  :?ttls::bigint[], :?groups::text[], :?thens::text[], :?tenants::text[], :?highs::boolean[],
  :?ownGroupsOnly, :?parents::bigint[], :?places::bigint[], :?traces::text[])
