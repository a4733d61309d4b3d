select unnest(queues) as queue from waybill.model where name = :?name
