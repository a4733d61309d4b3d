-- One row per queue and model, and last, with no queue, the total. An empty queue stands for all.
select queue, name, model, count(*) as calls,
       count(*) filter (where input_tokens is null and outcome <> 'in flight') as unknown,
       coalesce(sum(input_tokens), 0) as input_tokens,
       coalesce(sum(output_tokens), 0) as output_tokens,
       trim_scale(sum(cost)) as cost,
       count(*) filter (where cost is null and input_tokens + output_tokens > 0) as unpriced,
       count(*) filter (where not gave_result) as no_result_calls,
       coalesce(sum(input_tokens + output_tokens) filter (where not gave_result), 0) as no_result_tokens,
       trim_scale(sum(cost * (gave_result is false)::int)) as no_result_cost,
       coalesce(sum(reuses), 0) as saved_calls,
       coalesce(sum(reuses * (input_tokens + output_tokens)), 0) as saved_tokens,
       trim_scale(sum(reuses * cost)) as saved_cost
from waybill.calls
where :?queue in ('', queue) and started_at >= now() - :?since * interval '1 millisecond'
  and name not like '%://%' and (:?group = 0 or group_seq = :?group)
group by grouping sets ((queue, name, model), ())
order by queue, name, model
