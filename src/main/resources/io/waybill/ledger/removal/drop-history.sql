select jobs, calls from waybill.drop_history(:?queue)
