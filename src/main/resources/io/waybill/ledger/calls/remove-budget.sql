delete from waybill.budget where key = :?key 
