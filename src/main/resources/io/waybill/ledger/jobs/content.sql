-- What is left of a job's content: its bytes or, once it is pruned, the digest of its value.
select (select p.body from waybill.payload p where p.job = j.seq) as body,
       coalesce(j.value_digest, j.digest) as value_digest
from waybill.job j
where j.queue = :?queue and j.id = :?id
