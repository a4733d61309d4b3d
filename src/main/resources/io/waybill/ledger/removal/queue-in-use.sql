select waybill.queue_in_use(:?queue) as why
