-- Budgets of tenants and groups, and tenants' tokens.

-- A key is '$tenant NAME', '$tenant *' or '$group QUEUE NAME'. A job that waits for a budget has that
-- key as its waits_for.
create table waybill.budget (
  key    text collate "C" primary key,
  amount numeric not null check (amount >= 0)
);

-- Kept with or without a budget, so that one which is set later counts what went before.
create table waybill.spend (
  key   text collate "C" primary key,
  -- The UTC day that a tenant's spent is for. A group's never ends.
  day   date not null,
  -- With the estimates of calls whose cost is not known.
  spent numeric not null,
  -- What is known, for all time.
  cost  numeric
) with (fillfactor = 50);

alter table waybill.call add column tenant text collate "C";
create index call_tenant on waybill.call (tenant, started_at) where tenant is not null;

alter table waybill.token add column tenant text collate "C";

call waybill.grant_as_on('waybill.job', 'budget', 'spend');
