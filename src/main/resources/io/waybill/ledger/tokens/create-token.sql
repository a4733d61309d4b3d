-- Adds nothing if a live API token has the name. Links and sessions that have ended are cleared.
with cleared as (
  delete from waybill.token where expires_at < now()
)
insert into waybill.token (hash, name, kind, queues, rights, models, tenant, created_by, expires_at)
values (:?hash, :?name, :?kind, :?queues::text[], :?rights::text[], :?models::text[], nullif(:?tenant, ''), :?actor,
        now() + nullif(:?life::bigint, 0) * interval '1 millisecond')
on conflict do nothing
returning name, kind, array_to_string(queues, ' ') as queues, array_to_string(rights, ' ') as rights,
          array_to_string(models, ' ') as models, tenant, created_at, created_by, expires_at, revoked_at
