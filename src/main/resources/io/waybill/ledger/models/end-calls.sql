select waybill.end_calls(
  :?name, :?worker, :?tokenGap, :?probeGap,
  :?numbers::bigint[], :?outcomes::text[], :?statuses::bigint[], :?latencies::bigint[],
  :?requestIds::text[], :?details::text[], :?inputs::bigint[], :?outputs::bigint[],
  :?charged::bigint[], :?costs::text[]::numeric[], :?holds::text[], :?holdMillis::bigint[])
