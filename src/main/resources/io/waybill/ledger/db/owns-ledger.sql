select pg_has_role(relowner, 'usage') as owns, relowner::regrole::text as owner
from pg_class where oid = 'waybill.worker'::regclass
