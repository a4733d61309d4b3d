-- Says which setting is missing. A worker that has it goes on, and clears this.
with known as (
  insert into waybill.model as m (name, queues) values (:?name, array[:?queue])
  on conflict (name) do update set queues = m.queues || excluded.queues
  where not m.queues @> excluded.queues
  returning name
)
insert into waybill.target as g (key, name, model, pause, reason, paused_since)
select :?key, :?name, :?model, 'unset', :?reason, now() from (select count(*) from known) locked
on conflict (key) do update
set pause = 'unset', reason = excluded.reason, paused_since = now()
where g.pause is null or (g.pause in ('budget', 'rate limit') and g.until <= now())
