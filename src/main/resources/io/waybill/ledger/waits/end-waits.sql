select taken, due, next_millis from waybill.end_waits()
