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
create index spend_day on waybill.spend (day) where day > '-infinity';

-- Each queue's part of a model's totals, for whoever may see only some queues.
create table waybill.queue_spend (
  name          text collate "C" not null,
  queue         text collate "C" not null,
  -- The known cost of the calls that started on this UTC day.
  day           date not null,
  spent         numeric not null,
  input_tokens  bigint not null,
  output_tokens bigint not null,
  cost          numeric not null,
  primary key (name, queue)
) with (fillfactor = 50);

insert into waybill.queue_spend
select name, queue, (now() at time zone 'UTC')::date,
       coalesce(sum(cost) filter (where started_at >= date_trunc('day', now(), 'UTC')), 0),
       coalesce(sum(input_tokens), 0), coalesce(sum(output_tokens), 0), coalesce(sum(cost), 0)
from waybill.call group by name, queue;

alter table waybill.call add column tenant text collate "C";
create index call_tenant on waybill.call (tenant, started_at) where tenant is not null;

alter table waybill.token add column tenant text collate "C";

call waybill.grant_as_on('waybill.job', 'budget', 'spend', 'queue_spend');
