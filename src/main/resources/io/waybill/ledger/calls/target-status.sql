select * from waybill.target_status(:?key)
