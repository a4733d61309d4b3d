-- Which of these attempts may begin their onCommit. It locks nothing, so that a slow route holds up no
-- group commit; done.sql is fenced again. The empty update fails on a read-only server, so that the
-- user's route is not run in vain.
with writable as (update waybill.live set claim = claim where false)
select d.n from unnest(:?seqs::bigint[], :?claims::bigint[]) with ordinality as d (seq, claim, n)
join waybill.live l on l.seq = any (array[d.seq])
where l.worker = :?worker and l.claim = d.claim
