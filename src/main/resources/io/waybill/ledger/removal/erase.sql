select waybill.erase(:?seqs::bigint[], :?actor) as jobs
