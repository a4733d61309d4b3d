-- The attempt of a job that was cancelled while it ran has ended.
delete from waybill.lingering where worker = :?worker and claim = any (:?claims::bigint[])
