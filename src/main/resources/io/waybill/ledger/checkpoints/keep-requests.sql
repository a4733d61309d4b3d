-- Keeps what steps are about to send to their models, in place of what they sent before. Fenced by the claim.
with held as materialized (
  select distinct on (d.seq, d.call_id) d.*
  from unnest(:?seqs::bigint[], :?claims::bigint[], :?callIds::text[]::uuid[], :?steps::text[], :?stepIds::text[],
              :?values::bytea[]) with ordinality as d (seq, claim, call_id, step, step_id, value, n)
  cross join lateral (select from waybill.live where seq = d.seq and worker = :?worker and claim = d.claim for key share) l
  order by d.seq, d.call_id, d.n desc
), replaced as (
  delete from waybill.kept_step k using held h
  where k.job = any (array[h.seq]) and k.call_id = any (array[h.call_id]) and k.part = 'request'
)
insert into waybill.kept_step (job, call_id, step, step_id, part, is_json, value)
select seq, call_id, step, step_id, 'request', true, value from held
returning job
