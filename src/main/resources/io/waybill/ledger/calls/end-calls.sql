-- A good reply becomes a checkpoint in the statement that ends its call.
select waybill.save_checkpoints(
         :?seqs::bigint[], :?stages::bigint[], :?callIds::text[]::uuid[], :?attempts::bigint[],
         :?steps::text[], :?json::boolean[], :?values::bytea[], :?worker, :?bought::bigint[], null,
         :?kinds::text[], :?parts::text[], :?stepIds::text[], :?millis::bigint[])::text,
       waybill.end_calls(
         :?name, :?model, :?worker, :?tokenGap, :?learnedTokenGap,
         array(select e::waybill.ended_call
               from unnest(:?numbers::bigint[], :?outcomes::text[], :?through::boolean[], :?counts::boolean[],
                           :?statuses::bigint[], :?latencies::bigint[], :?requestIds::text[], :?details::text[],
                           :?inputs::bigint[], :?outputs::bigint[], :?charged::bigint[],
                           :?costs::text[]::numeric[]) e),
         :?statedRequests, :?statedTokens, :?inARow) as at
