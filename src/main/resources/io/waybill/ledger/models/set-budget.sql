insert into waybill.budget values (:?key, :?amount)
on conflict (key) do update set amount = excluded.amount
