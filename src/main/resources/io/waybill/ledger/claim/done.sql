-- running -> done, fenced by the claim. An onCommit transaction sends its commit along with this, so
-- there a job that is fenced out must be an error.
with ended as (
  delete from waybill.live l
  using (select unnest(:?seqs::bigint[]) as seq, unnest(:?claims::bigint[]) as claim,
                unnest(:?results::bytea[]) as result, unnest(:?saved::boolean[]) as saved,
                generate_series(1, :?count) as n) d
  where l.seq = any (array[d.seq]) and l.worker = :?worker and l.claim = d.claim
  returning l.seq, queue, due_at, first_leased_at, started_at, worker, l.claim, channel, tag, dispatches,
            attempts, failures, interruptions, grp, parent, tenant, result, rerun or saved as saved, n
), kept as (
  insert into waybill.finished
    (seq, queue, state, due_at, first_leased_at, started_at, finished_at, worker, claim, channel, tag,
     dispatches, attempts, failures, interruptions, grp, parent, tenant, result)
  select seq, queue, 'done', due_at, first_leased_at, started_at, statement_timestamp(), worker,
         claim, channel, tag, dispatches, attempts, failures, interruptions, grp, parent, tenant,
         convert_from(result, 'UTF8')
  from ended
)
select n, (select (extract(epoch from statement_timestamp()) * 1000000)::bigint) as finished_at from ended
where (select case when count(*) < :?required then waybill.fenced_out()
                   when bool_or(saved) then waybill.drop_progress(array(select seq from ended where saved))
                   else 0 end
       from ended) = 0
