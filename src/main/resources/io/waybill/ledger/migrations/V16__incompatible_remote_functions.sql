-- Functions that run in other processes, and connect to a worker.

-- A queue belongs either to routes or to remote functions.
alter table waybill.queue add column remote boolean not null default false;

alter table waybill.token
  drop constraint token_rights_check,
  add constraint token_rights_check
    check (cardinality(rights) > 0 and rights <@ array['submit', 'read', 'operate', 'signal', 'work']),
  add constraint tenants_do_not_work check (tenant is null or 'work' <> all (rights)),
  -- The NAMEs that its functions may call. '*' stands for all.
  add column models text[] not null default '{}',
  -- The key with which workers sign the tickets of its runs. Its bearer never sees it.
  add column seal uuid not null default gen_random_uuid();
