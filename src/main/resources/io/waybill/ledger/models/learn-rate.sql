update waybill.target set counted_rate = :?counted, restart_rate = :?restart where key = :?key
