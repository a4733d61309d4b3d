delete from waybill.budget where key = :?key returning waybill.note_budget(key)::text
