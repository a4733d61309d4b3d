-- With `further`, the amount comes on top of what has been spent.
insert into waybill.budget values (:?key, :?amount + case when :?further then waybill.spent_of(:?key) else 0 end)
on conflict (key) do update set amount = excluded.amount
returning waybill.note_budget(key)::text
