-- Who may use the HTTP API, and the console's chart.

create table waybill.token (
  -- SHA-256 of the secret, which is 256 random bits and is stored nowhere.
  hash       bytea primary key,
  name       text collate "C" not null,
  -- A link is good for one thing: to become a session of the console, under a new secret.
  kind       text not null check (kind in ('api', 'link', 'session')),
  -- '*' stands for every queue.
  queues     text[] not null check (cardinality(queues) > 0),
  rights     text[] not null
    check (cardinality(rights) > 0 and rights <@ array['submit', 'read', 'operate']),
  created_at timestamptz not null default now(),
  created_by text not null,
  expires_at timestamptz,
  revoked_at timestamptz,
  constraint only_api_tokens_last check ((kind = 'api') = (expires_at is null))
);
create unique index token_name on waybill.token (name) where kind = 'api' and revoked_at is null;

-- Attempts that ended in each minute of the last hours, added up by the workers. Counting them in
-- waybill.job would take an index that every job had to pay for.
create table waybill.throughput (
  queue  text collate "C" not null,
  minute timestamptz not null,
  done   bigint not null,
  failed bigint not null,
  primary key (queue, minute)
);
