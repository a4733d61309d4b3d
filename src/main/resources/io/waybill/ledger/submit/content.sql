-- What is left of these jobs' content: the bytes or, once it is pruned, the digest of the value.
select d.n, j.payload, coalesce(j.value_digest, j.digest) as value_digest
from unnest(:?ids::text[]) with ordinality as d (id, n)
cross join lateral (select * from waybill.job where id = d.id and queue = :?queue offset 0) j
