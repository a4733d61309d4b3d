select id from waybill.job_group where queue = :?queue and name = :?name and :?tenant in ('', tenant)
