delete from waybill.token where hash = :?hash and kind = 'session'
