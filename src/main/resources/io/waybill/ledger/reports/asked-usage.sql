-- What the jobs of a family of queues have used, for those whose calls have told it.
select count(*) as jobs, coalesce(sum(j.size), 0) as bytes, coalesce(sum(c.input_tokens), 0) as input_tokens,
       coalesce(sum(c.output_tokens), 0) as output_tokens
from waybill.queue q,
lateral (
  select id, sum(input_tokens) as input_tokens, sum(output_tokens) as output_tokens from waybill.call
  where queue = q.name and id is not null and input_tokens > 0
  group by id) c,
lateral (select size from waybill.job where id = c.id and queue = q.name offset 0) j
where starts_with(q.name, :?family)
