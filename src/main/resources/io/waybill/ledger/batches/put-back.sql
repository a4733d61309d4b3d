-- Lets some of a closing batch's requests join another. They keep its deadline, which may have ended it.
with back as (
  update waybill.batch_request r
  set batch = null, line = null, deadline = least(r.deadline, b.deadline)
  from waybill.batch b, lateral (select line from waybill.batch_request where batch = b.id order by line limit 2000) page
  where b.id = :?id::uuid and b.state = 'closing' and r.batch = any (array[b.id]) and r.line = any (array[page.line])
  returning r.job
), noted as (
  -- Its other requests may have got their replies.
  insert into waybill.wait_note (job)
  select distinct job from back
)
select count(*) as requests from back
