-- Keeps what steps are about to send to their models, in place of what they sent before. Fenced by the claim.
with held as materialized (
  select distinct on (d.seq, d.call_id) d.*
  from unnest(:?seqs::bigint[], :?claims::bigint[], :?callIds::text[]::uuid[], :?steps::text[], :?stepIds::text[],
              :?values::bytea[]) with ordinality as d (seq, claim, call_id, step, step_id, value, n)
  cross join lateral (select from waybill.live where seq = d.seq and worker = :?worker and claim = d.claim for key share) l
  order by d.seq, d.call_id, d.n desc
)
insert into waybill.kept_step (job, call_id, step, step_id, request, is_json, value)
select seq, call_id, step, step_id, true, true, value from held
on conflict (job, call_id, request) do update set at = excluded.at, step = excluded.step, value = excluded.value
returning job
