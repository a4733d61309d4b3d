select waybill.send_signal(:?queue, :?id, :?name, :?value, :?actor) as answer
