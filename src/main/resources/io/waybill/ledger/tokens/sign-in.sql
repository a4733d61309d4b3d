-- link -> session. The link's own secret is gone with it, so it works once.
update waybill.token
set kind = 'session', hash = :?session, expires_at = now() + :?life * interval '1 millisecond'
where hash = :?link and kind = 'link' and revoked_at is null and expires_at > now()
returning name, kind, array_to_string(queues, ' ') as queues, array_to_string(rights, ' ') as rights,
          array_to_string(models, ' ') as models, tenant, created_at, created_by, expires_at, revoked_at
