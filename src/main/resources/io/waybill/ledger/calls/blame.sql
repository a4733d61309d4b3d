update waybill.call set blamed = true where worker = :?worker and number = :?number
