-- The steps at which the queues' jobs have stopped. It reads one job for each, by skipping through the index.
with recursive used as (
  select q.queue, first.* from unnest(:?queues::text[]) as q (queue), lateral (
    select step, address, step_hash from waybill.parked where queue = q.queue order by step_hash limit 1) first
  union all
  select u.queue, next.* from used u, lateral (
    select step, address, step_hash from waybill.parked where queue = u.queue and step_hash > u.step_hash
    order by step_hash limit 1) next
)
select queue, step, coalesce(address, step) as address from used
