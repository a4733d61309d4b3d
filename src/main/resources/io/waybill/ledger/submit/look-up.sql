-- How the jobs with these ids stand.
select d.n, j.seq, j.digest, j.erased, j.grp is not null and j.parent is null as member, j.tenant, p.state, p.dispatch, p.due_at <= now() and not p.awaits_turn as due,
       coalesce(p.expires_at <= now(), false) as expired,
       exists (select from waybill.queue where name = :?queue and paused_at is not null) as paused
from unnest(:?ids::text[]) with ordinality as d (id, n)
cross join lateral (select seq, digest, erased, grp, parent, tenant from waybill.job where id = d.id and queue = :?queue offset 0
) j
cross join lateral (select * from waybill.progress where seq = j.seq offset 0) p
