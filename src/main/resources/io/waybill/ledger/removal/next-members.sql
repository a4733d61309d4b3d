-- Erased members are taken again, in case an erasure was cut short before it reached their children.
select seq, true as wanted from waybill.job
where grp = :?group and parent is null and seq > :?after
order by seq
limit :?most
