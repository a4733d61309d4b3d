-- Answers for the attempts whose claims still hold.
with saved as materialized (
  select waybill.save_checkpoints(
    :?seqs::bigint[], :?stages::bigint[], :?callIds::text[]::uuid[], :?attempts::bigint[],
    :?steps::text[], :?json::boolean[], :?values::bytea[], 0, '{}')
)
select d.n from (select count(*) from saved) as first
cross join unnest(:?seqs::bigint[], :?claims::bigint[]) with ordinality as d (seq, claim, n)
where (select (worker, claim) = (:?worker, d.claim) from waybill.live where seq = d.seq)
