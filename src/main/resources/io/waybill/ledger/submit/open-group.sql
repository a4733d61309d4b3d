-- For a submit that has no jobs.
select case when :?then <> '' then waybill.arm_group(id, :?then)::text end
from waybill.open_group(:?queue, :?group, nullif(:?tenant, ''), :?ownGroupsOnly) as id
