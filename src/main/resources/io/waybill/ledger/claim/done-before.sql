-- Which of these attempts an earlier try of done.sql committed, whose reply was lost.
select d.n, (extract(epoch from f.finished_at) * 1000000)::bigint as finished_at
from unnest(:?seqs::bigint[], :?claims::bigint[]) with ordinality as d (seq, claim, n)
join waybill.finished f on f.seq = any (array[d.seq])
where f.worker = :?worker and f.claim = d.claim
