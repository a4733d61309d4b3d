select waybill.save_checkpoints(
  :?seqs::bigint[], :?stages::bigint[], :?callIds::text[]::uuid[], :?attempts::bigint[],
  :?steps::text[], :?json::boolean[], :?values::bytea[], 0, '{}')::text
