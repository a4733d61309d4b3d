select pg_notify('waybill', 'due')::text
