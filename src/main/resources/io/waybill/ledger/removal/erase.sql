-- Jobs that were erased before get a cascade too, since an older release may not have reached their children.
with erased as materialized (
  select waybill.erase(:?seqs::bigint[], :?actor) as jobs
)
select jobs, waybill.begin_cascade(:?seqs::bigint[], 'erase', :?actor) from erased
