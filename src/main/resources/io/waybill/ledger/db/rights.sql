-- From the catalogues alone, so that it works with no ledger and with no right to it.
select current_user::text as role, current_database()::text as database,
       current_setting('server_version') as version,
       current_setting('server_version_num')::bigint as version_number,
       current_setting('server_encoding') as encoding,
       current_setting('transaction_read_only')::boolean as read_only,
       current_setting('fsync')::boolean and current_setting('synchronous_commit') <> 'off' as durable,
       case when n.oid is null then has_database_privilege(current_database(), 'create')
            else has_schema_privilege(n.oid, 'create') end as can_create,
       n.oid is null or has_schema_privilege(n.oid, 'usage') as can_enter,
       (select string_agg(distinct c.relname, ', ')
        from pg_class c, unnest(array['select', 'insert', 'update', 'delete']) as r (name)
        where c.relnamespace = n.oid
          and case c.relkind
                when 'r' then not has_table_privilege(c.oid, r.name)
                  and (c.relname <> 'migration' or r.name = 'select')
                when 'S' then not has_sequence_privilege(c.oid, 'usage')
              end) as barred
from (select) as one
left join pg_namespace n on n.nspname = 'waybill'
