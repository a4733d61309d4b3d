-- A dead worker's last claims can be younger than its last heartbeat, and lapse that much later.
select exists (
         select from waybill.worker
         where alive_until between now() - :?lapse * interval '1 millisecond' and now()) as lately_dead,
       exists (select from waybill.live where suspicion >= 2 and due_at = 'infinity') as suspects
