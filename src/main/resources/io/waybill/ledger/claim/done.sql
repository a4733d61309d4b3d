-- running -> done, fenced by the claim.
with ended as (
  delete from waybill.live l
  using unnest(:?seqs::bigint[], :?claims::bigint[], :?results::bytea[], :?saved::boolean[])
        with ordinality as d (seq, claim, result, saved, n)
  where l.seq = any (array[d.seq]) and l.worker = :?worker and l.claim = d.claim
  returning l.*, d.result, d.saved, d.n
), kept as (
  insert into waybill.finished
    (seq, queue, state, due_at, first_leased_at, started_at, finished_at, worker, claim, channel, tag,
     dispatches, attempts, failures, interruptions, grp, parent, tenant, result)
  select seq, queue, 'done', due_at, first_leased_at, started_at, statement_timestamp(), worker,
         claim, channel, tag, dispatches, attempts, failures, interruptions, grp, parent, tenant,
         convert_from(result, 'UTF8')
  from ended
)
select n, (extract(epoch from statement_timestamp()) * 1000000)::bigint as finished_at from ended
where (select waybill.drop_progress(array(select seq from ended where rerun or saved))) = 0
