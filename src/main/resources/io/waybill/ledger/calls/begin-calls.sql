with begun as materialized (
  select json_agg(answer order by n)::text as answers
  from waybill.begin_calls(
    :?name, :?model, :?worker, :?requestGap, :?tokenGap, :?learnedRequestGap, :?learnedTokenGap,
    :?rampGap, :?firstCalls, :?slack, :?maxConcurrent, :?budget, :?probeGap, :?numbers::bigint[],
    :?queues::text[], :?ids::text[], :?seqs::bigint[], :?claims::bigint[],
    :?attempts::bigint[], :?callIds::text[]::uuid[], :?tokens::bigint[], :?costs::text[]::numeric[],
    :?priced)
)
select coalesce(answers, '[]') as answers, s.*
from begun, waybill.standing(:?key || left(coalesce(answers, ''), 0)) s
