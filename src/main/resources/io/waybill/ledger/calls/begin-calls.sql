-- A row for each answer, or one with none. Each also says how things then stand.
with begun as materialized (
  select * from waybill.begin_calls(
    :?name, :?model, :?worker,
    row(:?requestGap, :?tokenGap, :?learnedRequestGap, :?learnedTokenGap, :?rampGap, :?firstCalls, :?slack,
        :?maxConcurrent, :?budget, :?probeGap, :?priced)::waybill.call_limits,
    array(select w::waybill.wanted_call
          from unnest(:?numbers::bigint[], :?queues::text[], :?ids::text[], :?seqs::bigint[], :?claims::bigint[],
                      :?attempts::bigint[], :?callIds::text[]::uuid[], :?tokens::bigint[],
                      :?costs::text[]::numeric[], :?steps::text[],
                      :?waited::boolean[], :?refused::boolean[], :?overdue::boolean[],
                      :?batchMillis::bigint[], :?discounts::text[]::numeric[],
                      :?stepNames::text[], :?stepCalls::text[]::uuid[]) w))
)
select b.answer, b.awaited, s.*
from waybill.target_status(:?key || left((select count(*) from begun)::text, 0)) s
left join begun b on true
order by b.n
