-- Answers for the attempts whose claims still hold.
with saved as materialized (
  select waybill.save_checkpoints(
    :?seqs::bigint[], :?stages::bigint[], :?callIds::text[]::uuid[], :?attempts::bigint[],
    :?steps::text[], :?json::boolean[], :?values::bytea[], 0, '{}', null, :?kinds::text[], :?parts::text[],
    :?stepIds::text[], :?millis::bigint[]) as all_new
)
select d.n, all_new from (select bool_and(all_new) as all_new from saved) as first
cross join unnest(:?seqs::bigint[], :?claims::bigint[]) with ordinality as d (seq, claim, n)
where (select (worker, claim) = (:?worker, d.claim) from waybill.live where seq = d.seq)
