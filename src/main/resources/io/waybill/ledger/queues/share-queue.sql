select waybill.share_queue(:?queue, nullif(:?cap, 0), :?ordered, :?after) as next
