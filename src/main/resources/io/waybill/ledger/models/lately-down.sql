-- A row if the model counts as down, and its pause is still young.
select name from waybill.model
where name = :?name and hold = 'down' and held_since > now() - :?ageMillis * interval '1 millisecond'
