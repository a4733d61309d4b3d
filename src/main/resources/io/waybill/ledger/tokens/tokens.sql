select name, kind, array_to_string(queues, ' ') as queues, array_to_string(rights, ' ') as rights,
       array_to_string(models, ' ') as models, tenant, created_at, created_by, expires_at, revoked_at
from waybill.token
where coalesce(expires_at > now(), true)
order by name, created_at
