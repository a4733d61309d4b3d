select tenant from waybill.job where queue = :?queue and id = :?id
