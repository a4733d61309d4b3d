select step, kind, name, address, rivals from waybill.parked
where job = (select seq from waybill.job where queue = :?queue and id = :?id)
