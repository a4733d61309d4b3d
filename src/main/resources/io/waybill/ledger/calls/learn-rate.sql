-- The first count of a wave includes calls whose refusals were still to come, so the rest lower it.
update waybill.target
set counted_rate = least(:?counted, case when not :?first then counted_rate end),
    restart_rate = case when :?first then :?restart else least(:?counted, restart_rate) end
where key = :?key
