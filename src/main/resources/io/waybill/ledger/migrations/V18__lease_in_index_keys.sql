-- A lease adds an entry to each of these. If the key did not change with it, PostgreSQL would expect a full
-- page to hold old versions that it can delete, and would sort and probe all of the page's entries in vain.
drop index waybill.live_window, waybill.live_tenant;
create index live_window on waybill.live (queue, leased_at) where (case when dispatch_at is null then lane end) is not null;
create index live_tenant on waybill.live (tenant, queue, leased_at) where tenant is not null;
