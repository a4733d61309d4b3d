select waybill.attend_cascade(:?cascade) as erased
