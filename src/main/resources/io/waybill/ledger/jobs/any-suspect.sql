select seq from waybill.job
where interruptions >= 2 and finished_at is null and due_at = 'infinity'
limit 1
