select seal::text from waybill.token where hash = :?hash
