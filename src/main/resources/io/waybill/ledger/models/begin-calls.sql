select n, answer, reason, wait_millis
from waybill.begin_calls(
  :?name, :?worker, :?requestGap, :?tokenGap, :?slack, :?maxConcurrent, :?budget, :?probeGap,
  :?numbers::bigint[], :?queues::text[], :?ids::text[], :?claims::bigint[], :?attempts::bigint[],
  :?models::text[], :?tokens::bigint[], :?costs::text[]::numeric[])
