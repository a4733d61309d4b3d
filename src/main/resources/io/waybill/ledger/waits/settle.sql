select taken, due from waybill.settle()
