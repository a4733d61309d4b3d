-- Any state -> closing, and what that says of the target. After a batch that came to nothing the next waits,
-- twice as long each time, unless it can be smaller: one that was too much halves what is sent at a time.
-- One that ends during that rest does not lengthen it, since batches that are out together fail together.
with closed as (
  update waybill.batch set state = 'closing', since = now()
  where id = :?id::uuid and worker = :?worker and state <> 'closing'
  returning name, model, bytes, id, :?ending = 'too_much' and requests > 1 as halves
), failed as (
  insert into waybill.batch_target as t (name, model, next_at, failures, trouble, room, room_at)
  select name, model, now() + interval '1 second', 1, :?trouble,
         case when halves then 1 + bytes / 2 + (
           select coalesce(sum(bytes), 0) from waybill.batch b
           where b.name = c.name and b.model = c.model and b.state = 'open' and b.id <> c.id) end,
         case when halves then now() end
  from closed c where :?ending in ('failed', 'too_much')
  on conflict (name, model) do update
  set trouble = excluded.trouble, room = coalesce(excluded.room, t.room), room_at = coalesce(excluded.room_at, t.room_at),
      failures = case when excluded.room is not null then 1
                      when t.next_at > now() then t.failures
                      else t.failures + 1 end,
      next_at = case when excluded.room is not null then excluded.next_at
                     when t.next_at > now() then t.next_at
                     else now() + least(300, 2 ^ least(t.failures, 9)) * interval '1 second' end
), worked as (
  update waybill.batch_target t set failures = 0
  from closed c where t.name = c.name and t.model = c.model and :?ending = 'worked'
)
select id from closed
