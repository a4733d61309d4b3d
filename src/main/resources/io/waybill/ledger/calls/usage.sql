-- One row for each queue and model, or tenant, or group, or UTC day, and last the total. An empty name stands for all.
select queue, name, model, tenant, (select name from waybill.job_group where id = grp) as "group", day,
       count(*) as calls,
       count(*) filter (where input_tokens is null and outcome not in ('in flight', 'batched')) as unknown,
       coalesce(sum(input_tokens), 0) as input_tokens,
       coalesce(sum(output_tokens), 0) as output_tokens,
       trim_scale(sum(cost)) as cost,
       count(*) filter (where cost is null and input_tokens + output_tokens > 0) as unpriced,
       count(*) filter (where not gave_result) as no_result_calls,
       coalesce(sum(input_tokens + output_tokens) filter (where not gave_result), 0) as no_result_tokens,
       trim_scale(sum(cost * (gave_result is false)::int)) as no_result_cost,
       coalesce(sum(reuses), 0) as saved_calls,
       coalesce(sum(reuses * (input_tokens + output_tokens)), 0) as saved_tokens,
       trim_scale(sum(reuses * cost)) as saved_cost,
       count(*) filter (where outcome = 'batched') as in_batches,
       count(*) filter (where batch_discount is not null and input_tokens + output_tokens > 0) as saved_by_batches_calls,
       coalesce(sum(input_tokens + output_tokens) filter (where batch_discount is not null), 0) as saved_by_batches_tokens,
       trim_scale(round(sum(cost * batch_discount / (1 - batch_discount)), 12)) as saved_by_batches_cost
from (
  select case :?by when 'model' then queue
                   when 'group' then (select queue from waybill.job_group where id = group_seq) end as queue,
         case :?by when 'model' then name end as name, case :?by when 'model' then model end as model,
         case :?by when 'tenant' then tenant end as tenant, case :?by when 'group' then group_seq end as grp,
         case :?by when 'day' then to_char(started_at at time zone 'UTC', 'YYYY-MM-DD') end as day,
         outcome, input_tokens, output_tokens, cost, gave_result, reuses, batch_discount
  from waybill.calls
  where :?queue in ('', queue) and started_at >= now() - :?since * interval '1 millisecond'
    and not waybill.is_service(name) and (:?group = 0 or group_seq = :?group) and (:?tenant = '' or tenant = :?tenant)
) c
group by grouping sets ((queue, name, model, tenant, grp, day), ())
order by grouping(queue), queue, name, model, tenant, grp, day
