-- A job's steps, oldest first: the latest so many of a function's that are open, of those that its latest run did not
-- ask for, and of the rest. A function's are known by their names, and a route's by the ids of their calls. A step
-- whose checkpoint has gone is still known by its calls. A function's batched call is open until it has had the reply.
with j as materialized (
  select seq, queue, id from waybill.job where queue = :?queue and id = :?id
), batched as materialized (
  select jsonb_array_elements_text(open -> 'calls')::uuid as call_id from waybill.parked
  where job = (select seq from j) and starts_with(address, 'waybill-function:')
), entries as materialized (
  select coalesce(step_id, step) as name, kind is not null as is_named,
         coalesce(kind, substring(step from '^(model|service) '), case part when 'request' then 'model' else 'step' end) as kind,
         coalesce(part, case when call_id in (select call_id from batched) then 'batched' else 'output' end) as part,
         call_id, at, unasked, null::timestamptz as deadline, millis, greatest(reuses, 0) as reuses,
         null::bigint as latency, null::numeric as cost, false as uncosted, null as model
  from j, waybill.recorded_steps(j.seq) where kind is distinct from 'input'
  union all
  select null, false, 'model', 'batched', call_id, stored_at, false, deadline, null, 0, null, null, false, null
  from waybill.batch_request where job = (select seq from j) and body is not null
  union all
  select coalesce(step, case when waybill.is_service(name) then 'service ' else 'model ' end || name), false,
         case when waybill.is_service(name) then 'service' else 'model' end,
         case when outcome = 'ok' then 'answered'
              when outcome is null and exists (select from waybill.live where seq = (select seq from j) and claim = c.claim)
                then 'running'
              else 'unanswered' end,
         coalesce(step_call, call_id), started_at, false, null, null, reuses, latency_millis, cost, waybill.lacks_cost(c),
         case when outcome = 'ok' and not waybill.is_service(name) then coalesce(nullif(model, ''), name) end
  from waybill.call c
  where queue = (select queue from j) and id = (select id from j) and (outcome is not null or discount is null)
    and started_at > (select coalesce(max(at), '-infinity') from waybill.event
                      where job = (select seq from j) and kind = 'replayed' and detail = 'fresh')
), named as (
  select *, array_position('{output,failure,batched,running,answered,tried,begun,unanswered,request}', part) as rank,
         max(name) over (partition by call_id) as any_name,
         -- A batch's reply has only its step's label, and its call has the name.
         coalesce(max(name) filter (where is_named) over (partition by call_id),
                  max(name) filter (where part in ('answered', 'running', 'unanswered')) over (partition by call_id)) as own_name
  from entries
), keyed as (
  select *, coalesce(own_name, any_name) as step,
         case when bool_or(is_named) over (partition by coalesce(own_name, any_name)) then coalesce(own_name, any_name)
              else call_id::text end as key
  from named
), steps as (
  select min(step) as name, (array_agg(kind order by is_named desc, rank))[1] as kind, min(at) as at, max(at) as last_at,
         bool_or(unasked) as unasked, min(deadline) as deadline, (array_agg(part order by rank))[1] as part,
         (array_agg(call_id order by rank))[1] as call_id, (array_agg(call_id) filter (where part = 'begun'))[1] as begun,
         not bool_or(part in ('output', 'passed', 'answered')) as is_open, bool_or(part = 'request') as has_request,
         coalesce(sum(latency)::bigint, max(millis) filter (where part in ('output', 'failure'))) as millis, max(reuses) as reuses, trim_scale(sum(cost)) as cost,
         sum(cost) is not null and bool_or(uncosted) as cost_is_partial,
         (array_agg(model order by at desc) filter (where model is not null))[1] as model
  from keyed group by key
), shown as materialized (
  select * from (
    select *, count(*) over () as steps,
           row_number() over (partition by unasked, is_open and not unasked order by at desc, name desc) as age
    from steps) ranked
  where age <= case when is_open or unasked then :?mostMarked else :?mostOthers end
), waits as materialized (
  select * from waybill.begun_waits((select seq from j)) where call_id = any (array(select begun from shown))
)
select s.name, s.call_id::text, s.kind, s.part, s.at, s.unasked, s.steps, s.reuses, s.cost, s.cost_is_partial, s.model,
       s.has_request, coalesce(w.deadline, s.deadline) as deadline,
       case when s.begun is not null and s.part in ('output', 'failure')
            then (1000 * extract(epoch from s.last_at - s.at))::bigint else s.millis end as millis,
       coalesce(w.awaited, s.part <> 'begun' and exists (select from waybill.live where seq = (select seq from j))) as awaited,
       m.terms ->> 'queue' as queue, (m.terms ->> 'children')::int as children, k.error, k.output_bytes, k.output,
       f.signal_is_late, f.time_is_up
from shown s
left join waits w on w.call_id = s.begun
left join lateral (
  select waybill.as_jsonb(value) as terms from j, waybill.recorded_steps(j.seq)
  where s.kind = 'map' and call_id = s.begun limit 1) m on true
left join lateral (
  select case when part in ('failure', 'tried') then left(convert_from(value, 'UTF8'), 400) end as error,
         case when s.part = 'output' then length(value)::bigint end as output_bytes,
         case when s.part = 'output' and is_json then substring(value for :?outputBytes) end as output
  from j, waybill.recorded_steps(j.seq) where call_id = s.call_id and part is distinct from 'request' limit 1) k on true
left join lateral (
  select signal_is_late, time_is_up
  from waybill.wait_facts((select seq from j), s.kind, s.name, coalesce(w.deadline, 'infinity'), 'empty')
  where s.part = 'begun' offset 0) f on true
order by s.at, s.name
