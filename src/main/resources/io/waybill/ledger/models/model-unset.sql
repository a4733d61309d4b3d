-- For `status` only. A worker that has the settings goes on, and clears this.
insert into waybill.model as m (name, queues, hold, hold_reason, held_since)
values (:?name, array[:?queue], 'unset', :?reason, now())
on conflict (name) do update
set hold = 'unset', hold_reason = excluded.hold_reason, held_since = now(), held_until = null,
    queues = array(select distinct unnest(m.queues || excluded.queues) order by 1)
where m.hold is null or m.hold = 'unset'
