delete from waybill.worker where id = :?worker or alive_until < now() - interval '1 day'
