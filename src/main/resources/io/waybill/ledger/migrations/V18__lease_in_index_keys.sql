-- A lease adds an entry to each of these. With the key unchanged, PostgreSQL would take a full page for
-- one of old versions, and sort and probe all of its entries in vain.
drop index waybill.live_window, waybill.live_tenant;
create index live_window on waybill.live (queue, leased_at) where (case when dispatch_at is null then lane end) is not null;
create index live_tenant on waybill.live (tenant, queue, leased_at) where tenant is not null;
