insert into waybill.upgrade values (:?version, now() + interval '10 seconds')
on conflict (version) do update set wanted_until = excluded.wanted_until
