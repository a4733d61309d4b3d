select coalesce(max(version::int), 0) as version,
       coalesce(max(version::int) filter (where description like '%incompatible%'), 0) as incompatible
from waybill.migration
where success
